"""Ask the interactive worker something and wait, for a process that does not load the models."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from adsee_engine.errors import AdseeError
from adsee_engine.workflows.background import jobs
from adsee_engine.workflows.background.job_kinds import Options, kinds_in
from adsee_engine.workflows.background.worker import wait_for_change
from db.queries.jobs import delete_finished, get_job
from db.workspace import Workspace

PATIENCE_SECONDS = 600  # the first question may have to wait for models to download
HEARTBEAT_SECONDS = 0.25
KEPT_FOR = timedelta(minutes=1)


def ask(workspace: Workspace, kind: str, options: Options, *, waiting: Callable[[], object]) -> Any:
    """The job's result. `waiting` is called often, and may raise to withdraw the question."""
    with workspace.write() as connection:
        for old in delete_finished(connection, kinds_in("interactive"), older_than=KEPT_FOR):
            with suppress(OSError):  # its id is never used again
                Path(workspace.lock(f"job-{old}").lock_file).unlink()
        job_id = jobs.enqueue(workspace, kind, options=options)
    seen, deadline = None, time.monotonic() + PATIENCE_SECONDS
    try:
        while time.monotonic() < deadline:
            if (stamp := workspace.stamp) != seen:
                with workspace.read() as connection:
                    job, seen = get_job(connection, job_id), stamp
                if job.status == "done":
                    return job.result
                if job.finished:
                    raise AdseeError(job.reason or "The job was cancelled.")
            waiting()
            wait_for_change(workspace, stamp, HEARTBEAT_SECONDS)
        raise AdseeError(f"The worker did not answer. See {workspace.folder / 'worker.log'}.")
    except BaseException:
        jobs.cancel(workspace, job_id)
        raise
