"""The queries by which DuckDB reads a long file. It is told the layout, and guesses nothing."""

import glob
from collections.abc import Sequence

from adsee_engine.tables.dates import EARLIEST_YEAR, TIME_OF_DAY, UNIX_TIME
from adsee_engine.tables.layout import Layout
from adsee_engine.tables.sources import is_gzip

BUFFER_BYTES = 4_200_000  # quicker than the usual 32 MB, and twice the longest line allowed


def tally_sql(
    layout: Layout, labels: Sequence[str], times: Sequence[str], amounts: Sequence[str], limit: int
) -> str:
    """With no bound parameters: those make DuckDB import pandas, which takes a second."""
    labels, times, amounts = (_fields(layout, columns) for columns in (labels, times, amounts))
    parsed = [
        *(f"try_cast({time} AS DATE) AS {time}_day" for time in times),
        *(f"try_cast({amount} AS DOUBLE) AS {amount}_number" for amount in amounts),
    ]
    days = {time: _is_known_sql(time) for time in times}
    grouped = [
        *labels,
        *(f"if({known}, {time}_day, NULL) AS {time}_known" for time, known in days.items()),
        *(f"if({known}, NULL, {_day_sql(time)}) AS {time}_text" for time, known in days.items()),
        *(
            f"if(isfinite({a}_number), NULL, coalesce({a}::VARCHAR, '')) AS {a}_text"
            for a in amounts
        ),
        *(f"sum({amount}_number) AS {amount}_sum" for amount in amounts),
    ]
    selected = [
        *labels,
        *(f"coalesce({time}_known::VARCHAR, {time}_text)" for time in times),
        *(f"{amount}_{part}" for part in ("text", "sum") for amount in amounts),
    ]
    return f"""
        SELECT {", ".join(selected)}, repeats FROM (
            SELECT {", ".join(grouped)}, count(*) AS repeats
            FROM (SELECT {", ".join(["*", *parsed])} FROM {_scan_sql(layout)}) GROUP BY ALL
        ) LIMIT {limit}"""


def rows_sql(layout: Layout, labels: Sequence[str], times: Sequence[str]) -> str:
    """Every row's labels, and its times cut down to the day."""
    labels, times = _fields(layout, labels), _fields(layout, times)
    parsed = [f"try_cast({time} AS DATE) AS {time}_day" for time in times]
    days = [f"if({_is_known_sql(time)}, {time}_day::VARCHAR, {_day_sql(time)})" for time in times]
    return f"""
        SELECT {", ".join([*labels, *days])}
        FROM (SELECT {", ".join(["*", *parsed])} FROM {_scan_sql(layout)})"""


def sample_sql(layout: Layout, labels: Sequence[str], time: str | None, size: int) -> str:
    """For each day, the smallest hashes of its rows."""
    fields = _fields(layout, [*labels, *filter(None, [time])])
    day = _day_sql(fields[-1]) if time else "''"
    texts = ", ".join(f"{field}::VARCHAR" for field in fields)
    return f"SELECT {day}, min(hash({texts}), {size}) FROM {_scan_sql(layout)} GROUP BY 1"


def _fields(layout: Layout, columns: Sequence[str]) -> list[str]:
    return [f"c{layout.columns.index(column)}" for column in columns]


def _is_known_sql(time: str) -> str:
    """01-02-03 would be cast to the year 1."""
    return f"{time}_day >= DATE '{EARLIEST_YEAR}-01-01'"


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
        f"buffer_size = {BUFFER_BYTES}, "
        f"compression = '{'gzip' if is_gzip(layout.path) else 'none'}')"
    )


def _day_sql(field: str) -> str:
    """The twin of `without_time`, for the forms that a cast to DATE leaves."""
    text = f"trim({field}::VARCHAR)"
    return f"""CASE
        WHEN {text} LIKE '____-__-__%' THEN left({text}, 10)
        WHEN regexp_full_match({text}, '{UNIX_TIME.pattern}')
            THEN make_timestamp(left({text}, 10)::BIGINT * 1000000)::DATE::VARCHAR
        ELSE regexp_replace({text}, '{TIME_OF_DAY.pattern}', '') END"""
