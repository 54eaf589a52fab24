"""Many rows at once, through Arrow, which is several times as fast as bound parameters."""

import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

Rows: TypeAlias = Sequence[Mapping[str, Any]] | pa.Table


@contextmanager
def staged(connection: sa.Connection, rows: Rows) -> Iterator[sa.TableClause]:
    """`rows`, which must not be empty, as a table that queries in this block can use."""
    arrow = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(list(rows))
    name = f"staged_{uuid.uuid4().hex}"
    driver: Any = connection.connection.dbapi_connection
    driver.register(name, arrow)
    yield sa.table(name, *map(sa.column, arrow.column_names))
    driver.unregister(name)


def insert_rows(
    connection: sa.Connection,
    table: sa.Table,
    rows: Rows,
    *,
    existing: Literal["fail", "keep", "replace"] = "fail",
) -> None:
    """Insert `rows`. `existing` says what happens to a stored row with the same key."""
    if not len(rows):
        return
    with staged(connection, rows) as source:
        names = list(source.c.keys())
        statement = insert(table).from_select(names, sa.select(source), include_defaults=False)
        if existing == "keep":
            statement = statement.on_conflict_do_nothing()
        elif existing == "replace":
            statement = statement.on_conflict_do_update(
                index_elements=table.primary_key,
                set_={n: statement.excluded[n] for n in names if not table.c[n].primary_key},
            )
        connection.execute(statement)


@contextmanager
def staged_texts(connection: sa.Connection, texts: Collection[str]) -> Iterator[sa.Select]:
    """For `in_`, where a list of any length would otherwise become that many parameters."""
    with staged(connection, pa.table({"text": pa.array(list(texts), pa.string())})) as table:
        yield sa.select(table.c.text)
