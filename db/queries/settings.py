"""A workspace's stored settings."""

import sqlalchemy as sa

from adsee_engine.settings import Settings
from db.bulk import insert_rows
from db.schema.learning import settings


def read_settings(connection: sa.Connection) -> Settings:
    return Settings(**{row.name: row.value for row in connection.execute(sa.select(settings))})


def write_settings(connection: sa.Connection, chosen: Settings) -> None:
    rows = [{"name": name, "value": value} for name, value in vars(chosen).items()]
    insert_rows(connection, settings, rows, existing="replace")
