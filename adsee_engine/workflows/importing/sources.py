"""Find the tables and creatives among the paths that a user gave, and unpack the zips."""

import csv
import shutil
import tempfile
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

from adsee_engine.creatives import archives, read_file
from adsee_engine.creatives.creative import KNOWN_SUFFIXES, PAGE_SUFFIXES, SUPPORTED, signature_of
from adsee_engine.creatives.decoding import is_page
from adsee_engine.creatives.html5.bundle import read_start
from adsee_engine.creatives.html5.finding import find_banners
from adsee_engine.errors import InputError
from adsee_engine.limits import check_unpacked
from db.files import DiskFullError, content_hash, is_disk_full

Kind = Literal["creative", "page", "zip", "table", "other"]
TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".gz", ".xlsx", ".xls", ".ods", ".parquet"})
_TABLE_SIGNATURES = (b"PAR1", b"\x1f\x8b")  # Parquet and gzip
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Word, PowerPoint and Flash projects start so too
_OLD_WORKBOOK = "Workbook\0".encode("utf-16-le")  # the name of its main part
_HEAD_BYTES = 32_000


@dataclass
class Sources:
    tables: list[Path] = field(default_factory=list)
    tables_named: bool = False  # by the user, rather than found in a folder
    files: dict[Path, str] = field(default_factory=dict)  # each creative's name in its folder
    folders: list[Path] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    hashes: dict[Path, str] = field(default_factory=dict)  # of the files that can be read
    missing: dict[str, str] = field(default_factory=dict)  # by image cell, why it has no file

    @property
    def readable(self) -> list[tuple[str, str]]:
        """Each such file's name and content hash."""
        return [(self.files[path], digest) for path, digest in self.hashes.items()]

    def hash_files(self) -> None:
        """Whether they are whole shows only when they are written."""
        for path, name in self.files.items():
            try:
                self.hashes[path] = content_hash(read_file(path, name=name))
            except InputError as error:
                self.left_out.append(str(error))

    def locate(self, table: Path, cell: str) -> Path:
        """The file or banner's folder that a cell names. It may not lie outside the import."""
        folder, name = table.resolve().parent, cell.replace("\\", "/")
        outside = InputError(
            f'"{cell}" is outside the folders being imported. '
            "Import its folder together with the table."
        )
        fault = "is a link, and links are not fetched" if "://" in cell else "is missing"
        missing = InputError(f'the image "{cell}" {fault}. Import its folder with the table.')
        if name.startswith("//"):  # Windows would contact that host just to resolve the path
            raise outside
        try:
            path = (folder / name).resolve()
            roots = (folder, *self.folders)
            if path not in self.files and not any(map(path.is_relative_to, roots)):
                raise outside
            if not path.is_file() and not path.is_dir():
                raise missing
        except (OSError, ValueError, RuntimeError):  # no file could have such a name
            raise missing from None
        self.files.setdefault(path, _as_text(name))
        return path


@contextmanager
def open_sources(paths: Sequence[Path]) -> Iterator[Sources]:
    """Zips stay unpacked for as long as the block lasts."""
    sources, named = Sources(), []
    with tempfile.TemporaryDirectory(prefix="adsee-") as scratch:
        assets = _assets_of_pages(paths)
        for position, path in enumerate(dict.fromkeys(paths)):
            if path.resolve() in assets:
                continue
            if path.is_dir():
                _add_folder(sources, path.resolve(), path.resolve().name)
            elif not path.is_file():
                raise InputError(f"{path} does not exist.")
            elif (kind := kind_of(path, named=True)) == "zip":
                folder = Path(scratch, str(position)).resolve()
                sources.left_out += _unpack(path, folder)
                _add_folder(sources, folder, path.name)
            elif kind in ("creative", "page"):
                is_index = kind == "page" and path.stem.lower() == "index"
                name = f"{path.resolve().parent.name}/{path.name}" if is_index else path.name
                sources.files[path.resolve()] = _as_text(name)
            elif kind == "table":
                named.append(path)
            else:
                sources.left_out.append(_unsupported(path.name))
        if named:
            others = set(sources.tables) - {path.resolve() for path in named}
            sources.left_out += [f"{t.name}: another table was named." for t in sorted(others)]
            sources.tables, sources.tables_named = named, True
        yield sources


def _add_folder(sources: Sources, root: Path, own_name: str) -> None:
    """A banner goes by the name of its folder or zip, unless it shares that with other ads."""
    sources.folders.append(root)
    found = dict(archives.walk(root))
    banners = _banners(root, [name for name, inside in found.items() if inside])
    assets = {str(file) for files in banners.values() for file in files}
    for page, files in banners.items():
        folder = str(page.parent) if page.parent.name else own_name
        prefix = f"{page.parent}/" if page.parent.name else ""
        if len(files) == sum(inside and name.startswith(prefix) for name, inside in found.items()):
            whole = len(banners) == 1 and len(assets) == sum(found.values())
            sources.files[root / page.parent] = _as_text(own_name if whole else folder)
        else:
            sources.files[root / page] = _as_text(str(page))
    others = [name for name in found if name not in assets]
    kinds = {name: kind_of(root / name, named=False) for name in others if found[name]}
    _check_inner_zips([root / name for name in kinds if kinds[name] == "zip"], name=own_name)
    for file in others:
        path, name = root / file, _as_text(file)
        if not found[file]:
            sources.left_out.append(f"{name} is a link that leads out of the folder.")
        elif kinds[file] == "page":
            sources.left_out.append(
                f"{name} is a web page with no ad.size or clickTag. If it is a banner, name it."
            )
        elif kinds[file] in ("creative", "zip"):
            sources.files.setdefault(path.resolve(), name)
        elif kinds[file] == "table":
            sources.tables.append(path)
        else:
            sources.left_out.append(_unsupported(name))


