"""Files named by their content, so that nothing stored is ever changed or stored twice."""

import hashlib
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

from adsee_engine.errors import WorkspaceError


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash, `path` holds either all of `data` or what it held before."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise WorkspaceError(f"{path} could not be written: {error.strerror}.") from error


@dataclass(frozen=True)
class FileStore:
    folder: Path

    def put(self, data: bytes, *, suffix: str = "") -> str:
        """Store `data` and return its hash. The suffix is for people who open the file."""
        digest = content_hash(data)
        if self.find(digest) is None:
            write_atomically(self._shard(digest) / f"{digest}{suffix}", data)
        return digest

    def find(self, digest: str) -> Path | None:
        shard = self._shard(digest)
        names = shard.iterdir() if shard.is_dir() else ()
        return next((path for path in names if path.name.startswith(digest)), None)

    def path(self, digest: str) -> Path:
        found = self.find(digest)
        if found is None:
            raise WorkspaceError(
                f"The stored file {digest[:12]} is missing from {self.folder}. "
                "Import it again, or restore it from a backup."
            )
        return found

    def read(self, digest: str) -> bytes:
        return self.path(digest).read_bytes()

    def thumbnail_path(self, digest: str) -> Path:
        return self._shard(digest) / "thumbnails" / f"{digest}.jpg"

    def _shard(self, digest: str) -> Path:
        if not re.fullmatch("[0-9a-f]{64}", digest):
            raise WorkspaceError(f"{digest!r} is not the hash of a stored file.")
        return self.folder / digest[:2]
