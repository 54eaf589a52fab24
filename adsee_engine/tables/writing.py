"""Tables for people to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading '."""
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons cannot start a cell inside a title.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    cells = ([inert(c) if isinstance(c, str) else c for c in row] for row in (header, *rows))
    writer.writerows(cells)
    return text.getvalue().encode("utf-8-sig")


def inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
