"""Queue, run, cancel and retry jobs. Whoever runs a job holds its lock, so it runs only once."""

import pkgutil
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

import sqlalchemy as sa

from adsee_engine.errors import AdseeError, InputError, ModelUnavailableError
from adsee_engine.jobs.cores import crew
from adsee_engine.jobs.spread import expect, explained
from db.files import DiskFullError, is_disk_full
from db.queries import jobs as stored
from db.queries.jobs import Job, JobItem
from db.workspace import Workspace

MAX_ATTEMPTS = 3  # an item that took the process down this often is given up
INTERRUPTED = "It was interrupted, and goes on from there when a worker takes it up."
Progress = Callable[[int, int], None]  # done, total
Save = Callable[[sa.Connection], Any]


class JobCancelledError(AdseeError):
    """Someone cancelled the job that this process was running."""


class JobKind(NamedTuple):
    work: str  # "module:Class"; it is named, so that listing jobs imports none of them
    label: str


_IN = "adsee_engine.workflows"
KINDS = {
    "demo": JobKind(f"{_IN}.demo:MakeAds", "Making demo ads"),
    "demo_test": JobKind(f"{_IN}.demo:SimulateTest", "Simulating an A/B test"),
    "features": JobKind(f"{_IN}.read_ads:ReadAds", "Reading ads"),
    "train": JobKind(f"{_IN}.train:Train", "Training"),
    "enhance": JobKind(f"{_IN}.enhance:Enhance", "Enhancing"),
    "resize": JobKind(f"{_IN}.resize:Resize", "Making formats"),
    "click_model": JobKind(f"{_IN}.train_placement:TrainOnLog", "Training on the log"),
    "compare": JobKind(f"{_IN}.compare:CompareModels", "Comparing models"),
    "trials": JobKind(f"{_IN}.effects:TryDirections", "Trying each direction"),
}


@dataclass(frozen=True)
class Batch:
    """Some of a job's items. Those that are put in `failures` fail, and the rest go on."""

    workspace: Workspace
    job: Job
    items: Sequence[str]
    failures: dict[str, AdseeError] = field(default_factory=dict)


@dataclass(frozen=True)
class Work(ABC):
    """What a job does. Its fields are the job's options, which are stored as JSON."""

    kind: ClassVar[str]
    is_mapped: ClassVar[bool] = False  # whether its items go through `spread.map_over`

    def batch_size(self) -> int:
        return 1

    @abstractmethod
    def run(self, batch: Batch) -> Save:
        """Compute outside any transaction, and return a function that saves the results.

        That runs in the transaction that records the progress, so a batch is saved exactly once.
        What it returns, if anything, is kept as the job's JSON result. When either raises, the
        items are tried one at a time, and each that fails keeps the message as its reason.
        """


def enqueue(workspace: Workspace, work: Work, items: Sequence[str] = ("",)) -> int:
    """Leave work for the worker, and return the job's id. Asking twice gives one job.

    Work with no parts needs no items.
    """
    with workspace.write() as connection:
        job = (connection, work.kind, list(items), asdict(work))
        return stored.same_job(*job) or stored.add_job(*job)


def run_here(
    workspace: Workspace,
    work: Work,
    items: Sequence[str] = ("",),
    *,
    progress: Progress | None = None,
    may_refuse_all: bool = False,
) -> Job:
    """Run a job in this process. It shows in the dashboard like any other.

    Ctrl-C cancels it; if this process dies instead, a worker finishes it.
    """
    with ExitStack() as stack:
        with workspace.write() as connection:
            requeue_abandoned(workspace)
            job_id = stored.add_job(connection, work.kind, list(items), asdict(work))
            stack.enter_context(workspace.lock(f"job-{job_id}"))
            job = stored.get_job(connection, job_id)
        try:
            job = run_job(workspace, job, progress=progress)
        except KeyboardInterrupt:
            cancel(workspace, job_id)
            raise
    if job.status == "failed" and not (may_refuse_all and job.failed == job.total):
        raise AdseeError(job.reason)
    if job.status == "cancelled":
        raise JobCancelledError(
            f"Job {job.id} ({KINDS[job.kind].label}) was cancelled after {job.done:,} of "
            f"{job.total:,}."
        )
    return job


