"""Runs of days: a cell such as 2027-03 or 2027-W10, and the range in a report's title."""

import calendar
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables.dates import (
    ANY_DATE,
    DATE_ORDERS,
    DAY_NUMBER,
    DAY_ZERO,
    EARLIEST_YEAR,
    LATEST_YEAR,
    RANGE,
    WORD,
    day_number,
    month_number,
    parse_days,
    settled_order,
)
from adsee_engine.tables.roles import candidate_columns
from adsee_engine.tables.table import ChoiceNeededError, Row, Table

YEAR = r"(?P<year>\d{4})"
MONTHS = tuple(
    map(
        re.compile,
        (
            rf"{YEAR}[-/.年년M] ?(?P<month>\d\d?)[月월]?",
            rf"(?P<month>\d\d?)[-/.]{YEAR}",
            rf"(?P<month>{WORD})\.?[ /,-]+(?:de )?{YEAR}",
            r"(?P<year>20\d\d)(?P<month>\d\d)",
            rf"(?P<month>{WORD})-(?P<year>[23]\d)",  # as a spreadsheet saves 2027-03
        ),
    )
)
QUARTERS = (re.compile(rf"[QT](?P<part>[1-4])\W*{YEAR}"), re.compile(rf"{YEAR}\W*Q(?P<part>[1-4])"))
ISO_WEEK = re.compile(rf"{YEAR}\W*W(?P<week>\d\d?)")
WEEK_NUMBER = re.compile(r"^(20\d\d)[-/.|]?(\d\d?)$")
MONTH_AND_NUMBER = re.compile(rf"({WORD})-(\d\d?)")
SERIALS = range(42_000, 49_000)  # a spreadsheet's numbers for the days of 2015 to 2033
STARTS = re.compile(r"start|from|in[ií]cio|beginn|début|desde|\bvon\b|開始", re.IGNORECASE)
ENDS = re.compile(r"\bend|\bto\b|\bfi[nm]|término|hasta|\bbis\b|終了", re.IGNORECASE)
DATE_LIKE = re.compile(r"\d[-/.年년]\s?\d|\d{4}|[^\W\d]{3}\W+\d|\d\W+[^\W\d]{3}")
LONGEST_DATE = 60
SAMPLE_CELLS = 100


class Period(NamedTuple):
    first_day: date
    last_day: date

    def __str__(self) -> str:
        return " to ".join(map(day_name, dict.fromkeys(self)))

    @classmethod
    def starting(cls, day: date, unit: str) -> "Period":
        """The day, week, month or quarter that starts on this day."""
        if unit in ("day", "week"):
            return cls(day, day + timedelta(days=6 * (unit == "week")))
        month = day.month if unit == "month" else (day.month + 2) // 3 * 3
        return cls(day, date(day.year, month, calendar.monthrange(day.year, month)[1]))


def day_name(day: date) -> str:
    return str(day) if (number := day_number(day)) is None else f"day {number}"


def period_reader(
    table: Table, column: str, *, date_order: str | None = None, numbered: bool = False
) -> Callable[[Row], Period | None]:
    """The days that each row's cell names; None for an empty cell.

    With `numbered`, a column of day numbers (1, 2, 3) counts from DAY_ZERO.
    """
    index = table.columns.index(column)
    cells = table.distinct(column) - {""}
    if numbered and all(map(DAY_NUMBER.fullmatch, cells)):
        days = {cell: DAY_ZERO + timedelta(float(cell.split()[-1])) for cell in cells}
        periods = {cell: Period(day, day) for cell, day in days.items()}
    else:
        order = date_order or _column_order(table, column, cells)
        spelt = _as_yearless_days(cells) or {cell: _as_spelt_out(cell, column) for cell in cells}
        found = parse_periods(spelt.values(), order)
        periods = {cell: found[full] for cell, full in spelt.items() if full in found}

    def read(row: Row) -> Period | None:
        cell = row.cells[index]
        if cell and cell not in periods:
            raise table.cell_error(row, column, "is not a date. Write it like 2027-03-04.")
        return periods.get(cell)

    return read


def parse_periods(cells: Collection[str], order: str) -> dict[str, Period]:
    """The period of each cell that has one."""
    periods = {}
    for cell in cells:
        with suppress(ValueError):
            if period := _longer_period(cell, order):
                periods[cell] = period
    days = parse_days([cell for cell in cells if cell not in periods], order)
    return periods | {cell: Period(day, day) for cell, day in days.items()}


