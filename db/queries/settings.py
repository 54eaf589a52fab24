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
    found = {}
    for row in rows:
        named = json.loads(row.report).get("settings", {})
        # Released reports leave it to the profile to say what read the faces.
        latents = "resnet" if named.get("profile") == "commercial" else "generator"
        found[row.id] = Settings(**{"face_latents": latents} | named)
    return found


def write_settings(connection: sa.Connection, chosen: Settings) -> None:
    rows = [{"name": name, "value": value} for name, value in vars(chosen).items()]
    insert_rows(connection, settings, rows, existing="replace")
