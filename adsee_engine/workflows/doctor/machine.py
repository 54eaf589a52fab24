"""Checks of what the machine has: pretrained models, a device, and room."""

import shutil
from pathlib import Path

from adsee_engine.errors import AdseeError
from adsee_engine.settings import Settings
from adsee_engine.weights import catalogue
from adsee_engine.weights.catalogue import PretrainedModel
from adsee_engine.weights.fetch import find_model, model_folder
from adsee_engine.workflows.doctor.finding import Finding
from db.workspace import DATABASE_NAME

LEAST_ROOM, AMPLE_ROOM = 50_000_000, 1_000_000_000  # bytes


def needed_models(settings: Settings) -> list[PretrainedModel]:
    paper_generator = not settings.commercial and settings.generator == "stylegan2"
    optional = {
        catalogue.MOBILESTYLEGAN: not settings.commercial and not paper_generator,
        catalogue.STYLEGAN2_E4E: paper_generator,
        catalogue.DLIB_68_POINTS: paper_generator,
        catalogue.PERSON_SEGMENTER: settings.person_masks == "mediapipe",
        catalogue.MINILM: settings.text_model == "minilm",
        catalogue.BERT_CHINESE: settings.text_model == "bert-chinese",
    }
    return [model for model in catalogue.CATALOGUE if optional.get(model, True)]


def check_models(settings: Settings, *, fetch: bool) -> list[Finding]:
    needed = needed_models(settings)
    return [_check_model(model, model in needed, fetch) for model in catalogue.CATALOGUE]


def _check_model(model: PretrainedModel, needed: bool, fetch: bool) -> Finding:
    subject, use = f"model {model.name}", "needed" if needed else "not needed by these settings"
    try:
        folder = model_folder(model) if fetch and needed else find_model(model)
    except AdseeError as error:
        return Finding(subject, "fault" if needed else "note", f"Unusable, and {use}.", str(error))
    if folder is None and needed:
        mend = "It is downloaded on first use, or now by `adsee doctor --fetch`."
        return Finding(subject, "note", "Absent, and needed.", mend)
    found = f"Present, and {use}. It is in {folder}" if folder else f"Absent, and {use}."
    return Finding(subject, "ok", found)


def check_device() -> Finding:
    try:
        import torch
    except (ImportError, OSError) as error:
        return Finding("device", "fault", f"PyTorch does not load: {error}", "Install it again.")
    from adsee_engine.weights.device import device, device_name

    try:
        torch.ones(2, device=device()).sum().item()
    except (AdseeError, RuntimeError, AssertionError) as error:  # a build that lacks it asserts
        found = f"It cannot compute: {str(error).splitlines()[0]}"
        return Finding("device", "fault", found, "Set ADSEE_DEVICE to cpu, or mend the GPU driver.")
    return Finding("device", "ok", f"{device_name()}, with PyTorch {torch.__version__}.")


def check_disk(folder: Path) -> Finding:
    """Deleting an ad needs room for a second copy of the database."""
    folder, database = folder.resolve(), folder / DATABASE_NAME
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    found = f"{free / 1e6:,.0f} MB free."
    if free >= AMPLE_ROOM + (database.stat().st_size if database.exists() else 0):
        return Finding("disk", "ok", found)
    mend = "Free some space, or move the workspace to a larger disk."
    return Finding("disk", "fault" if free < LEAST_ROOM else "note", found, mend)
