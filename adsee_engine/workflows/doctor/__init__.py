"""Check the models, the device and the workspace, and say how to mend what is wrong."""

from pathlib import Path

from adsee_engine.errors import AdseeError
from adsee_engine.settings import DEFAULTS
from adsee_engine.workflows.background.jobs import Progress
from adsee_engine.workflows.doctor.finding import Finding
from adsee_engine.workflows.doctor.machine import check_device, check_disk, check_models
from adsee_engine.workflows.doctor.storage import check_workspace
from adsee_engine.workflows.settings import settings_of
from db.workspace import DATABASE_NAME, Workspace


def examine(folder: Path, *, fetch: bool, progress: Progress | None = None) -> list[Finding]:
    """With `fetch`, the models that the workspace's settings need are downloaded."""
    settings = DEFAULTS
    if not (folder / DATABASE_NAME).exists():
        mend = "`adsee import` makes one, and --workspace names another."
        stored = [Finding("workspace", "note", f"There is none in {folder}.", mend)]
    else:
        try:
            workspace = Workspace(folder)
            settings, stored = settings_of(workspace), check_workspace(workspace, progress)
        except AdseeError as error:
            mend = "If the database is damaged, `adsee restore` a backup into a new folder."
            stored = [Finding("workspace", "fault", str(error), mend)]
    return [*check_models(settings, fetch=fetch), check_device(), *stored, check_disk(folder)]
