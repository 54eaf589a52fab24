"""Rows of one report that count the same traffic: copies, later syncs, stacks and segments."""

import re
from dataclasses import replace

import numpy as np

from adsee_engine.counts.breakdowns import PROVENANCE, row_keys
from adsee_engine.counts.columns import CLICK_WORD
from adsee_engine.counts.count import OUT_OF, VIEWS
from adsee_engine.counts.days import NO_DAY
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.options import ROLES, ReadOptions, question_about
from adsee_engine.counts.report import Report
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import ChoiceNeededError, Table, count_reader
from adsee_engine.tables.dates import DATE_ORDERS
from adsee_engine.tables.numbers import EITHER_MARK
from adsee_engine.tables.periods import holds_dates, parse_periods
from adsee_engine.tables.roles import names_an_id
from adsee_engine.tables.totals import ROUNDING

SMALLEST_COPY = 10  # impressions
ALIKE_FOR_A_COPY = 1000
RESTATED_SHARE = 0.05
TYPE_WORD = re.compile(r"typ|tipo|action|種類|タイプ", re.IGNORECASE)
SMALLEST_REPEAT = 100  # impressions


def without_repeats(report: Report, options: ReadOptions) -> Report:
    """Identical rows of events all count, so those are left as they are."""
    if report.columns.of_events or not len(report):
        return report
    if options.repeats != "add":
        report = _without_older_syncs(report, options)
        if not report.table.cut_short:
            report = _without_older_exports(_without_copies(report, options), options)
    return _with_impressions_once(report, options)


def _question(fault: str, latest: str) -> ChoiceNeededError:
    return question_about("repeats", f'{fault} "latest" {latest}, and "add" counts them all.')


def _without_copies(report: Report, options: ReadOptions) -> Report:
    table, first = report.table, dict[tuple[str, ...], int]()
    places = [at for at, name in enumerate(table.columns) if not PROVENANCE.search(name)]
    is_whole, standing, copied = len(places) == len(table.columns), set(report.lines.tolist()), {}
    for row in (row for row in table.rows if row.line in standing):
        cells = row.cells if is_whole else tuple(row.cells[at] for at in places)
        if (line := first.setdefault(cells, row.line)) != row.line:
            copied[row.line] = line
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
    are_tiny = report.figures["impressions"][copies].max() < SMALLEST_COPY
    if are_tiny and 3 * copies.sum() <= len(report):
        return True
    alike = len(report) - len(report.numbered(list(report.labels.values()))[1])
    return bool(ALIKE_FOR_A_COPY * copies.sum() <= alike)


def _without_older_syncs(report: Report, options: ReadOptions) -> Report:
    """A connector appends the same days again at each sync, with the time that it fetched them."""
    table = report.table
    times = [
        name
        for name in report.labels
        if name not in report.columns.used and not names_an_id(name) and holds_dates(table, name)
        if not meaning_of(name) or meaning_of(name) == "time" or PROVENANCE.search(name)
    ]
    for column in times:
        numbers, examples = report.numbered(row_keys(report, but=times))
        moments, days = _moments(report.labels[column])
        latest = np.zeros(len(examples), np.int64)
        np.maximum.at(latest, numbers, moments)
        older = moments < latest[numbers]
        within = (report.first_day <= days) & (days <= report.last_day) & (days != NO_DAY)
        if not older.any() or (within.all() and not PROVENANCE.search(column)):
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


