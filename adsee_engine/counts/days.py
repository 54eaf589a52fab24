"""The first and last day of each row of a report, as ordinals."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from adsee_engine.counts.cells import Cells
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.options import ReadOptions
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import ChoiceNeededError, Period, Row, Table, period_reader, title_window
from adsee_engine.tables.totals import has_total_label

NO_DAY = 0
# As in Microsoft's "Report Aggregation: Monthly".
STATED_UNITS = {
    "day": r"daily|hourly|täglich|quotidien|di[aá]ri[ao]|日別|毎日",
    "week": r"weekly|wöchentlich|hebdomadaire|semanal|週別|毎週",
    "month": r"monthly|monatlich|mensuel|mensu?al|月別|毎月",
}
AGGREGATION = r"(?i)(?:ag+r[eé]ga|集計)[^:：\n]*[:：,]\W*"
CLOCK = re.compile(
    r"(?i)[ T](?P<hour>\d\d?)(?P<minute>:\d\d)[\d:.]*(?: ?(?P<half>[ap])m)?(?:\|(?P<after>\d+))?"
    r"|\|(?P<bare>\d+)"
)
TIME_WORD = re.compile(r"time|hora|zeit|heure|時", re.IGNORECASE)


class Days(NamedTuple):
    first: np.ndarray
    last: np.ndarray
    window: Period | None = None  # the range that the report states


def read_days(
    cells: Cells, roles: Mapping[str, str], options: ReadOptions, *, numbered: bool
) -> Days:
    """A row covers the days on which its unit, its own start and end, and the report all agree."""
    found = {
        role: _read_column(cells, roles[role], options, numbered=numbered and role == "date")
        for role in _period_roles(roles)
    }
    window = _window(cells.table, options, needed=not found)
    start, end = found.pop("period_start", None), found.pop("period_end", None)
    if end is not None and start is None and "date" in found and not meaning_of(roles["date"]):
        start = found.pop("date")
    own = None
    if start is not None and end is not None:
        own = _between(start, end, roles["period_end"], cells.labels([roles["period_end"]]))
    elif start is not None:
        found = found or {"period_start": start}
    if found:
        [(role, days)] = found.items()
        unit = _unit(role, roles[role], days, cells.table)
        if unit is None and window and (days.last == window.first_day.toordinal()).all():
            days = days._replace(last=np.full_like(days.last, window.last_day.toordinal()))
        days = _with_unit(days, unit or "day")
        days = days if own is None else _clipped(days, own.first, own.last)
    elif own is not None:
        days = own
    else:
        first, last = [day.toordinal() for day in window] if window else [NO_DAY, NO_DAY]
        size = len(cells.kept)
        days = Days(np.full(size, first, np.int32), np.full(size, last, np.int32))
    cells.refuse(days.last < days.first, " ends before it starts.")
    if window is None or _lies_outside(days, window):
        return days
    return _clipped(days, *(day.toordinal() for day in window))._replace(window=window)


def read_hours(cells: Cells, column: str) -> Labels | None:
    """Each row's hour, in a report that has several for a day."""
    times = cells.labels([column])
    clocks = [CLOCK.search(time) for time in times.names]
    days = {
        time[: clock.start()] if clock else time
        for time, clock in zip(times.names, clocks, strict=True)
    }
    if len(days) == len(times.names):
        return None
    return Labels.of([_hour(clock) if clock else "" for clock in clocks], times.codes)


def _hour(clock: re.Match[str]) -> str:
    """Microsoft writes the hour after a bar."""
    hour, half = (
        int(clock["after"] or clock["hour"] or clock["bare"]),
        (clock["half"] or "").lower(),
    )
    if half and not clock["after"]:
        hour = hour % 12 + 12 * (half == "p")
    return str(hour) + (clock["minute"] or "").replace(":00", "")


def _period_roles(roles: Mapping[str, str]) -> list[str]:
    """The finest unit, and the row's own ends. Beside a day, those are the report's or the ad's."""
    units = [role for role in ("date", "week", "month") if role in roles][:1]
    if units == ["date"] and meaning_of(roles["date"]) == "day":
        return units
    return units + [role for role in ("period_start", "period_end") if role in roles]


def _read_column(cells: Cells, column: str, options: ReadOptions, *, numbered: bool) -> Days:
    def reader(table: Table, name: str) -> Callable[[Row], Period | None]:
        read = period_reader(table, name, date_order=options.date_order, numbered=numbered)
        index = table.columns.index(name)
        return lambda row: None if has_total_label(row.cells[index]) else read(row)

    periods, codes = cells.read(column, reader, None)
    ends = [[day.toordinal() for day in period] if period else [NO_DAY] * 2 for period in periods]
    first, last = np.array(ends, np.int32).reshape(-1, 2).T
    firsts = first[codes]
    return Days(firsts, firsts if np.array_equal(first, last) else last[codes])


def _window(table: Table, options: ReadOptions, *, needed: bool) -> Period | None:
    if options.first_day and options.last_day:
        return Period(options.first_day, options.last_day)
    with suppress(*[ChoiceNeededError] * (not needed)):
        return title_window(table, date_order=options.date_order)
    return None


def _between(start: Days, end: Days, end_column: str, written: Labels) -> Days:
    """Snapchat ends a day at the next midnight, where Meta names the last day itself."""
    last = np.where((end.last == NO_DAY) | (start.first == NO_DAY), start.last, end.last)
    dated = start.first != NO_DAY
    chained = np.isin(last[dated], start.first[dated]).any()
    is_exclusive = (last > start.first)[dated].all() and (chained or TIME_WORD.search(end_column))
    is_exclusive = is_exclusive and not any("59" in end[10:] for end in written.names)
    return Days(start.first, last - (dated & bool(is_exclusive)))


def _unit(role: str, column: str, days: Days, table: Table) -> str | None:
    """What a cell stands for, where it gives only a first day."""
    meaning = meaning_of(column)
    if role in ("week", "month"):
        return "quarter" if meaning == "quarter" else role
    if meaning in ("week", "month", "quarter"):
        return meaning
    for unit, words in STATED_UNITS.items():
        if re.search(f"{AGGREGATION}(?:{words})", table.title):
            return unit
    starts = np.unique(days.first[days.first != NO_DAY])
    # Two days may well be a week apart, so a column that says Day needs more to be doubted.
    if len(starts) > 1 + (meaning == "day"):
        if all(date.fromordinal(start).day == 1 for start in starts.tolist()):
            return "month"
        if not (np.diff(starts) % 7).any():
            return "week"
    return "day" if meaning == "day" else None


def _with_unit(days: Days, unit: str) -> Days:
    if unit == "day":
        return days
    starts, codes = np.unique(days.first, return_inverse=True)
    ends = [
        start and Period.starting(date.fromordinal(start), unit).last_day.toordinal()
        for start in starts.tolist()
    ]
    last = np.where(days.last > days.first, days.last, np.array(ends, np.int32)[codes])
    return Days(days.first, last)


def _lies_outside(days: Days, window: Period) -> bool:
    """As when rows were added below an older report's title."""
    first, last = (day.toordinal() for day in window)
    return bool(((days.first != NO_DAY) & ((days.last < first) | (days.first > last))).any())


def _clipped(days: Days, first: np.ndarray | int, last: np.ndarray | int) -> Days:
    meets = (days.first != NO_DAY) & (days.first <= last) & (days.last >= first)
    return Days(
        np.where(meets, np.maximum(days.first, first), days.first),
        np.where(meets, np.minimum(days.last, last), days.last),
    )
