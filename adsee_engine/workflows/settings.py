"""Read and change a workspace's settings."""

from collections.abc import Mapping
from pathlib import Path

from adsee_engine.errors import InputError
from adsee_engine.features.record import extractors
from adsee_engine.settings import DEFAULTS, PRESETS, Settings
from adsee_engine.workflows.read_ads import start_reading
from db.queries.models import retire_model
from db.queries.settings import read_settings, write_settings
from db.workspace import DATABASE_NAME, Workspace


def settings_of(workspace: Workspace) -> Settings:
    return workspace.query(read_settings)


def settings_in(folder: Path) -> Settings:
    """For what needs no workspace. Where there is one, its licence profile holds all the same."""
    return settings_of(Workspace(folder)) if (folder / DATABASE_NAME).exists() else DEFAULTS


def change_settings(
    workspace: Workspace, preset: str | None = None, changes: Mapping[str, str] = {}
) -> tuple[Settings, bool]:
    """The settings, after a preset and then the changes; and whether that put the model out of use.

    Other features do that. The model stays on record.
    """
    if preset is not None and preset not in PRESETS:
        raise InputError(f'There is no preset "{preset}". Choose among {", ".join(PRESETS)}.')
    if not preset and not changes:
        return settings_of(workspace), False
    with workspace.write() as connection:
        before = read_settings(connection)
        chosen = (PRESETS[preset] if preset else before).changed(changes)
        other_features = extractors(before) != extractors(chosen)
        write_settings(connection, chosen)
        retired = other_features and retire_model(connection)
        if other_features:
            start_reading(workspace)
    return chosen, retired
