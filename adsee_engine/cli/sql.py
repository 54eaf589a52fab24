"""`adsee sql`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table
from adsee_engine.workflows.sql import run_query
from db.workspace import Workspace


@click.command()
@click.argument("query")
@workspace_option
@json_option
def sql(query: str, folder: Path, as_json: bool) -> None:
    """Run one read-only QUERY, in DuckDB's SQL. "SHOW TABLES" lists the tables."""
    result = run_query(Workspace(folder), query)
    if as_json:
        print_json(result)
    else:
        print_table(result.columns, result.rows)
