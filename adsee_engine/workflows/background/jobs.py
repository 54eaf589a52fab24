"""Queue, run, cancel and retry jobs. Whoever runs a job holds its lock, so it runs only once."""

import logging
import pkgutil
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from adsee_engine.errors import AdseeError, InputError, ModelUnavailableError
from adsee_engine.workflows.background.job_kinds import KINDS, Handler, Options
from db.files import DiskFullError, is_disk_full
from db.queries import jobs as queue
from db.queries.jobs import Job, JobItem
from db.workspace import Workspace

MAX_ATTEMPTS = 3  # an item that took the process down this often is given up
Progress = Callable[[int, int], None]  # done, total

logger = logging.getLogger(__name__)


def enqueue(
    workspace: Workspace, kind: str, items: Sequence[str] = ("",), options: Options | None = None
) -> int:
    """Leave work for the worker, and return the job's id. Work with no parts needs no items."""
    with workspace.write() as connection:
        return queue.add_job(connection, kind, list(items), options or {})


def run_here(
    workspace: Workspace,
    kind: str,
    items: Sequence[str] = ("",),
    options: Options | None = None,
    *,
    progress: Progress | None = None,
) -> Job:
    """Run a job in this process. It shows in the dashboard like any other.

    Ctrl-C cancels it; if this process dies instead, a worker finishes it.
    """
    with ExitStack() as stack:
        with workspace.write():
            job_id = enqueue(workspace, kind, items, options)
            stack.enter_context(workspace.lock(f"job-{job_id}"))
        try:
            job = run_job(workspace, job_id, progress=progress)
        except KeyboardInterrupt:
            cancel(workspace, job_id)
            raise
    if job.status == "failed":
        raise AdseeError(job.reason)
    return job


def cancel(workspace: Workspace, job_id: int) -> None:
    """Stop after the batch in hand. What is finished is kept."""
    with workspace.write() as connection:
        queue.get_job(connection, job_id)
        queue.set_status(connection, job_id, "cancelled")


def retry(workspace: Workspace, job_id: int) -> None:
    """Queue the items that failed or were never reached."""
    with workspace.write() as connection:
        if not queue.get_job(connection, job_id).finished:
            raise InputError(f"Job {job_id} has not ended yet. Wait for it, or cancel it first.")
        queue.requeue(connection, job_id)


def run_job(workspace: Workspace, job_id: int, *, progress: Progress | None = None) -> Job:
    """Work through what is left of a job whose lock the caller holds."""
    with workspace.write() as connection:
        queue.set_status(connection, job_id, "running")
        job, batch = _claim_batch(workspace, job_id)
    while batch:
        if progress:
            progress(job.handled, job.total)
        job, batch = _run_batch(workspace, job, batch)
    if progress:
        progress(job.handled, job.total)
    return job


def _claim_batch(workspace: Workspace, job_id: int) -> tuple[Job, list[JobItem]]:
    """The next items, or none once the job has ended."""
    with workspace.write() as connection:
        job = queue.get_job(connection, job_id)
        if job.finished:
            return job, []
        batch = queue.items_of(connection, job_id, "waiting", KINDS[job.kind].batch_size)
        if not batch:
            failures = [] if job.done else queue.items_of(connection, job_id, "failed", 1)
            status, reason = ("failed", failures[0].reason) if failures else ("done", None)
            queue.set_status(connection, job_id, status, reason)
            return queue.get_job(connection, job_id), []
        if batch[0].attempts:  # it was in a batch that failed or crashed, so try it alone
            batch = batch[:1]
        if batch[0].attempts >= MAX_ATTEMPTS:
            reason = f"The worker stopped {MAX_ATTEMPTS} times while on this. Retry to try again."
            queue.record_batch(connection, job_id, batch, failure=reason)
            return _claim_batch(workspace, job_id)
        queue.count_attempt(connection, job_id, batch)
        queue.set_status(connection, job_id, "running")
        return job, batch


def _run_batch(workspace: Workspace, job: Job, batch: list[JobItem]) -> tuple[Job, list[JobItem]]:
    """Run one batch, and claim the next in the transaction that saves it."""
    started = time.monotonic()
    try:
        handler: Handler = pkgutil.resolve_name(KINDS[job.kind].handler)
        save = handler(workspace, [item.item for item in batch], job.options)
        with workspace.write() as connection:
            result, seconds = save(connection), time.monotonic() - started
            queue.record_batch(connection, job.id, batch, seconds=seconds, result=result)
            return _claim_batch(workspace, job.id)
    except Exception as error:
        if isinstance(error, OSError) and is_disk_full(error):
            error = DiskFullError(error.filename or workspace.folder)
        reason = str(error)
        if not isinstance(error, AdseeError):
            logger.exception("Job %s failed on %s", job.id, batch[0].item)
            reason = f"Unexpected {type(error).__name__}: {error}"
        with workspace.write() as connection:
            if isinstance(error, ModelUnavailableError | DiskFullError):  # the rest would fail too
                queue.set_status(connection, job.id, "failed", reason)
            elif len(batch) == 1:
                seconds = time.monotonic() - started
                queue.record_batch(connection, job.id, batch, seconds=seconds, failure=reason)
            return _claim_batch(workspace, job.id)
