"""Checks of what a workspace holds: its tables, files, jobs and trained model."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from adsee_engine.errors import AdseeError
from adsee_engine.workflows.background.job_kinds import kinds_in
from adsee_engine.workflows.background.jobs import Progress
from adsee_engine.workflows.background.worker import worker_is_up
from adsee_engine.workflows.doctor.finding import Finding
from db.migrations import revisions
from db.queries.jobs import recent_jobs
from db.queries.model_history import model_in_use
from db.queries.models import active_model, delivery_totals
from db.queries.stored_files import file_owners, read_every_row
from db.workspace import Workspace

RECENT_JOBS, MOST_NAMED = 20, 5
# By the kind of file: how to name it, and how to get it back. A fault stops some of the work.
_FILES = {
    "ad": ("the picture of ad", "fault", "Import it again, or `adsee delete` the ad."),
    "edit": ("an edit of ad", "fault", "Enhance it as before, or `adsee delete` the ad."),
    "picture": ("the unused picture", "note", "`adsee delete --unused` forgets it."),
    "model": ("the file of model", "note", "That model cannot be used. `adsee train` makes one."),
    "export": ("the bundle of export", "note", "`adsee export` makes a new one."),
    "log": ("the log from", "note", "Give it to `adsee clicks train` again."),
    "click model": ("the file of click model", "note", "`adsee clicks train` makes a new one."),
}


def check_workspace(workspace: Workspace, progress: Progress | None = None) -> list[Finding]:
    with workspace.read() as connection:
        read_every_row(connection)
    whole = f"{workspace.folder} has format {revisions()[-1]}, and every table can be read."
    return [
        Finding("workspace", "ok", whole),
        *check_files(workspace, progress),
        *(list(_check_jobs(workspace)) or [Finding("jobs", "ok", "None is stuck or has failed.")]),
        _check_model(workspace),
    ]


def check_files(workspace: Workspace, progress: Progress | None = None) -> list[Finding]:
    with workspace.read() as connection:
        owners = file_owners(connection)
    stored = [path for path in workspace.files.every_file() if path.parent.name != "thumbnails"]
    paths = {path.name.partition(".")[0]: path for path in stored}
    wrong: dict[tuple[str, str], list[str]] = defaultdict(list)
    for done, (digest, owner) in enumerate(owners.items(), start=1):
        if digest not in paths or _hash_of(paths[digest]) != digest:
            wrong["Damaged" if digest in paths else "Missing", owner.kind].append(owner.name)
        elif owner.kind in ("ad", "edit") and not workspace.files.thumbnail_path(digest).exists():
            wrong["No thumbnail", owner.kind].append(owner.name)
        if progress:
            progress(done, len(owners))
    findings = [_file_finding(*fault, names) for fault, names in wrong.items()]
    return findings or [Finding("files", "ok", f"All {len(owners):,} match their checksums.")]


def _file_finding(fault: str, kind: str, names: Sequence[str]) -> Finding:
    what, level, mend = _FILES[kind]
    more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
    named = ", ".join(f'"{name}"' for name in sorted(names)[:MOST_NAMED])
    stops_work = level == "fault" and fault != "No thumbnail"
    found = f"{fault}: {what} {named}{more}."
    return Finding("files", "fault" if stops_work else "note", found, mend)


def _hash_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _check_jobs(workspace: Workspace) -> Iterator[Finding]:
    with workspace.read() as connection:  # no job can end, and so free its lock, during this
        jobs = recent_jobs(connection, kinds_in("batch"), RECENT_JOBS)
        unattended = not worker_is_up(workspace, "batch")
        idle = {j.id for j in jobs if not j.finished and not workspace.is_held(f"job-{j.id}")}
    resume = "`adsee jobs --run` or `adsee dashboard` takes it up."
    for job in jobs:
        name = f"Job {job.id} ({job.kind})"
        if job.id in idle and unattended and job.status == "running":
            stopped = f"{name} stopped after {job.handled:,} of {job.total:,}."
            yield Finding("jobs", "fault", stopped, resume)
        elif job.id in idle and unattended:
            yield Finding("jobs", "note", f"{name} is queued, and no worker is running.", resume)
        elif job.finished and (job.failed or job.status == "failed"):
            why = job.reason or f"{job.failed:,} of {job.total:,} items. `adsee jobs` says why."
            mend = f"Once that is mended, `adsee jobs --retry {job.id} --run`."
            yield Finding("jobs", "note", f"{name} failed: {why}", mend)


def _check_model(workspace: Workspace) -> Finding:
    subject, retrain = "trained model", "Run `adsee train`."
    with workspace.read() as connection:
        model, summary = active_model(connection), model_in_use(connection)
        counted = len({row.ad_id for row in delivery_totals(connection)})
    if model is None or summary is None:
        return Finding(subject, "note", "None is in use.", retrain)
    from adsee_engine.workflows.learning.predictors import load_predictor  # loads torch

    try:
        load_predictor(workspace, model)
    except AdseeError as error:
        mend = str(error) if "adsee train" in str(error) else f"{error} Or run `adsee train`."
        return Finding(subject, "fault", f"Model {model.id} does not load.", mend)
    learned = f"Model {model.id} learned from {summary.ad_count:,} ads"
    if counted != summary.ad_count:
        return Finding(subject, "note", f"{learned}, and {counted:,} now have counts.", retrain)
    return Finding(subject, "ok", f"{learned}, on {summary.created_at:%Y-%m-%d}.")
