"""Uploaded files, as paths that workflows can read."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.errors import InputError


@contextmanager
def as_paths(uploads: Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """Each lies alone in a private folder, so a table's cells can reach only other uploads."""
    with tempfile.TemporaryDirectory(prefix="adsee-") as scratch:
        paths = []
        for place, upload in enumerate(uploads):
            name = PurePosixPath(upload.name.replace("\\", "/").replace(":", "_")).name
            path = Path(scratch, str(place), name)
            try:
                path.parent.mkdir()
                path.write_bytes(upload.getbuffer())
            except (OSError, ValueError) as error:
                raise InputError(f"{upload.name} could not be saved ({error}).") from error
            paths.append(path)
        yield paths
