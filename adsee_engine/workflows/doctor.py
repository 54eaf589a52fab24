"""Check the models, the device and the workspace, and say how to mend what is wrong."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from adsee_engine.errors import AdseeError
from adsee_engine.features.record import face_encoder, trains_as_paper
from adsee_engine.jobs.queue import Progress
from adsee_engine.jobs.worker import worker_is_up
from adsee_engine.settings import DEFAULTS, Settings
from adsee_engine.weights import catalogue
from adsee_engine.weights.catalogue import PretrainedModel
from adsee_engine.weights.fetch import find_model, model_folder
from adsee_engine.workflows.models import OUTDATED, predictor_from, predictor_in_use
from adsee_engine.workflows.read_videos import has_video_with_sound
from adsee_engine.workflows.settings import settings_of
from db.migrations import revisions
from db.queries.history import delivered
from db.queries.jobs import recent_jobs
from db.queries.models import active_model, outdated_model
from db.queries.stored_files import file_owners, read_every_row
from db.workspace import DATABASE_NAME, Workspace

LEAST_ROOM, AMPLE_ROOM = 50_000_000, 1_000_000_000  # bytes
RECENT_JOBS, MOST_NAMED = 20, 5
# By the kind of file: how to name it, and how to get it back. A fault stops some of the work.
_FILES = {
    "ad": ("the picture of ad", "fault", "Import it again, or `adsee delete` the ad."),
    "edit": ("a variant of ad", "fault", "Enhance it as before, or `adsee delete` the ad."),
    "picture": ("the unused picture", "note", "`adsee delete --unused` forgets it."),
    "model": ("the file of model", "note", "That model cannot be used. `adsee train` makes one."),
    "export": ("the bundle of export", "note", "`adsee export` makes a new one."),
    "log": ("the log from", "note", "Give it to `adsee clicks train` again."),
    "click model": ("the file of click model", "note", "`adsee clicks train` makes a new one."),
}


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    level: Literal["ok", "note", "fault"]  # with a note, AdSEE still works
    found: str
    mend: str | None = None


def needed_models(settings: Settings, *, has_sound: bool = False) -> list[PretrainedModel]:
    """A choice of the settings may name a model of the catalogue, which only it needs."""
    chosen = {face_encoder(settings), settings.text_model}
    if settings.editor == "generator" or settings.procedure != DEFAULTS.procedure:
        chosen.add(settings.generator)
    by_choice = catalogue.BY_CHOICE.items()
    unneeded = {model for choice, models in by_choice if choice not in chosen for model in models}
    if not trains_as_paper(settings) and settings.person_masks != "mediapipe":
        unneeded.add(catalogue.DETR)  # those masks need the people that it finds
    if not has_sound:
        unneeded.add(catalogue.WHISPER)
    return [model for model in catalogue.CATALOGUE if model not in unneeded]


def check_models(settings: Settings, *, fetch: bool, has_sound: bool = False) -> list[Diagnosis]:
    needed = needed_models(settings, has_sound=has_sound)
    return [_check_model(model, model in needed, fetch) for model in catalogue.CATALOGUE]


def _check_model(model: PretrainedModel, needed: bool, fetch: bool) -> Diagnosis:
    idle = "until a video has sound" if model is catalogue.WHISPER else "by these settings"
    subject, use = f"model {model.name}", "needed" if needed else f"not needed {idle}"
    try:
        folder = model_folder(model) if fetch and needed else find_model(model)
    except AdseeError as error:
        return Diagnosis(
            subject, "fault" if needed else "note", f"Unusable, and {use}.", str(error)
        )
    if folder is None and needed:
        mend = "It is downloaded on first use, or now by `adsee doctor --fetch`."
        return Diagnosis(subject, "note", "Absent, and needed.", mend)
    found = f"Present, and {use}. It is in {folder}" if folder else f"Absent, and {use}."
    return Diagnosis(subject, "ok", found)


def check_device() -> Diagnosis:
    try:
        import torch
    except (ImportError, OSError) as error:
        return Diagnosis("device", "fault", f"PyTorch does not load: {error}", "Install it again.")
    from adsee_engine.weights.device import device, device_name

    try:
        torch.ones(2, device=device()).sum().item()
    except (AdseeError, RuntimeError, AssertionError) as error:  # a build that lacks it asserts
        found = f"It cannot compute: {str(error).splitlines()[0]}"
        return Diagnosis(
            "device", "fault", found, "Set ADSEE_DEVICE to cpu, or mend the GPU driver."
        )
    return Diagnosis("device", "ok", f"{device_name()}, with PyTorch {torch.__version__}.")


def check_disk(folder: Path) -> Diagnosis:
    """Deleting an ad needs room for a second copy of the database."""
    folder, database = folder.resolve(), folder / DATABASE_NAME
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    found = f"{free / 1e6:,.0f} MB free."
    if free >= AMPLE_ROOM + (database.stat().st_size if database.exists() else 0):
        return Diagnosis("disk", "ok", found)
    mend = "Free some space, or move the workspace to a larger disk."
    return Diagnosis("disk", "fault" if free < LEAST_ROOM else "note", found, mend)


def check_workspace(workspace: Workspace, progress: Progress | None = None) -> list[Diagnosis]:
    workspace.query(read_every_row)
    whole = f"{workspace.folder} has format {revisions()[-1]}, and every table can be read."
    files, jobs = check_files(workspace, progress), list(_check_jobs(workspace))
    return [
        Diagnosis("workspace", "ok", whole),
        *files,
        *(jobs or [Diagnosis("jobs", "ok", "None is stuck or has failed.")]),
        _check_trained_model(workspace),
    ]


def check_files(workspace: Workspace, progress: Progress | None = None) -> list[Diagnosis]:
    owners = workspace.query(file_owners)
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
    return findings or [Diagnosis("files", "ok", f"All {len(owners):,} match their checksums.")]


def _file_finding(fault: str, kind: str, names: Sequence[str]) -> Diagnosis:
    what, level, mend = _FILES[kind]
    more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
    named = ", ".join(f'"{name}"' for name in sorted(names)[:MOST_NAMED])
    stops_work = level == "fault" and fault != "No thumbnail"
    found = f"{fault}: {what} {named}{more}."
    return Diagnosis("files", "fault" if stops_work else "note", found, mend)


def _hash_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _check_jobs(workspace: Workspace) -> Iterator[Diagnosis]:
    with workspace.read() as connection:  # no job can end, and so free its lock, during this
        jobs = recent_jobs(connection, RECENT_JOBS)
        unattended = not worker_is_up(workspace)
        idle = {j.id for j in jobs if not j.finished and not workspace.is_held(f"job-{j.id}")}
    resume = "`adsee jobs --run` or `adsee dashboard` takes it up."
    for job in jobs:
        name = f"Job {job.id} ({job.kind})"
        if job.id in idle and unattended and job.status == "running":
            stopped = f"{name} stopped after {job.handled:,} of {job.total:,}."
            yield Diagnosis("jobs", "fault", stopped, resume)
        elif job.id in idle and unattended:
            yield Diagnosis("jobs", "note", f"{name} is queued, and no worker is running.", resume)
        elif job.finished and (job.failed or job.status == "failed"):
            why = job.reason or f"{job.failed:,} of {job.total:,} items. `adsee jobs` says why."
            mend = f"Once that is mended, `adsee jobs --retry {job.id} --run`."
            yield Diagnosis("jobs", "note", f"{name} failed: {why}", mend)


def _check_trained_model(workspace: Workspace) -> Diagnosis:
    subject, retrain = "trained model", "Run `adsee train`."
    with workspace.read() as connection:
        model, counted = active_model(connection), delivered(connection)[0]
    if workspace.query(outdated_model):
        return Diagnosis(subject, "fault", OUTDATED, retrain)
    if model is None:
        return Diagnosis(subject, "note", "None is in use.", retrain)
    try:
        predictor_from.cache_clear()  # so that its file is really read
        predictor_in_use(workspace)
    except AdseeError as error:
        mend = str(error) if "adsee train" in str(error) else f"{error} Or run `adsee train`."
        return Diagnosis(subject, "fault", f"Model {model.id} does not load.", mend)
    learned = f"Model {model.id} learned from {model.ad_count:,} ads"
    if counted != model.ad_count:
        return Diagnosis(subject, "note", f"{learned}, and {counted:,} now have counts.", retrain)
    return Diagnosis(subject, "ok", f"{learned}, on {model.created_at:%Y-%m-%d}.")


def examine(folder: Path, *, fetch: bool, progress: Progress | None = None) -> list[Diagnosis]:
    """With `fetch`, the models that the workspace's settings need are downloaded."""
    settings, has_sound = DEFAULTS, False
    if not (folder / DATABASE_NAME).exists():
        mend = "`adsee import` makes one, and --workspace names another."
        stored = [Diagnosis("workspace", "note", f"There is none in {folder}.", mend)]
    else:
        try:
            workspace = Workspace(folder)
            settings, stored = settings_of(workspace), check_workspace(workspace, progress)
            has_sound = workspace.query(has_video_with_sound)
        except AdseeError as error:
            mend = "If the database is damaged, `adsee restore` a backup into a new folder."
            stored = [Diagnosis("workspace", "fault", str(error), mend)]
    models = check_models(settings, fetch=fetch, has_sound=has_sound)
    return [*models, check_device(), *stored, check_disk(folder)]
