"""Find the tables and creatives among the paths that a user gave."""

import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from adsee_engine.creatives import archives
from adsee_engine.creatives.creative import SUPPORTED
from adsee_engine.creatives.decoding import is_page
from adsee_engine.creatives.html5.bundle import read_start
from adsee_engine.creatives.html5.finding import find_banners
from adsee_engine.errors import InputError
from adsee_engine.workflows.importing.file_kinds import kind_of
from adsee_engine.workflows.importing.unpacking import check_inner_zips, unpack


@dataclass
class Sources:
    tables: list[Path] = field(default_factory=list)
    tables_named: bool = False  # by the user, rather than found in a folder
    files: dict[Path, str] = field(default_factory=dict)  # each creative's name in its folder
    folders: list[Path] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def locate(self, table: Path, cell: str) -> Path | None:
        """The file or banner's folder that a cell names. It may not lie outside the import."""
        folder, name = table.resolve().parent, cell.replace("\\", "/")
        outside = InputError(
            f'"{cell}" is outside the folders being imported. '
            "Import its folder together with the table."
        )
        if name.startswith("//"):  # Windows would contact that host just to resolve the path
            raise outside
        try:
            path = (folder / name).resolve()
            roots = (folder, *self.folders)
            if path not in self.files and not any(map(path.is_relative_to, roots)):
                raise outside
            if not path.is_file() and not path.is_dir():
                return None
        except (OSError, ValueError, RuntimeError):  # no file could have such a name
            return None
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
                sources.left_out += unpack(path, folder)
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
    check_inner_zips([root / name for name in kinds if kinds[name] == "zip"], name=own_name)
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