def _without_older_exports(report: Report, options: ReadOptions) -> Report:
    """Two exports that were pasted into one file both have the days that they share."""
    keys = [labels for name, labels in report.labels.items() if not PROVENANCE.search(name)]
    series, _ = report.numbered(keys, by_period=False)
    shown = report.figures["impressions"]
    first, last = report.first_day, report.last_day
    counted = np.flatnonzero((shown > 0) & (first != NO_DAY))
    # The later end comes last; of equal ends the longer period; of equal periods the lower line.
    order = counted[np.lexsort((-first[counted], last[counted], series[counted]))]
    this, following = order[:-1], order[1:]
    meets = (series[this] == series[following]) & (first[following] <= last[this])
    this, following = this[meets], following[meets]
    is_same = (first[this] == first[following]) & (last[this] == last[following])
    change = abs(shown[following] - shown[this])
    is_near = (change <= RESTATED_SHARE * shown[this]) & (shown[this] > 100)
    # A breakdown whose column was deleted splits nearly every day, and into unlike parts.
    has_ids = any(meaning_of(name) == "ad_id" for name in report.labels)
    are_few = has_ids and 3 * len(this) <= len(counted)
    if not len(this) or (is_same.all() and not are_few and 2 * is_near.sum() <= len(this)):
        return report
    if options.repeats is None:
        lines = sorted(report.lines[[this[0], following[0]]].tolist())
        where = f"{report.table.name}, lines {lines[0]} and {lines[1]}"
        fault = f"{where} count the same ad on the same days."
        raise _question(fault, "keeps the later of such rows")
    older = np.isin(np.arange(len(report)), this)
    return _without_older_exports(
        report.without(older, "left out {}, which later rows restate"), options
    )


def _with_impressions_once(report: Report, options: ReadOptions) -> Report:
    """Such a segment is known by its name, by the report's total, or by its rows being alike."""
    free = [name for name in report.labels if name not in report.columns.used]
    for column in (name for name in free if _is_click_type(name)):
        report = _once_across(report, column)
    if options.repeats == "add":
        return report
    roles = report.columns.roles
    totals = _stated_totals(report.table, roles["impressions"], roles["clicks"])
    if totals:
        return _checked_against(totals, report, free)
    unsure = (name for name in free if meaning_of(name) in (None, "conversion_action"))
    for column in (name for name in unsure if _repeats(report, name)):
        if options.repeats is None:
            fault = f'{report.table.name} has the same impressions under each value of "{column}".'
            raise _question(fault, "counts them once")
        report = _once_across(report, column)
    return report


def _is_click_type(column: str) -> bool:
    meaning = meaning_of(column)
    return meaning == "click_type" or bool(
        not meaning and CLICK_WORD.search(column) and TYPE_WORD.search(column)
    )


def _repeats(report: Report, column: str) -> bool:
    """Round numbers are equal in tables that people type, so those alone show nothing."""
    numbers, examples = report.numbered(row_keys(report, but=[column]))
    shown, codes = report.figures["impressions"], report.labels[column].codes
    is_other = (codes != codes[examples][numbers]) & (shown >= SMALLEST_REPEAT)
    is_equal = is_other & (shown == shown[examples][numbers])
    is_telling = TYPE_WORD.search(column) or (shown[is_equal] % 10).any()
    return bool(is_equal.any() and is_telling and 2 * is_equal.sum() > is_other.sum())


def _once_across(report: Report, column: str) -> Report:
    """One of the column's values has all the impressions. Other figures may repeat with them."""
    numbers, examples = report.numbered(row_keys(report, but=[column]))
    shown = report.figures["impressions"]
    order = np.lexsort((-shown, numbers))
    is_largest = np.zeros(len(report), bool)
    is_largest[order[np.r_[True, np.diff(numbers[order]) > 0]]] = True
    if not shown[~is_largest].any():
        return report
    once = {
        role: values * is_largest
        for role, values in report.figures.items()
        if role in ("impressions", "reach", *VIEWS, *OUT_OF.values())
        or (not _is_click_type(column) and np.array_equal(values, values[examples][numbers]))
    }
    names = ", ".join(ROLES[role].lower() for role in once if role in ROLES)
    note = f'each "{column}" repeats the {names}, so those count once'
    return replace(report, figures={**report.figures, **once}).noting(note)


def _checked_against(totals: list[tuple[int, int]], report: Report, free: list[str]) -> Report:
    """A total that is larger may hold ads that were filtered out. One that is smaller cannot."""
    shown, clicked = (int(report.figures[role].sum()) for role in ("impressions", "clicks"))
    if any(_near(shown, stated) for stated, _ in totals):
        return report
    of_all_clicks = [stated for stated, clicks in totals if clicks and _near(clicked, clicks)]
    stated = max(of_all_clicks) if of_all_clicks else sum(stated for stated, _ in totals)
    if shown <= stated:
        return report
    for column in free:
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
