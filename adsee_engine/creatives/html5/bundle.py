"""An HTML5 banner's files, from a zip, a folder or its page."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from adsee_engine.creatives import archives
from adsee_engine.creatives.html5.finding import Name, Read, find_banners, main_page
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_BANNER_BYTES, MAX_BANNER_FILES, MAX_ZIP_FILES


@dataclass(frozen=True)
class BannerFiles:
    page: str
    files: dict[str, bytes]  # by their paths from the page's folder

    def packed(self) -> bytes:
        """As it is stored. A folder and any zip of it give the same bytes."""
        return archives.pack(self.files)


def from_zip(data: bytes, *, name: str) -> BannerFiles:
    with archives.open_zip(data, name=name) as archive:
        entries = {}
        for entry in archive.infolist():
            if fault := archives.entry_fault(entry):
                raise InputError(f"{name}: {entry.filename} {fault}")
            path = archives.entry_path(entry)
            if path.parts and not entry.is_dir() and all(map(archives.is_visible, path.parts)):
                entries[path] = entry
        sizes = {path: entry.file_size for path, entry in entries.items()}
        if main_page(sizes):
            _check_size(list(sizes.values()), name)

        def read(path: Name) -> bytes:
            with archive.open(entries[path]) as file:
                return file.read(sizes[path])  # without a size, a lying entry is inflated whole

        return _only_banner(sizes, read, None, name)


def from_path(path: Path, *, name: str) -> BannerFiles:
    """From a folder, or from a page and what lies beside it. Links that lead out are not read."""
    root = (path if path.is_dir() else path.parent).resolve()
    inside = (file for file, real in islice(archives.walk(root), MAX_ZIP_FILES) if real)
    sizes = {Name(file): (root / file).stat().st_size for file in inside}
    page = None if path.is_dir() else Name(path.name)
    if page and page not in sizes:
        raise InputError(f"{name} is missing, hidden, or a link that leads out of its folder.")
    return _only_banner(sizes, lambda file: read_start(root / file), page, name)


def read_start(path: Path) -> bytes:
    """All that could belong to a banner."""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_BANNER_BYTES))


def _only_banner(
    sizes: Mapping[Name, int], read: Read, page: Name | None, name: str
) -> BannerFiles:
    banners = find_banners(sizes, read, named=page)
    if page is None and len(banners) > 1:
        raise InputError(
            f"{name} holds {len(banners):,} banners. Name one, or import it by itself."
        )
    if (page := page or next(iter(banners), None) or main_page(sizes)) is None:
        raise InputError(
            f"{name} holds no HTML page, so it is not a banner. "
            "If it is a batch of ads, import it by itself."
        )
    files = banners.get(page) or find_banners(sizes, read, named=page)[page]
    _check_size([sizes[file] for file in files], name)
    return BannerFiles(
        page.name, {str(file.relative_to(page.parent)): read(file) for file in files}
    )


def _check_size(sizes: list[int], name: str) -> None:
    if sum(sizes) > MAX_BANNER_BYTES or len(sizes) > MAX_BANNER_FILES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BANNER_BYTES // 10**6} MB or "
            f"{MAX_BANNER_FILES:,} files for a banner."
        )
