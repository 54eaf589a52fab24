"""Read and change a workspace's settings."""

from adsee_engine.features.record import extractors
from adsee_engine.settings import Settings
from adsee_engine.workflows.learning.starting import start_reading
from db.queries.models import retire_model
from db.queries.settings import read_settings, write_settings
from db.workspace import Workspace


def settings_of(workspace: Workspace) -> Settings:
    with workspace.read() as connection:
        return read_settings(connection)


def choose_settings(workspace: Workspace, chosen: Settings) -> bool:
    """Returns whether that put the model out of use, as other features do. It stays on record."""
    with workspace.write() as connection:
        other_features = extractors(read_settings(connection)) != extractors(chosen)
        write_settings(connection, chosen)
        retired = other_features and retire_model(connection)
        if other_features:
            start_reading(workspace)
    return retired
