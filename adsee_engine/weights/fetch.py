"""Find a model's files: in the user's folder, in the cache, or else at their source."""

import bz2
import hashlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import platformdirs
import requests

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.weights.catalogue import DlibModels, Hub, PretrainedModel, Wheel


def cache_folder() -> Path:
    return platformdirs.user_cache_path("adsee")


def model_folder(model: PretrainedModel) -> Path:
    """The folder that holds all of the model's files, fetching them if need be."""
    for folder in _local_folders(model):
        if all((folder / PurePosixPath(path).name).is_file() for path in model.files):
            for path, checksum in model.files.items():
                file = folder / PurePosixPath(path).name
                if checksum:
                    _verify(file.read_bytes(), checksum, origin=str(file))
            return folder
    try:
        return _download(model)
    except (OSError, subprocess.CalledProcessError, zipfile.BadZipFile, ValueError) as error:
        names = ", ".join(PurePosixPath(path).name for path in model.files)
        raise ModelUnavailableError(
            f"The model {model.name} could not be downloaded ({type(error).__name__}). "
            f"Get {names} from {_describe(model.source)}, put them in a folder named "
            f"{model.name}, and set ADSEE_MODELS to the folder above it."
        ) from error


def _local_folders(model: PretrainedModel) -> Iterator[Path]:
    if chosen := os.environ.get("ADSEE_MODELS"):
        yield Path(chosen) / model.name
        yield Path(chosen)
    yield cache_folder() / model.name
    # The test dependency group has byte-identical copies. Importing that package fails.
    packaged = importlib.util.find_spec("face_recognition_models")
    if isinstance(model.source, DlibModels) and packaged and packaged.origin:
        yield Path(packaged.origin).parent / "models"


def _download(model: PretrainedModel) -> Path:
    if isinstance(model.source, Hub):
        return _download_from_hub(model.source, list(model.files))
    folder = cache_folder() / model.name
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for path, data in _read_at_source(model.source, list(model.files), Path(scratch)):
            _verify(data, model.files[path], origin=f"The download of {path}")
            partial = Path(scratch) / PurePosixPath(path).name
            partial.write_bytes(data)
            partial.replace(folder / partial.name)
    return folder


def _download_from_hub(source: Hub, names: list[str]) -> Path:
    from huggingface_hub import hf_hub_download

    # With a commit as the revision, a cached file is served without asking the hub.
    paths = [hf_hub_download(source.repository, name, revision=source.revision) for name in names]
    return Path(paths[0]).parent


def _read_at_source(
    source: Wheel | DlibModels, paths: list[str], scratch: Path
) -> Iterator[tuple[str, bytes]]:
    if isinstance(source, DlibModels):
        for path in paths:
            response = requests.get(f"{source.url}/{path}.bz2", timeout=60)
            response.raise_for_status()
            yield path, bz2.decompress(response.content)
        return
    # The same wheel is asked for on every system, so that the checksums hold everywhere.
    options = f"--no-deps --only-binary=:all: --python-version=3.11 --platform={source.platform}"
    subprocess.run(
        [sys.executable, "-m", "pip", "download", *options.split(), source.requirement],
        cwd=scratch,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        for path in paths:
            yield path, wheel.read(path)


def _verify(data: bytes, checksum: str, *, origin: str) -> None:
    if hashlib.sha256(data).hexdigest() != checksum:
        raise ModelUnavailableError(
            f"{origin} is damaged or is another version: its SHA-256 should be {checksum}. "
            "Remove it and try again."
        )


def _describe(source: Wheel | Hub | DlibModels) -> str:
    match source:
        case Wheel(requirement):
            return f"the wheel of the Python package {requirement}"
        case Hub(repository, revision):
            return f"https://huggingface.co/{repository}/tree/{revision}"
        case DlibModels(url):
            return f"{url} (unpack the .bz2 files)"
