"""Tell what a file is by its content. Its suffix counts only where the content says nothing."""

import csv
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Literal

from adsee_engine.creatives import archives
from adsee_engine.creatives.creative import KNOWN_SUFFIXES, PAGE_SUFFIXES, signature_of
from adsee_engine.creatives.html5.bundle import read_start
from adsee_engine.errors import InputError

Kind = Literal["creative", "page", "zip", "table", "other"]

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".gz", ".xlsx", ".xls", ".ods", ".parquet"})
_TABLE_SIGNATURES = (b"PAR1", b"\x1f\x8b")  # Parquet and gzip
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Word, PowerPoint and Flash projects start so too
_OLD_WORKBOOK = "Workbook\0".encode("utf-16-le")  # the name of its main part
_HEAD_BYTES = 32_000


def kind_of(path: Path, *, named: bool) -> Kind:
    """Text with no table's suffix can be a table only if the user `named` it."""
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