def requeue_abandoned(workspace: Workspace) -> list[Job]:
    """A job whose process was killed goes back to waiting. Gives all that are unfinished."""

    def abandoned(jobs: list[Job]) -> list[Job]:
        running = (job for job in jobs if job.status == "running")
        return [job for job in running if not workspace.is_held(f"job-{job.id}")]

    if not abandoned(unfinished := workspace.query(stored.unfinished_jobs)):
        return unfinished  # a write would empty the dashboard's caches
    with workspace.write() as connection:
        for job in abandoned(stored.unfinished_jobs(connection)):
            stored.set_status(connection, job.id, "queued", INTERRUPTED)
        return stored.unfinished_jobs(connection)


def cancel(workspace: Workspace, job_id: int) -> None:
    """What is finished is kept. The batch in hand is dropped, so nothing lands after this."""
    with workspace.write() as connection:
        stored.get_job(connection, job_id)
        stored.set_status(connection, job_id, "cancelled")


def retry(workspace: Workspace, job_id: int) -> None:
    """Queue the items that failed or were never reached."""
    with workspace.write() as connection:
        if not stored.get_job(connection, job_id).finished:
            raise InputError(f"Job {job_id} has not ended yet. Wait for it, or cancel it first.")
        stored.requeue(connection, job_id)


def run_job(workspace: Workspace, job: Job, *, progress: Progress | None = None) -> Job:
    """Work through what is left of a job whose lock the caller holds."""
    try:
        work: Work = pkgutil.resolve_name(KINDS[job.kind].work)(**job.options)
        size = work.batch_size()
    except Exception as error:
        with workspace.write() as connection:
            stored.set_status(connection, job.id, "failed", str(explained(error)))
            return stored.get_job(connection, job.id)
    job, items = _claim(workspace, job.id, size)
    paces: list[float] = []  # seconds an item
    try:
        while True:
            if progress:
                progress(job.handled, job.total)
            if not items:
                return job
            if work.is_mapped and len(paces) > 1:  # the first batch also loads the models
                expect(fmean(paces[1:]) * (job.total - job.handled))
                size = work.batch_size()
            started, count = time.monotonic(), len(items)
            job, items = _run_batch(workspace, job, work, items, size)
            paces.append((time.monotonic() - started) / count)
    finally:
        crew.dismiss()


def _claim(workspace: Workspace, job_id: int, size: int) -> tuple[Job, list[JobItem]]:
    """The next items, or none once the job has ended."""
    with workspace.write() as connection:
        job = stored.get_job(connection, job_id)
        if job.finished:
            return job, []
        items = stored.items_of(connection, job_id, "waiting", size)
        if not items:
            failures = [] if job.done else stored.items_of(connection, job_id, "failed", 1)
            status, reason = ("failed", failures[0].reason) if failures else ("done", None)
            stored.set_status(connection, job_id, status, reason)
            return stored.get_job(connection, job_id), []
        if items[0].attempts:  # it was in a batch that failed or crashed, so try it alone
            items = items[:1]
        if items[0].attempts >= MAX_ATTEMPTS:
            reason = f"The worker stopped {MAX_ATTEMPTS} times while on this. Retry to try again."
            stored.record_batch(connection, job_id, items, failure=reason)
            return _claim(workspace, job_id, size)
        stored.count_attempt(connection, job_id, items)
        stored.set_status(connection, job_id, "running")
        return job, items


def _run_batch(
    workspace: Workspace, job: Job, work: Work, items: list[JobItem], size: int
) -> tuple[Job, list[JobItem]]:
    """Run one batch, and claim the next in the transaction that saves it."""
    started, batch = time.monotonic(), Batch(workspace, job, [each.item for each in items])
    try:
        save = work.run(batch)
        with workspace.write() as connection:
            if (job := stored.get_job(connection, job.id)).finished:
                return job, []
            result, seconds = save(connection), time.monotonic() - started
            done = [each for each in items if each.item not in batch.failures]
            stored.record_batch(connection, job.id, done, seconds=seconds, result=result)
            for each in (each for each in items if each.item in batch.failures):
                reason = str(batch.failures[each.item])
                stored.record_batch(connection, job.id, [each], failure=reason)
            return _claim(workspace, job.id, size)
    except Exception as error:
        if isinstance(error, OSError) and is_disk_full(error):
            error = DiskFullError(error.filename or workspace.folder)
        reason, seconds = str(explained(error)), time.monotonic() - started
        with workspace.write() as connection:
            if isinstance(error, ModelUnavailableError | DiskFullError):  # the rest would fail too
                stored.set_status(connection, job.id, "failed", reason)
            elif len(items) == 1:
                stored.record_batch(connection, job.id, items, seconds=seconds, failure=reason)
            return _claim(workspace, job.id, size)
