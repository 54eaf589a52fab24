"""An analyst's own query."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import duckdb

from adsee_engine.errors import InputError
from db.workspace import Workspace


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[list[Any]]


def run_query(workspace: Workspace, query: str) -> QueryResult:
    """The database is opened read-only, with no access to other files."""
    try:
        statements = duckdb.extract_statements(query)
    except duckdb.Error as error:
        raise InputError(str(error)) from error
    reading = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)
    if len(statements) != 1 or statements[0].type not in reading:
        raise InputError("Give one query that only reads, such as SELECT, SHOW or DESCRIBE.")
    with workspace.read() as connection:
        result = connection.exec_driver_sql(query)
        return QueryResult(list(result.keys()), [[_plain(cell) for cell in row] for row in result])


def _plain(cell: Any) -> Any:
    if isinstance(cell, Decimal):
        return float(cell)
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
