"""Turn each file format into lines of text cells, with no opinion on their layout."""

import csv
import gzip
import io
import subprocess
import sys
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import chardet
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from adsee_engine import limits
from adsee_engine.errors import InputError
from adsee_engine.tables.roles import count_known_names
from adsee_engine.tables.table import Row, StoredNumber

SEPARATORS = (",", "\t", ";", "|")
HEAD_LINES = 60
HEAD_BYTES = 2_000_000
PLACEHOLDERS = frozenset({"--", "-", "–", "—"})
LARGEST_EXACT_NUMBER = 1e15  # spreadsheets keep 15 digits
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, and the older .xls
_TRIAL = Path(__file__).with_name("workbook_trial.py")


@dataclass(frozen=True)
class Source:
    """One text file, Parquet file or worksheet. Its lines can be walked once."""

    lines: Iterator[Row]
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    hidden: bool = False
    time_zone: str = "UTC"  # of a Parquet file's stored times


@contextmanager
def open_sources(path: Path, *, verbatim: bool = False) -> Iterator[list[Source]]:
    """The format comes from the file's first bytes, since exports are often misnamed.

    With `verbatim`, a text file's or a worksheet's texts keep every space and character.
    """
    try:
        if packed := is_gzip(path):
            _check_gzip(path, path.stat().st_size, path.stat().st_mtime_ns)
        with gzip.open(path) if packed else path.open("rb") as opened:
            stream = cast(IO[bytes], opened)
            head = stream.read(HEAD_BYTES)
            stream.seek(0)
            if not head:
                raise InputError(f"{path.name} is empty. Export it again.")
            if head.startswith(b"PAR1"):
                yield [_parquet_source(path, stream)]
            elif head.startswith(SIGNATURES):
                yield _sheet_sources(stream.read(), path.name, verbatim)
            else:
                yield [_text_source(path, stream, head, verbatim)]
    except (OSError, EOFError, zlib.error, UnicodeError, CalamineError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path.name} cannot be read ({reason}). "
            "It should be a whole CSV, TSV, gzip, Excel or Parquet file."
        ) from error


def is_gzip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


@lru_cache(maxsize=64)  # a log is opened several times
def _check_gzip(path: Path, size: int, _modified: int) -> None:
    """Only by its ratio: a long log is streamed, and may unpack to more than a zip may."""
    with gzip.open(path) as stream:
        while stream.read(HEAD_BYTES):
            limits.check_packing_ratio(stream.tell(), size, name=path.name)


@lru_cache(maxsize=100_000)  # cells repeat, and then share one string
def clean(text: str) -> str:
    text = text.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b")
    return "" if text in PLACEHOLDERS else text


def cell_text(value: object) -> str:
    """A typed cell as text, with whole numbers written out in full."""
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        if abs(value) >= LARGEST_EXACT_NUMBER:
            return f"{value:.15e}"
        return StoredNumber(int(value) if value.is_integer() else value)
    if isinstance(value, Decimal):
        return StoredNumber(value)
    return value.value if isinstance(value, CellError) else clean(str(value))


def _text_source(path: Path, stream: IO[bytes], head: bytes, verbatim: bool) -> Source:
    encoding = chardet.detect(head, max_bytes=HEAD_BYTES)["encoding"]
    if encoding is None:
        raise InputError(
            f"{path.name} holds binary data or control characters, not a table. "
            "Save it as CSV, Excel or Parquet."
        )
    encoding = "utf-8" if encoding == "ascii" else encoding  # only the head was seen
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    first_lines = list(islice(text, HEAD_LINES))
    text.seek(0)
    separator = max(SEPARATORS, key=lambda candidate: _fit(first_lines, candidate))
    lines = _text_lines(path, text, separator, verbatim)
    return Source(lines, separator=separator, encoding=encoding)


def _fit(lines: list[str], separator: str) -> tuple[int, int, int]:
    """How well a separator explains the lines: known column names, then even rows, then width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):  # reported with its line when the file is read
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    rows = [row for row in rows if len(row) > 1]
    if not rows:
        return 0, 0, 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return max(map(count_known_names, rows)), count, width


def _text_lines(path: Path, text: Iterable[str], separator: str, verbatim: bool) -> Iterator[Row]:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=not verbatim, strict=True)
    line = 1
    try:
        for cells in reader:
            is_kept = verbatim and any(map(str.strip, cells))
            yield Row(line, tuple(cells if is_kept else map(clean, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path.name}, line {line}: a quotation mark is out of place or never closed "
            f"({error}). Mend that line, or export the file again."
        ) from error


def _parquet_source(path: Path, stream: IO[bytes]) -> Source:
    import pyarrow  # slow to import, and needed for Parquet alone
    import pyarrow.parquet

    @contextmanager
    def explained() -> Iterator[None]:
        try:
            yield
        except (pyarrow.ArrowException, ValueError) as error:
            raise InputError(f"{path.name} is not a whole Parquet file ({error}).") from error

    def lines() -> Iterator[Row]:
        yield Row(1, tuple(map(clean, file.schema_arrow.names)))
        line = 1
        with explained():
            for batch in file.iter_batches(batch_size=4096):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    line += 1
                    yield Row(line, tuple(map(cell_text, values)))

    with explained():
        file = pyarrow.parquet.ParquetFile(stream)
        zones = (getattr(kind, "tz", None) for kind in file.schema_arrow.types)
    return Source(lines(), time_zone=next(filter(None, zones), "UTC"))


def _sheet_sources(data: bytes, name: str, verbatim: bool) -> list[Source]:
    _check_size(data, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    text = _verbatim_text if verbatim else cell_text
    return [
        Source(_rows(book, s.name, text), s.name, hidden=s.visible != SheetVisibleEnum.Visible)
        for s in book.sheets_metadata
    ]


def _verbatim_text(value: object) -> str:
    return value if type(value) is str else cell_text(value)


def _check_size(data: bytes, name: str) -> None:
    size = len(data)
    damage = (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError)
    with suppress(*damage), zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
    limits.check_unpacked(size, len(data), name=name)
    most_bytes = limits.WORKBOOK_BYTES + limits.WORKBOOK_BYTES_A_BYTE * size
    trial = [sys.executable, "-P", str(_TRIAL), str(most_bytes), str(limits.MAX_TABLE_CELLS)]
    if subprocess.run(trial, input=data, capture_output=True).returncode:
        raise InputError(
            f"{name} is damaged, or spans too many cells to open. One stray cell far from the "
            "table is enough, and Ctrl+End finds it. Delete that, or save the sheet as CSV."
        )


def _rows(workbook: CalamineWorkbook, name: str, text: Callable[[object], str]) -> Iterator[Row]:
    """From the first cell in use."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        grid = _with_merged_labels(sheet)
    except MergedCellsNotSupported:  # in OpenDocument
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        grid = sheet.to_python(preserve_errors=True)
    for line, cells in enumerate(grid, start=1 + (sheet.start or (0, 0))[0]):
        yield Row(line, () if cells.count("") == len(cells) else tuple(map(text, cells)))


def _with_merged_labels(sheet: CalamineSheet) -> list[Any]:
    """A label merged downwards applies to each row; a merged number must count only once."""
    grid: list[Any] = sheet.to_python(preserve_errors=True)
    above, beside = sheet.start or (0, 0)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        row, column = top - above, left - beside
        in_use = 0 <= row < len(grid) and 0 <= column < len(grid[row])
        if in_use and not isinstance(grid[row][column], int | float):
            for cells in grid[row + 1 : bottom - above + 1]:
                cells[column] = grid[row][column]
    return grid