def holds_dates(table: Table, column: str) -> bool:
    """By the values alone, whatever the column is called."""
    filled = filter(None, table.cells(column))
    sample = [_as_spelt_out(cell, column) for cell in islice(filled, SAMPLE_CELLS)]
    cells = set(sample)
    if all(cell.isdecimal() and len(cell) == 5 and int(cell) in SERIALS for cell in cells):
        days = sorted(map(int, cells))  # counts would not lie so close, or come again
        return len(days) > 1 and (len(days) < len(sample) or days[-1] - days[0] < len(days))
    # A month such as 202703, or a price, cannot be told from other numbers.
    likely = [
        cell
        for cell in cells
        if len(cell) <= LONGEST_DATE
        and DATE_LIKE.search(cell)
        and not re.fullmatch(r"\d{1,7}([.,]\d+)?|\d{16,}", cell)
    ]
    if not likely or 2 * len(likely) <= len(cells):
        return False
    return any(2 * len(parse_periods(likely, order)) > len(cells) for order in DATE_ORDERS)


def title_window(table: Table, *, date_order: str | None = None) -> Period | None:
    """The first and last day of a report, where its title lines give them."""
    if found := RANGE.search(table.title):
        ends = list(found.groups())
    else:
        lines = [(line, re.search(ANY_DATE, line)) for line in table.title.splitlines()]
        ends = [
            next((day[0] for line, day in lines if day and words.search(line)), "")
            for words in (STARTS, ENDS)
        ]
    days = parse_days(ends, date_order or settled_order(ends, f"{table.name}, title"))
    first, last = map(days.get, ends)
    return Period(first, last) if first and last and first <= last else None


def _as_spelt_out(cell: str, column: str) -> str:
    """Under Week, 2027-10 is the tenth week and not October."""
    return WEEK_NUMBER.sub(r"\1-W\2", cell) if meaning_of(column) == "week" else cell


def _as_yearless_days(cells: set[str]) -> dict[str, str]:
    """Mar-25 is a day and not a month, if the number changes more often than the name."""
    found = [match for cell in cells if (match := MONTH_AND_NUMBER.fullmatch(cell))]
    names, numbers = ({match[part] for match in found} for part in (1, 2))
    if len(found) < len(cells) or len(numbers) <= len(names):
        return {}
    return {match[0]: f"{match[1]} {match[2]}" for match in found}


def _longer_period(cell: str, order: str) -> Period | None:
    if found := RANGE.fullmatch(cell):
        first, last = map(parse_days(found.groups(), order).get, found.groups())
        return Period(first, last) if first and last and first <= last else None
    found = next(
        filter(None, (form.fullmatch(cell) for form in (*MONTHS, *QUARTERS, ISO_WEEK))), None
    )
    if found is None:
        return None
    parts = found.groupdict()
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2)
    if not EARLIEST_YEAR <= year <= LATEST_YEAR:
        return None
    if "week" in parts:
        return Period.starting(date.fromisocalendar(year, int(parts["week"]), 1), "week")
    if "part" in parts:
        return Period.starting(date(year, 3 * int(parts["part"]) - 2, 1), "quarter")
    month = int(parts["month"]) if parts["month"].isdecimal() else month_number(parts["month"])
    return Period.starting(date(year, month, 1), "month") if month else None


def _column_order(table: Table, column: str, cells: set[str]) -> str:
    """A period's other end, or the report's range, may show the order that a column leaves open."""
    ends = [*candidate_columns(table, "period_start"), *candidate_columns(table, "period_end")]
    written = cells.union(*map(table.distinct, ends))
    written |= {end for cell in cells if (found := RANGE.fullmatch(cell)) for end in found.groups()}
    try:
        return settled_order(written, f'{table.name}, column "{column}"')
    except ChoiceNeededError:
        with suppress(ChoiceNeededError):
            window = title_window(table)
            fitting = [order for order in DATE_ORDERS if window and _fits(cells, order, window)]
            if len(fitting) == 1:
                return fitting[0]
        raise


def _fits(cells: set[str], order: str, window: Period) -> bool:
    earliest = window.first_day - timedelta(days=6)  # a week is named by a day before the range
    starts = [period.first_day for period in parse_periods(cells, order).values()]
    return all(earliest <= start <= window.last_day for start in starts)
