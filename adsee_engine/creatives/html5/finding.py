"""Tell which of the files in a folder or zip are HTML5 banners, and which files belong to each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from adsee_engine.creatives.creative import KNOWN_SUFFIXES, PAGE_SUFFIXES, signature_of

Name = PurePosixPath
Read = Callable[[Name], bytes]

MANIFEST = "manifest.json"
BACKUP = re.compile(r"back.?up|fall.?back|static|poster", re.I)
SIZE = re.compile(r"(?<!\d)(\d{2,4}) ?[x×] ?(\d{2,4})(?!\d)", re.I)
AD_MARKS = re.compile(
    r"ad\.size|clicktag|enabler\.js|exitapi|mraid\.js|adform\.dhtml|gwd-|adobeedge", re.I
)
SIZED_TITLE = re.compile(rf"<title>[^<]{{0,200}}{SIZE.pattern}|<canvas", re.I)
LINKS = re.compile(r"<iframe|<a [^<>]{0,200}href=.?(?!https?:|javascript:)[\w.]", re.I)
TEXT_SUFFIXES = (".css", ".js", ".json", ".svg")
APART = re.compile(r"[\s\"'`()/\\=<>,?#;:&]+")
# Beside a page, these show that its folder holds more than one banner's own files.
NEVER_ASSETS = (".csv", ".tsv", ".gz", ".xlsx", ".xls", ".ods", ".parquet", ".swf")
LEFTOVERS = 2


def find_banners(
    names: Iterable[Name], read: Read, *, named: Name | None = None
) -> dict[Name, list[Name]]:
    """Each banner's files, by its page. A page that the user `named` is taken for one."""
    below, pages = defaultdict(list), []
    for name in sorted(names):
        pages += [name] if name.suffix.lower() in PAGE_SUFFIXES else []
        for folder in name.parents:
            below[folder].append(name)
    texts = {page: _text(data) for page in pages if not signature_of(data := read(page))}
    pages = list(texts)
    marked = {page for page in pages if AD_MARKS.search(texts[page])}
    likely = marked | {
        page
        for page in pages
        if page == named or _has_size(page, texts[page], read, below[page.parent])
    }
    banners: dict[Name, list[Name]] = {}
    claimed: set[Name] = set()
    for page in sorted(likely, key=lambda page: (-len(page.parts), page)):
        around = below[page.parent]
        others = [name for name in around if name in likely and name != page]
        if page not in marked and page != named and others and LINKS.search(texts[page]):
            continue  # it only presents the banners around it
        rivals = [name for name in others if name in marked or page not in marked]
        free = [name for name in around if name not in claimed] if rivals else around
        files = _used(page, free, read)
        if not rivals and _has_folder_to_itself(page, around, files, read):
            files = around
            banners = {other: its for other, its in banners.items() if other not in others}
            claimed.update(files)
        banners[page] = files
    return dict(sorted(banners.items()))


def main_page(names: Iterable[Name]) -> Name | None:
    """The likeliest page of a banner, where nothing marks one."""
    pages = [name for name in names if name.suffix.lower() in PAGE_SUFFIXES]
    return min(pages, key=lambda p: (len(p.parts), p.stem.lower() != "index", p), default=None)


def stage_size(css: str) -> tuple[int, int] | None:
    """The largest box of fixed size that others are placed in."""
    sizes = []
    for block in re.split(r"[{}\"]", css):
        found = dict(re.findall(r"(?<![\w-])(width|height) ?: ?(\d{1,5})px", block))
        if len(found) == 2 and re.search(r"overflow|position", block):
            sizes.append((int(found["width"]), int(found["height"])))
    return max(sizes, key=lambda size: size[0] * size[1], default=None)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _has_size(page: Name, text: str, read: Read, around: list[Name]) -> bool:
    if SIZE.search(f"{page.parent.name}/{page.name}") or SIZED_TITLE.search(text):
        return True
    own = (name for name in around if name.suffix.lower() in (".css", ".js") and name.name in text)
    code = "\n".join([text, *(_text(read(name)) for name in own)])
    return bool(AD_MARKS.search(code)) or _is_stage(code)


def _is_stage(code: str) -> bool:
    """A gallery's thumbnails have fixed sizes too, but it lays nothing over them."""
    return bool(stage_size(code)) and bool(re.search(r"position ?: ?absolute|@keyframes", code))


def _used(page: Name, around: list[Name], read: Read) -> list[Name]:
    """The page and what it names, directly or through its styles and scripts."""
    used, words, waiting = {page}, set(), [page]
    while waiting:
        for name in waiting:
            words.update(APART.split(unquote(_text(read(name))).casefold()))
        found = [name for name in around if name not in used and _is_named(name, page, words)]
        used.update(found)
        waiting = [name for name in found if name.suffix.lower() in TEXT_SUFFIXES]
    return sorted(used)


def _is_named(name: Name, page: Name, words: set[str]) -> bool:
    if name.suffix.lower() in (*PAGE_SUFFIXES, *NEVER_ASSETS):
        return False
    last = APART.split(name.name.casefold())[-1]
    numbered = name.stem.casefold().rstrip("0123456789")  # as in "frame" + n + ".png"
    built = bool(numbered) and {numbered, name.suffix.lower()} <= words
    return last in words or built or name == page.with_name(MANIFEST)


def _has_folder_to_itself(page: Name, around: list[Name], used: list[Name], read: Read) -> bool:
    """Leftovers among its assets do not count against it; a batch of ads beside it does."""
    beside = {name for name in around if name.parent == page.parent}
    if any(name.suffix.lower() in NEVER_ASSETS for name in beside):
        return False
    folders = {name.parent for name in used}
    kinds = KNOWN_SUFFIXES.difference(PAGE_SUFFIXES)
    media = {name for name in around if name.suffix.lower() in kinds or signature_of(read(name))}
    strays = [
        name
        for name in media.difference(used)
        if (name in beside or name.parent not in folders) and not BACKUP.search(name.stem)
    ]
    return len(strays) <= max(LEFTOVERS, len(media.intersection(used)))
