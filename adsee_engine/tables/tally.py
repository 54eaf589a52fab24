"""Logs too long to hold: count each distinct row of a few columns, in bounded memory.

The result is a `Table` like any other, whose rows have `repeats`. DuckDB does the counting where
the file is regular. The plain way gives the same table, and names the line that is not.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_EVENT_COMBINATIONS
from adsee_engine.tables.dates import without_time
from adsee_engine.tables.layout import Layout
from adsee_engine.tables.numbers import FORMS
from adsee_engine.tables.sources import cell_text, open_sources
from adsee_engine.tables.table import Row, StoredNumber, Table
from adsee_engine.tables.tally_sql import sample_sql, tally_sql
from adsee_engine.tables.totals import without_totals

DUCKDB_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "memory_limit": "600MB",
    "preserve_insertion_order": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


@dataclass(frozen=True)
class Wanted:
    """The columns to keep."""

    labels: Sequence[str]  # kept as they are
    times: Sequence[str] = ()  # cut down to the day
    amounts: Sequence[str] = ()  # averaged over the rows that are otherwise alike

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.labels, *self.times, *self.amounts)


def tally_rows(path: Path, wanted: Wanted, *, fast: bool = True) -> Table:
    """For a text or Parquet file."""
    with open_sources(path) as (source, *_):
        layout = Layout(path, source)
        rows = _tally_with_duckdb(layout, wanted) if fast else None
        if rows is None:
            rows = _tally_plainly(layout, wanted)
    if len(rows) > MAX_EVENT_COMBINATIONS:
        raise InputError(
            f"{path.name} has more than {MAX_EVENT_COMBINATIONS:,} combinations of "
            f"{', '.join(wanted.labels)} and day. Check that these are the right columns."
        )
    # Lines that repeat the header, and empty ones, come back from DuckDB as rows.
    rows = [row for row in rows if any(row.cells) and row.cells != wanted.columns]
    return without_totals(replace(layout.table(rows), columns=wanted.columns))


class Hashes(NamedTuple):
    method: str  # hashes compare only where this is the same
    by_day: dict[str, list[int]]


def smallest_hashes(
    path: Path, labels: Sequence[str], time: str | None, size: int
) -> Hashes | None:
    """A sample of each day's rows that no order of the rows changes. None for an irregular file."""
    import duckdb

    with open_sources(path) as (source, *_):
        layout = Layout(path, source)
    if not suits_duckdb(layout):
        return None
    try:
        with scratch_duckdb(layout) as connection:
            found = connection.execute(sample_sql(layout, labels, time, size)).fetchall()
    except duckdb.Error:
        return None
    method = f"{duckdb.__version__} {'text' if source.separator else 'Parquet'}"
    return Hashes(method, {str(day): hashes for day, hashes in found})


def _tally_plainly(layout: Layout, wanted: Wanted) -> list[Row]:
    labels, times, amounts = (
        [layout.columns.index(column) for column in columns]
        for columns in (wanted.labels, wanted.times, wanted.amounts)
    )
    repeats: Counter[tuple[str | None, ...]] = Counter()
    sums: dict[tuple[str | None, ...], list[float]] = defaultdict(lambda: [0.0] * len(amounts))
    for _, cells, _ in layout.rows():
        plain = [_is_plain_number(cells[index]) for index in amounts]
        key = (
            *(cells[index] for index in labels),
            *(without_time(cells[index]) for index in times),
            *(None if summed else cells[i] for i, summed in zip(amounts, plain, strict=True)),
        )
        repeats[key] += 1
        for position, index in enumerate(amounts):
            sums[key][position] += float(cells[index]) if plain[position] else 0.0
        if len(repeats) > MAX_EVENT_COMBINATIONS:
            break
    found = ((*key, *sums.get(key, ()), count) for key, count in repeats.items())
    return list(_rows(found, wanted))


def _is_plain_number(cell: str) -> bool:
    """One event's cost is never written 1.234 for over a thousand."""
    return "," not in cell and bool(FORMS["point"].fullmatch(cell))


def suits_duckdb(layout: Layout) -> bool:
    """DuckDB is told how many lines to skip, so none of those may hold a line break."""
    in_utf8 = (layout.source.encoding or "utf-8").lower() in ("utf-8", "utf-8-sig")
    return in_utf8 and layout.header.line == layout.rows_above + 1


@contextmanager
def scratch_duckdb(layout: Layout) -> Iterator[Any]:
    """In the file's own time zone, which DuckDB does not read from Parquet."""
    import duckdb

    zone = layout.source.time_zone.replace("'", "''")
    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(config=DUCKDB_SETTINGS | {"temp_directory": scratch}) as connection,
    ):
        connection.execute(f"SET TimeZone = '{zone}'; SET enable_progress_bar = false")
        yield connection


def _tally_with_duckdb(layout: Layout, wanted: Wanted) -> list[Row] | None:
    """None where DuckDB cannot read the file, or might read it differently."""
    import duckdb

    if not suits_duckdb(layout):
        return None
    query = tally_sql(
        layout, wanted.labels, wanted.times, wanted.amounts, MAX_EVENT_COMBINATIONS + 1
    )
    try:
        with scratch_duckdb(layout) as connection:
            return list(_rows(connection.execute(query).fetchall(), wanted))
    except duckdb.Error:
        return None


def _rows(found: Iterable[Sequence[object]], wanted: Wanted) -> Iterator[Row]:
    """From records of labels, days, the amounts that were not summed, the sums and a count."""
    fixed, amounts = len(wanted.labels) + len(wanted.times), len(wanted.amounts)
    for record in found:
        count = int(str(record[-1]))
        cells = [cell_text(value) for value in record[:fixed]]
        for text, total in zip(record[fixed:], record[fixed + amounts : -1], strict=False):
            cells.append(
                StoredNumber(float(str(total)) / count) if text is None else cell_text(text)
            )
        yield Row(0, tuple(cells), count)
