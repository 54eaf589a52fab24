"""The cells of Excel and OpenDocument workbooks."""

import io
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from adsee_engine import limits
from adsee_engine.errors import InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, and the older .xls
_TRIAL = Path(__file__).with_name("workbook_trial.py")


class Sheet(NamedTuple):
    name: str
    hidden: bool
    rows: Iterator[tuple[int, list[Any]]]  # each with its line, from the first cell in use


def read_sheets(data: bytes, *, name: str) -> list[Sheet]:
    _check_size(data, name)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return [
        Sheet(each.name, each.visible != SheetVisibleEnum.Visible, _rows(workbook, each.name))
        for each in workbook.sheets_metadata
    ]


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


def _rows(workbook: CalamineWorkbook, name: str) -> Iterator[tuple[int, list[Any]]]:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        grid = _with_merged_labels(sheet)
    except MergedCellsNotSupported:  # in OpenDocument
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        grid = sheet.to_python(preserve_errors=True)
    for line, cells in enumerate(grid, start=1 + (sheet.start or (0, 0))[0]):
        yield line, [] if cells.count("") == len(cells) else cells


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
