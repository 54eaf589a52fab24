"""Read a file into tables."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_TABLE_CELLS
from adsee_engine.tables.layout import Layout
from adsee_engine.tables.roles import count_known_names
from adsee_engine.tables.sources import open_sources
from adsee_engine.tables.table import ChoiceNeededError, Table
from adsee_engine.tables.totals import without_totals


def read_tables(path: Path, *, skip_ragged: bool = False, limit: int | None = None) -> list[Table]:
    """Each sheet that holds rows, without its title lines, empty rows and totals.

    A row with more or fewer cells than the header is refused, or with `skip_ragged` is left out
    and noted. With `limit`, only that many rows of each sheet are read.
    """
    tables, skipped = [], []
    with open_sources(path) as sources:
        for source in sources:
            layout = Layout(path, source, skip_ragged=skip_ragged)
            most_rows = MAX_TABLE_CELLS // max(len(layout.columns), 1)
            rows = list(islice(layout.rows(), limit or most_rows + 1))
            if len(rows) > most_rows:
                raise InputError(
                    f"{path.name} has more than {MAX_TABLE_CELLS:,} cells. "
                    "Export fewer columns, or split it by date."
                )
            if rows and not source.hidden:
                tables.append(
                    without_totals(replace(layout.table(rows), cut_short=len(rows) == limit))
                )
            else:
                reason = "is hidden" if source.hidden else "has no rows of data"
                skipped.append(f'{path.name}: left out sheet "{source.sheet}", which {reason}.')
    if not tables:
        raise InputError(f"{path.name} has no rows of data below its header. Export it again.")
    return [replace(tables[0], notes=(*tables[0].notes, *skipped)), *tables[1:]]


def read_table(path: Path, *, sheet: str | None = None, skip_ragged: bool = False) -> Table:
    """The file's one table. Of several sheets, the one named, or the one with known columns."""
    tables = read_tables(path, skip_ragged=skip_ragged)
    if len(tables) == 1 and sheet is None:
        return tables[0]
    if sheet is None:
        most = max(count_known_names(table.columns) for table in tables)
        fitting = [table for table in tables if count_known_names(table.columns) >= min(most, 2)]
    else:
        fitting = [table for table in tables if table.sheet in (sheet, None)]
    if len(fitting) != 1:
        raise ChoiceNeededError(
            f"Which sheet of {path.name} is meant?",
            option="sheet",
            choices=[str(table.sheet) for table in fitting or tables],
        )
    others = [f"{table.name}: left out." for table in tables if table is not fitting[0]]
    return replace(fitting[0], notes=(*fitting[0].notes, *others))
