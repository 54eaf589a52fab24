"""Find a model's files: in the user's folder, in the cache, or else at their source."""

import bz2
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import platformdirs
import requests
from filelock import FileLock
from safetensors import SafetensorError, safe_open

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.weights.catalogue import DlibModels, Hub, PretrainedModel, Wheel


def cache_folder() -> Path:
    return platformdirs.user_cache_path("adsee")


def find_model(model: PretrainedModel) -> Path | None:
    """The folder that holds all of the model's files, checked, without using the network."""
    for folder in _local_folders(model):
        files = {folder / PurePosixPath(path).name: sha for path, sha in model.files.items()}
        if all(file.is_file() for file in files):
            for file, checksum in files.items():
                _verify_file(file, checksum)
            return folder
    return None


def model_folder(model: PretrainedModel) -> Path:
    """The folder that holds all of the model's files, fetching them if need be."""
    if found := find_model(model):
        return found
    try:
        return _download(model)
    except ModelUnavailableError:
        raise
    except Exception as error:  # three clients and two archive formats, each with its own errors
        names = ", ".join(PurePosixPath(path).name for path in model.files)
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise ModelUnavailableError(
            f"The model {model.name} could not be downloaded ({cause}). Try again, or "
            f"get {names} from {_describe(model.source)}, put them in a folder named "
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
    if isinstance(model.source, Hub):
        from huggingface_hub import try_to_load_from_cache

        source, first = model.source, next(iter(model.files))
        cached = try_to_load_from_cache(source.repository, first, revision=source.revision)
        if isinstance(cached, str):
            yield Path(cached).parent


def _download(model: PretrainedModel) -> Path:
    if isinstance(model.source, Hub):
        from huggingface_hub import hf_hub_download

        hub = model.source
        paths = [hf_hub_download(hub.repository, n, revision=hub.revision) for n in model.files]
        return Path(paths[0]).parent
    folder = cache_folder() / model.name
    scratch = folder / "partial"
    with FileLock(folder / "lock"):  # two processes may want it at once
        if found := find_model(model):
            return found
        shutil.rmtree(scratch, ignore_errors=True)  # of a process that was killed
        scratch.mkdir()
        try:
            for path, data in _read_at_source(model.source, list(model.files), scratch):
                _verify(data, model.files[path], origin=f"The download of {path}", then="Try again")
                partial = scratch / PurePosixPath(path).name
                partial.write_bytes(data)
                partial.replace(folder / partial.name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return folder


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


def _verify_file(file: Path, checksum: str) -> None:
    """A hub's files have no checksum here, but their formats show when one is cut short."""
    try:
        if checksum:
            _verify(file.read_bytes(), checksum, origin=str(file), then="Remove it and try again")
        elif file.suffix == ".safetensors":
            safe_open(file, "numpy")
        elif file.suffix == ".json" and not file.read_bytes().rstrip().endswith(b"}"):
            raise ValueError("it is cut short")
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailableError(
            f"{file.resolve()} cannot be read ({error}). Remove it and try again."
        ) from error


def _verify(data: bytes, checksum: str, *, origin: str, then: str) -> None:
    if hashlib.sha256(data).hexdigest() != checksum:
        raise ModelUnavailableError(
            f"{origin} is damaged or is another version: its SHA-256 should be {checksum}. {then}."
        )


def _describe(source: Wheel | Hub | DlibModels) -> str:
    match source:
        case Wheel(requirement):
            return f"the wheel of the Python package {requirement}"
        case Hub(repository, revision):
            return f"https://huggingface.co/{repository}/tree/{revision}"
        case DlibModels(url):
            return f"{url} (unpack the .bz2 files)"
