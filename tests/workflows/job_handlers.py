"""A kind of job for the tests: each item becomes a delivery row, so repeats would show."""

import errno
import os
import sys
from pathlib import Path

from adsee_engine.errors import InputError, ModelUnavailableError
from adsee_engine.workflows.background import worker
from adsee_engine.workflows.background.job_kinds import KINDS, JobKind
from db.bulk import insert_rows
from db.schema.ads import delivery
from db.workspace import Workspace

KIND = JobKind("tests.workflows.job_handlers:handle", "Counting", batch_size=3)


def handle(workspace, items, options):
    mended = (workspace.folder / "mended").exists()
    if "bad" in items and not mended:
        raise InputError("This one is bad.")
    if "bug" in items:
        raise KeyError("smile")
    if "no room" in items and not mended:
        raise OSError(errno.ENOSPC, "No space left on device")
    if "no model" in items:
        raise ModelUnavailableError("Train a model first.")

    def save(connection):
        rows = [{"ad_id": item, "impressions": 1, "clicks": 0} for item in items]
        insert_rows(connection, delivery, rows)
        if "crash" in items or ("crash once" in items and not mended):
            (workspace.folder / "mended").touch()
            os._exit(9)

    return save


if __name__ == "__main__":
    KINDS["count"] = KIND
    worker.run_next(Workspace(Path(sys.argv[1])), "batch")
