"""Find the tables and creatives among the paths that a user gave."""

import os
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from adsee_engine.creatives.creative import KNOWN_SUFFIXES
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_ZIP_BYTES, MAX_ZIP_FILES
from db.workspace import DATABASE_NAME

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".gz", ".xlsx", ".xls", ".ods", ".parquet"})
SYSTEM_FILES = frozenset({"__macosx", "thumbs.db", "desktop.ini"})


@dataclass
class Sources:
    tables: list[Path] = field(default_factory=list)
    tables_named: bool = False  # by the user, rather than found in a folder
    files: dict[Path, str] = field(default_factory=dict)  # each creative's name in its folder
    folders: list[Path] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def locate(self, table: Path, cell: str) -> Path | None:
        """The file that a table's cell names, if it exists. It may not lie outside the import."""
        folder = table.resolve().parent
        try:
            path = (folder / cell.replace("\\", "/")).resolve()
            if path not in self.files and not any(
                path.is_relative_to(root) for root in (folder, *self.folders)
            ):
                raise InputError(
                    f'"{cell}" is outside the folders being imported. '
                    "Import its folder together with the table."
                )
            if not path.is_file():
                return None
        except (OSError, ValueError, RuntimeError):  # no file could have such a name
            return None
        self.files.setdefault(path, _as_text(cell.replace("\\", "/")))
        return path


@contextmanager
def open_sources(paths: Sequence[Path]) -> Iterator[Sources]:
    """Zips stay unpacked for as long as the block lasts."""
    sources, named = Sources(), []
    with tempfile.TemporaryDirectory(prefix="adsee-") as scratch:
        for position, path in enumerate(dict.fromkeys(paths)):
            if path.is_dir():
                _add_folder(sources, path.resolve())
            elif not path.is_file():
                raise InputError(f"{path} does not exist.")
            elif path.suffix.lower() == ".zip":
                folder = Path(scratch, str(position)).resolve()
                sources.left_out += _unpack(path, folder)
                _add_folder(sources, folder)
            elif path.suffix.lower() in KNOWN_SUFFIXES:
                sources.files[path.resolve()] = _as_text(path.name)
            elif path.suffix.lower() in TABLE_SUFFIXES | {".txt", ""}:
                named.append(path)
            else:
                sources.left_out.append(_unsupported(path.name))
        if named:
            others = set(sources.tables) - {path.resolve() for path in named}
            sources.left_out += [f"{t.name}: another table was named." for t in sorted(others)]
            sources.tables, sources.tables_named = named, True
        yield sources


def _add_folder(sources: Sources, root: Path) -> None:
    sources.folders.append(root)
    for parent, folders, names in os.walk(root):
        if DATABASE_NAME in names and "locks" in folders:  # a workspace kept among the ads
            folders.clear()
            continue
        folders[:] = sorted(filter(_is_visible, folders))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(filter(_is_visible, names + links))):
            name = _as_text(path.relative_to(root).as_posix())
            if not path.is_file() or not path.resolve().is_relative_to(root):
                sources.left_out.append(f"{name} is a link that leads out of the folder.")
            elif path.suffix.lower() in KNOWN_SUFFIXES:
                sources.files.setdefault(path.resolve(), name)
            elif path.suffix.lower() in TABLE_SUFFIXES:
                sources.tables.append(path)
            else:
                sources.left_out.append(_unsupported(name))


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in SYSTEM_FILES


def _as_text(name: str) -> str:
    """macOS spells accents in file names apart from their letters; tables do not."""
    return unicodedata.normalize("NFC", name).encode(errors="replace").decode()


def _unsupported(name: str) -> str:
    return f"{name} is not a JPEG, PNG, WebP or GIF image, an MP4, MOV or WebM video, or a table."


def _unpack(path: Path, folder: Path) -> list[str]:
    """Unpack a zip, and return what was left out. No entry yields more than its stated size."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if len(entries) > MAX_ZIP_FILES or sum(e.file_size for e in entries) > MAX_ZIP_BYTES:
                raise InputError(
                    f"{path.name} unpacks to more than the limit of {MAX_ZIP_BYTES // 10**9} GB "
                    f"or {MAX_ZIP_FILES:,} files. Unpack it yourself, and import the folder."
                )
            faults = {entry.filename: _unpack_entry(archive, entry, folder) for entry in entries}
    except (zipfile.BadZipFile, OSError, ValueError) as error:
        raise InputError(f"{path.name} is not a whole zip file ({error}).") from error
    return [f"{path.name}: {name} {fault}" for name, fault in faults.items() if fault]


def _unpack_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, folder: Path) -> str | None:
    name = PurePosixPath(entry.filename.replace("\\", "/"))
    if ".." in name.parts or PureWindowsPath(name).anchor:
        return "has a path that leads out of the zip."
    if entry.flag_bits & 1:
        return "is protected by a password."
    target = folder / name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as packed, target.open("xb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        target.unlink(missing_ok=True)
        return f"is damaged ({error})."
    except (NotImplementedError, OSError) as error:
        return f"could not be unpacked ({error})."
    return None
