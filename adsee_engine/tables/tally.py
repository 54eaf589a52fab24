"""Logs too long to hold: count each distinct row of a few columns, in bounded memory.

The result is a `Table` like any other, whose rows have `repeats`. DuckDB does the counting where
the file is regular. The plain way gives the same table, and names the line that is not.
"""

import glob
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from adsee_engine.errors import InputError
from adsee_engine.tables.dates import without_time
from adsee_engine.tables.layout import Layout
from adsee_engine.tables.numbers import FORMS
from adsee_engine.tables.sources import HEAD_LINES, cell_text, is_gzip, open_sources
from adsee_engine.tables.table import Row, StoredNumber, Table
from adsee_engine.tables.totals import without_totals

MOST_DISTINCT_ROWS = 2_000_000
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
    if len(rows) > MOST_DISTINCT_ROWS:
        raise InputError(
            f"{path.name} has more than {MOST_DISTINCT_ROWS:,} combinations of "
            f"{', '.join(wanted.labels)} and day. Check that these are the right columns."
        )
    # Lines that repeat the header, and empty ones, come back from DuckDB as rows.
    rows = [row for row in rows if any(row.cells) and row.cells[0] != wanted.columns[0]]
    return without_totals(replace(layout.table(rows), columns=wanted.columns))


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
        if len(repeats) > MOST_DISTINCT_ROWS:
            break
    found = ((*key, *sums.get(key, ()), count) for key, count in repeats.items())
    return list(_rows(found, wanted))


def _is_plain_number(cell: str) -> bool:
    """One event's cost is never written 1.234 for over a thousand."""
    return "," not in cell and bool(FORMS["point"].fullmatch(cell))


def _tally_with_duckdb(layout: Layout, wanted: Wanted) -> list[Row] | None:
    """None where DuckDB cannot read the file, or might read it differently."""
    import duckdb

    def field(column: str) -> str:
        return f"c{layout.columns.index(column)}"

    is_text = layout.source.separator is not None
    if is_text and not _suits_duckdb(layout):
        return None
    numbers = [f"try_cast({field(column)} AS DOUBLE)" for column in wanted.amounts]
    selected = [
        *map(field, wanted.labels),
        *(_day_sql(field(column), is_text) for column in wanted.times),
        *(
            f"if(isfinite({number}), NULL, coalesce({field(column)}::VARCHAR, ''))"
            for column, number in zip(wanted.amounts, numbers, strict=True)
        ),
        *(f"sum({number})" for number in numbers),
    ]
    # Bound parameters would make DuckDB import pandas, which takes a second.
    query = (
        f"SELECT {', '.join(selected)}, count(*) FROM {_scan_sql(layout)} "
        f"GROUP BY ALL LIMIT {MOST_DISTINCT_ROWS + 1}"
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(config=DUCKDB_SETTINGS | {"temp_directory": scratch}) as connection,
    ):
        try:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            return list(_rows(connection.execute(query).fetchall(), wanted))
        except duckdb.Error:
            return None


def _suits_duckdb(layout: Layout) -> bool:
    if (layout.source.encoding or "").lower() not in ("utf-8", "utf-8-sig"):
        return False
    with open_sources(layout.path) as (source, *_):
        above = list(islice(source.lines, HEAD_LINES))
    # DuckDB is told how many lines to skip, so none of them may span two.
    return all(row.line == at for at, row in enumerate(above, 1) if row.line <= layout.header.line)


def _scan_sql(layout: Layout) -> str:
    def literal(text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    file = literal(glob.escape(str(layout.path.resolve())))
    names = [f"c{index}" for index in range(len(layout.columns))]
    if layout.source.separator is None:
        return f"read_parquet({file}, hive_partitioning = false) AS log({', '.join(names)})"
    types = ", ".join(f"{name}: 'VARCHAR'" for name in names)
    return (
        f"read_csv({file}, auto_detect = false, hive_partitioning = false, strict_mode = true, "
        f"columns = {{{types}}}, header = true, skip = {layout.header.line - 1}, "
        f"delim = {literal(layout.source.separator)}, quote = '\"', escape = '\"', "
        f"compression = '{'gzip' if is_gzip(layout.path) else 'none'}')"
    )


def _day_sql(field: str, is_text: bool) -> str:
    """The twin of `without_time`. The commonest forms come first, since each test costs time."""
    text = field if is_text else f"{field}::VARCHAR"
    return f"""CASE
        WHEN strlen({text}) = 10 AND contains({text}, '-') THEN {text}
        WHEN {text} LIKE '____-__-__%' AND (strlen({text}) = 19 OR {text} LIKE '%Z'
            OR {text} LIKE '%+00' OR {text} LIKE '%+00:00') THEN left({text}, 10)
        WHEN {text} LIKE '____-__-__%' AND try_cast({text} AS TIMESTAMPTZ) IS NOT NULL
            THEN make_timestamp(epoch_us(try_cast({text} AS TIMESTAMPTZ)))::DATE::VARCHAR
        WHEN regexp_full_match({text}, '\\d{{10}}(\\d{{3}}){{0,3}}(\\.\\d+)?')
            THEN make_timestamp(left({text}, 10)::BIGINT * 1000000)::DATE::VARCHAR
        ELSE regexp_replace({text}, ',? \\d\\d?:\\d\\d.*', '') END"""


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