def _banners(
    root: Path, names: list[str], named: PurePosixPath | None = None
) -> dict[PurePosixPath, list[PurePosixPath]]:
    def read(name: PurePosixPath) -> bytes:
        with suppress(OSError):  # reported when the file itself is imported
            return read_start(root / name)
        return b""

    return find_banners(map(PurePosixPath, names), read, named=named)


def _assets_of_pages(paths: Sequence[Path]) -> set[Path]:
    """Files that were named along with the page that they belong to, as by `banner/*`."""
    assets = set()
    for page in (path.resolve() for path in paths if is_page(path)):
        names = [name for name, inside in archives.walk(page.parent) if inside]
        named = PurePosixPath(page.name)
        files = _banners(page.parent, names, named).get(named, [])
        assets |= {page.parent / file for file in files if file != named}
        folders = {page.parent / part for file in files for part in file.parents[:-1]}
        shared = {
            page.parent / part
            for n in set(names) - set(map(str, files))
            for part in PurePosixPath(n).parents
        }
        assets |= folders - shared
    return assets


def _as_text(name: str) -> str:
    """macOS spells accents in file names apart from their letters; tables do not."""
    return unicodedata.normalize("NFC", name).encode(errors="replace").decode()


def _unsupported(name: str) -> str:
    return f"{name} is not a table, nor {SUPPORTED}."


def _unpack(path: Path, folder: Path) -> list[str]:
    """Unpack a zip, and return what was left out. No entry yields more than its stated size."""
    with archives.open_zip(path, name=path.name) as archive:
        faults = {
            entry.filename: archives.entry_fault(entry) or _unpack_entry(archive, entry, folder)
            for entry in archive.infolist()
            if not entry.is_dir()
        }
    return [f"{path.name}: {name} {fault}" for name, fault in faults.items() if fault]


def _check_inner_zips(paths: Sequence[Path], *, name: str) -> None:
    """Each is opened only as a banner, and a zip in it not at all. Together they count as one."""
    size = packed = 0
    for path in paths:
        with suppress(InputError), archives.open_zip(path, name=name) as archive:  # refused later
            size, packed = size + archives.unpacked_size(archive), packed + path.stat().st_size
    check_unpacked(size, packed, name=f"{name}, with the zips in it,")


def _unpack_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, folder: Path) -> str | None:
    target = folder / archives.entry_path(entry)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as packed, target.open("xb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    except archives.DAMAGE as error:
        target.unlink(missing_ok=True)
        return f"is damaged ({error})."
    except (NotImplementedError, OSError) as error:
        if is_disk_full(error):  # going on would import the part of a table that was written
            raise DiskFullError(target) from error
        return f"could not be unpacked ({error})."
    return None


def kind_of(path: Path, *, named: bool) -> Kind:
    """By its content. Its suffix counts only where the content says nothing.

    Text with no table's suffix can be a table only if the user `named` it.
    """
    head = b""
    with suppress(OSError), path.open("rb") as file:  # reported when the file itself is imported
        head = file.read(_HEAD_BYTES)
    suffix = path.suffix.lower()
    if signature := signature_of(head):
        return _kind_of_zip(path) if signature == "ZIP" else "creative"
    if head.startswith(_TABLE_SIGNATURES) or suffix in TABLE_SUFFIXES:
        return "table"
    if head.startswith(_OLD_OFFICE) and _OLD_WORKBOOK in read_start(path):
        return "table"
    if named and (suffix in (".txt", "") or _has_columns(head)):
        return "table"
    if suffix in PAGE_SUFFIXES:
        return "page"
    if suffix == ".zip":
        return "zip"
    return "creative" if suffix in KNOWN_SUFFIXES else "other"


def _kind_of_zip(path: Path) -> Kind:
    """Workbooks are zips, and so are documents and slides, whose pictures are not ads."""
    try:
        with archives.open_zip(path, name=path.name) as archive:
            names, stated = set(archive.namelist()), b""
            if "mimetype" in names and not archives.entry_fault(archive.getinfo("mimetype")):
                with archive.open("mimetype") as file:
                    stated = file.read(100)
    except InputError:  # whichever reader it goes to says why
        return "table" if path.suffix.lower() in TABLE_SUFFIXES else "zip"
    if b"opendocument.spreadsheet" in stated or any(n.startswith("xl/workbook.") for n in names):
        return "table"
    return "other" if stated or "[Content_Types].xml" in names else "zip"


def _has_columns(head: bytes) -> bool:
    """Whether it is text, at least half of whose lines split into the same number of cells."""
    is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = head.decode("utf-16" if is_wide else "utf-8-sig", "replace").strip()
    if "\0" in text or text.startswith(("<", "{", "%PDF")):
        return False
    lines = [line for line in text.splitlines() if line]
    for separator in ",\t;|":
        widths = [len(cells) for cells in csv.reader(lines, delimiter=separator)]
        counts = Counter(width for width in widths if width > 1)
        if max(counts.values(), default=0) >= max(2, len(widths) / 2):
            return True
    return False
