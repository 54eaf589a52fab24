"""Zips and folders from strangers: what in them may be read, and how much."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from adsee_engine.errors import InputError
from adsee_engine.limits import check_unpacked

SYSTEM_FILES = frozenset({"__macosx", "thumbs.db", "desktop.ini"})
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError)


def is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in SYSTEM_FILES


def walk(root: Path) -> Iterator[tuple[str, bool]]:
    """Each visible file's path from `root`, and whether it is a real file inside `root`."""
    for parent, folders, names in os.walk(root):
        if "locks" in folders and any(name.endswith(".duckdb") for name in names):
            folders.clear()  # a workspace kept among the ads
            continue
        folders[:] = sorted(filter(is_visible, folders))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(filter(is_visible, names + links))):
            inside = path.is_file() and path.resolve().is_relative_to(root)
            yield path.relative_to(root).as_posix(), inside


@contextmanager
def open_zip(source: Path | bytes, *, name: str) -> Iterator[zipfile.ZipFile]:
    """Refused by its table of contents if it is too large, before anything is unpacked."""
    packed = len(source) if isinstance(source, bytes) else source.stat().st_size
    try:
        with zipfile.ZipFile(
            io.BytesIO(source) if isinstance(source, bytes) else source
        ) as archive:
            check_unpacked(unpacked_size(archive), packed, files=len(archive.filelist), name=name)
            yield archive
    except (*DAMAGE, OSError, ValueError, NotImplementedError, OverflowError) as error:
        raise InputError(f"{name} is not a whole zip file ({error}).") from error


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def entry_path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def entry_fault(entry: zipfile.ZipInfo) -> str | None:
    """Why an entry must not be unpacked."""
    parts = entry_path(entry).parts
    if ".." in parts or any(PureWindowsPath(part).anchor for part in parts):
        return "has a path that leads out of the zip."
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "is a link, and links in a zip are not followed."
    if entry.flag_bits & 1:
        return "is protected by a password."
    # With the other methods, zipfile inflates a whole block at once, whatever size is stated.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is packed by an unusual method. Zip it again in the ordinary way."
    return None


def pack(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes on any system: sorted, undated and not compressed."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name.encode(errors="replace").decode())
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, files[name])
    return packed.getvalue()
