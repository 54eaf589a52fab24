"""Rows of one report that count the same impressions: copies, later syncs and click types."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from adsee_engine.counts.days import NO_DAY
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.options import CHOICES, ReadOptions
from adsee_engine.counts.report import Report
from adsee_engine.counts.values import is_nearly_unique
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import ChoiceNeededError, Table, count_reader
from adsee_engine.tables.dates import DATE_ORDERS
from adsee_engine.tables.numbers import EITHER_MARK
from adsee_engine.tables.periods import holds_dates, parse_periods
from adsee_engine.tables.totals import ROUNDING

SMALLEST_COPY = 10  # impressions
ALIKE_FOR_A_COPY = 1000


def without_repeats(report: Report, options: ReadOptions) -> Report:
    """Identical rows of events all count, so those are left as they are."""
    if report.columns.of_events or not len(report):
        return report
    if options.repeats != "add":
        report = _without_older_syncs(_without_copies(report, options), options)
    for column in (name for name in report.labels if meaning_of(name) == "click_type"):
        report = _once_across(report, column)
    return _checked_against_total(report, options)


def _question(fault: str, latest: str) -> ChoiceNeededError:
    return ChoiceNeededError(
        f'{fault} "latest" {latest}, and "add" counts them all.',
        option="repeats",
        choices=CHOICES["repeats"],
    )


def _without_copies(report: Report, options: ReadOptions) -> Report:
    table, first = report.table, dict[tuple[str, ...], int]()
    if table.cut_short:
        return report
    copied = {
        row.line: first[row.cells]
        for row in table.rows
        if first.setdefault(row.cells, row.line) != row.line
    }
    copies = np.isin(report.lines, list(copied))
    copies &= report.figures["impressions"] > 0
    if not copies.any() or _are_chance(report, copies):
        return report
    if options.repeats is None:
        line = int(report.lines[(copies * report.figures["impressions"]).argmax()])
        more = f", as do {copies.sum() - 1:,} more" * (int(copies.sum()) > 1)
        fault = f"{table.name}, line {line} repeats line {copied[line]} exactly{more}."
        raise _question(fault, "counts each once")
    return report.without(copies, "left out {}, repeating an earlier line")


def _are_chance(report: Report, copies: np.ndarray) -> bool:
    """Tiny rows are alike by chance, and so are a few among many that differ only in figures."""
    if report.figures["impressions"][copies].max() < SMALLEST_COPY and 3 * copies.sum() <= len(
        report
    ):
        return True
    alike = len(report) - len(report.numbered(list(report.labels.values()))[1])
    return bool(ALIKE_FOR_A_COPY * copies.sum() <= alike)


def _without_older_syncs(report: Report, options: ReadOptions) -> Report:
    """A connector appends the same days again at each sync, with the time that it fetched them."""
    table = report.table
    times = [
        name
        for name in report.labels
        if name not in report.columns.used and holds_dates(table, name)
    ]
    for column in times:
        numbers, examples = report.numbered(_keys(report, but=times))
        moments, days = _moments(report.labels[column])
        latest = np.zeros(len(examples), np.int64)
        np.maximum.at(latest, numbers, moments)
        older = moments < latest[numbers]
        within_period = (report.first_day <= days) & (days <= report.last_day)
        if not older.any() or (within_period & (report.first_day != NO_DAY)).all():
            continue  # the second is a report by the hour
        if options.repeats is None:
            fault = f'{table.name} has the same ads and days under several times in "{column}".'
            raise _question(fault, "keeps the latest of each")
        report = report.without(older, f'left out {{}}, which a later "{column}" restates')
    return report


def _moments(times: Labels) -> tuple[np.ndarray, np.ndarray]:
    """Each row's rank in time, and its day."""
    periods = max((parse_periods(times.names, order) for order in DATE_ORDERS), key=len)
    days = np.array(
        [periods[t].first_day.toordinal() if t in periods else NO_DAY for t in times.names]
    )
    ranks = np.argsort(np.argsort(days, kind="stable"))  # within a day, as the texts sort
    return ranks[times.codes], days[times.codes]


def _keys(report: Report, *, but: Collection[str]) -> list[Labels]:
    """The labels that tell rows apart, without a row's own id, or what changes between syncs."""
    return [
        labels
        for name, labels in report.labels.items()
        if name not in but and meaning_of(name) not in ("status", "description")
        if name in report.columns.used
        or meaning_of(name)
        or not is_nearly_unique(report.table, name, fewest_rows=4)
    ]


def _once_across(report: Report, column: str) -> Report:
    """Each value of the column repeats some of the impressions, and one of them has them all."""
    numbers, _ = report.numbered(_keys(report, but=[column]))
    shown = report.figures["impressions"]
    order = np.lexsort((-shown, numbers))
    is_largest = np.zeros(len(report), bool)
    is_largest[order[np.r_[True, np.diff(numbers[order]) > 0]]] = True
    if not shown[~is_largest].any():
        return report
    once = {
        role: report.figures[role] * is_largest
        for role in ("impressions", "reach")
        if role in report.figures
    }
    note = f'each "{column}" repeats the impressions, so those count once and the clicks are summed'
    return replace(report, figures={**report.figures, **once}).noting(note)


def _checked_against_total(report: Report, options: ReadOptions) -> Report:
    """A total that is larger may hold ads that were filtered out. One that is smaller cannot."""
    shown, clicked = (int(report.figures[role].sum()) for role in ("impressions", "clicks"))
    totals = _stated_totals(
        report.table, report.columns.roles["impressions"], report.columns.roles["clicks"]
    )
    if options.repeats == "add" or not totals or any(_near(shown, stated) for stated, _ in totals):
        return report
    of_all_clicks = [stated for stated, clicks in totals if clicks and _near(clicked, clicks)]
    stated = max(of_all_clicks) if of_all_clicks else sum(stated for stated, _ in totals)
    if shown <= stated:
        return report
    for column in (name for name in report.labels if name not in report.columns.used):
        mended = _once_across(report, column)
        if of_all_clicks and _near(int(mended.figures["impressions"].sum()), stated):
            return mended
    raise ChoiceNeededError(
        f"{report.table.name}: the rows add up to {shown:,} impressions, but its own total says "
        f"{stated:,}, so some rows repeat others. Export it without the segment that does so, or "
        'choose "add" if rows were added after the total was made.',
        option="repeats",
        choices=["add"],
    )


def _stated_totals(table: Table, impressions: str, clicks: str) -> list[tuple[int, int]]:
    totals = replace(table, rows=table.totals)
    shown, clicked = (
        count_reader(totals, c, decimal_mark=EITHER_MARK) for c in (impressions, clicks)
    )
    try:
        return [(shown(row) or 0, clicked(row) or 0) for row in table.totals if shown(row)]
    except InputError:
        return []


def _near(summed: int, stated: int) -> bool:
    return abs(summed - stated) <= ROUNDING * stated
