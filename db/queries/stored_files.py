"""The files that the tables refer to."""

from typing import NamedTuple

import sqlalchemy as sa

from db.schema.ads import ads, creatives
from db.schema.clicks import click_logs, click_models
from db.schema.edits import edits, exports
from db.schema.learning import models


class Owner(NamedTuple):
    kind: str
    name: str


# By kind, the columns of the hash and of what a person knows it by. A later kind says more.
KINDS = {
    "picture": (creatives.c.content_hash, creatives.c.content_hash),
    "edit": (edits.c.creative_hash, edits.c.ad_id),
    "ad": (ads.c.creative_hash, ads.c.ad_id),
    "model": (models.c.file_hash, models.c.id),
    "export": (exports.c.file_hash, exports.c.id),
    "log": (click_logs.c.file_hash, click_logs.c.source),
    "click model": (click_models.c.file_hash, click_models.c.id),
}


def file_owners(connection: sa.Connection) -> dict[str, Owner]:
    """By hash."""
    return {
        digest: Owner(kind, str(name))
        for kind, columns in KINDS.items()
        for digest, name in connection.execute(sa.select(*columns)).all()
        if digest
    }


def read_every_row(connection: sa.Connection) -> None:
    """DuckDB checks a block's checksum only as it reads that block, and then raises."""
    for name in connection.scalars(sa.text("SELECT table_name FROM duckdb_tables()")).all():
        every_column = sa.text("max(hash(COLUMNS(*)))")
        connection.execute(sa.select(every_column).select_from(sa.table(name))).all()
