"""Uploaded files, as paths that workflows can read."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.errors import InputError


@contextmanager
def as_paths(uploads: Sequence[UploadedFile]) -> Iterator[list[Path]]:
    """They lie in a private folder, so a table's cells or a page can reach only other uploads."""
    with tempfile.TemporaryDirectory(prefix="adsee-") as scratch:
        paths, seen = [], Counter[str]()
        for upload in uploads:
            name = PurePosixPath(upload.name.replace("\\", "/").replace(":", "_")).name
            seen[name.casefold()] += 1  # namesakes go into folders of their own
            path = Path(scratch, str(seen[name.casefold()]), "upload", name)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(upload.getbuffer())
            except (OSError, ValueError) as error:
                raise InputError(f"{upload.name} could not be saved ({error}).") from error
            paths.append(path)
        yield paths
