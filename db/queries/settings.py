"""A workspace's stored settings."""

import json

import sqlalchemy as sa

from adsee_engine.settings import Settings
from db.bulk import insert_rows
from db.schema.learning import models, settings


def read_settings(connection: sa.Connection) -> Settings:
    return Settings(**{row.name: row.value for row in connection.execute(sa.select(settings))})


def settings_by_model(connection: sa.Connection) -> dict[int, Settings]:
    """Those that each model was trained under."""
    rows = connection.execute(sa.select(models.c.id, models.c.report))
    return {row.id: Settings(**json.loads(row.report).get("settings", {})) for row in rows}


def write_settings(connection: sa.Connection, chosen: Settings) -> None:
    rows = [{"name": name, "value": value} for name, value in vars(chosen).items()]
    insert_rows(connection, settings, rows, existing="replace")
