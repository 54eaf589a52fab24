"""A kind of job for the tests: each item becomes a delivery row, so repeats would show."""

import errno
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from adsee_engine.errors import InputError, ModelUnavailableError
from adsee_engine.jobs import worker
from adsee_engine.jobs.queue import KINDS, JobKind, Work
from db.bulk import insert_rows
from db.schema.ads import delivery
from db.workspace import Workspace

KIND = JobKind("tests.jobs.counting:Counting", "Counting")


@dataclass(frozen=True)
class Counting(Work):
    kind = "count"

    def batch_size(self):
        return 3

    def run(self, batch):
        workspace, items = batch.workspace, [item for item in batch.items if item != "known bad"]
        if "known bad" in batch.items:
            batch.failures["known bad"] = InputError("This one is known to be bad.")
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
    worker.run_next(Workspace(Path(sys.argv[1])))
