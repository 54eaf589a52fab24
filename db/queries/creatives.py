"""Stored creatives and the names they go by."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from db.bulk import insert_rows
from db.schema.ads import creatives


@dataclass(frozen=True)
class StoredCreative:
    content_hash: str
    format: str
    width: int
    height: int
    frames: int
    byte_size: int


def add_creatives(connection: sa.Connection, stored: Iterable[StoredCreative]) -> None:
    rows = [asdict(creative) for creative in dict.fromkeys(stored)]
    insert_rows(connection, creatives, rows, existing="keep")
