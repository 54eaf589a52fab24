"""Go back to an earlier model."""

import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.features.record import extractors
from adsee_engine.workflows.learning.starting import start_reading
from db.queries.model_history import set_in_use
from db.queries.settings import read_settings, settings_by_model
from db.workspace import Workspace


def usable_models(connection: sa.Connection) -> set[int]:
    """Those that were trained on the features that today's settings give."""
    features = extractors(read_settings(connection))
    trained_with = settings_by_model(connection)
    return {number for number, used in trained_with.items() if extractors(used) == features}


def use_model(workspace: Workspace, model_id: int) -> None:
    """Ads that were imported since it was trained are queued for it to score."""
    with workspace.write() as connection:
        if model_id not in usable_models(connection):
            raise InputError(f"Model {model_id} does not fit these settings. Train a new one.")
        set_in_use(connection, model_id)
        start_reading(workspace)
