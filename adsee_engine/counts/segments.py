"""Segments whose rows repeat an ad's impressions, as Google's Click type does."""

import re
from dataclasses import replace

import numpy as np

from adsee_engine.counts.breakdowns import row_keys
from adsee_engine.counts.columns import CLICK_WORD
from adsee_engine.counts.options import CHOICES, ReadOptions
from adsee_engine.counts.report import Report
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import ChoiceNeededError, Table, count_reader
from adsee_engine.tables.numbers import EITHER_MARK
from adsee_engine.tables.totals import ROUNDING

TYPE_WORD = re.compile(r"typ|tipo|action|種類|タイプ", re.IGNORECASE)
SMALLEST_REPEAT = 100  # impressions


def with_impressions_once(report: Report, options: ReadOptions) -> Report:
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
            raise ChoiceNeededError(
                f'{report.table.name} has the same impressions under each value of "{column}". '
                '"latest" counts them once, and "add" counts them all.',
                option="repeats",
                choices=CHOICES["repeats"],
            )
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
        if role in ("impressions", "reach")
        or (not _is_click_type(column) and np.array_equal(values, values[examples][numbers]))
    }
    note = f'each "{column}" repeats the {", ".join(once)}, so those count once'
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
