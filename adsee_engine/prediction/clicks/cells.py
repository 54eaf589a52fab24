"""Turn a log's cells into counts, and find the columns that give the clicks away."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from adsee_engine import tables
from adsee_engine.errors import InputError
from adsee_engine.experiments.log_rows import EVENTS, FLAGS, MOST_IMPOSSIBLE_SHARE
from adsee_engine.prediction.clicks.columns import ReadOptions
from adsee_engine.prediction.clicks.log import AD, AD_ID, NO_DAY, ClickLog, Field
from adsee_engine.tables import ChoiceNeededError, Row, Table
from adsee_engine.tables.coded import CodedTable
from adsee_engine.tables.totals import BARE_TOTAL, has_total_label

_SURE_RATE = 0.9
_SURE_IMPRESSIONS = 5
_LEAKED_SHARE = 0.05  # of the clicks


def counted_rows(
    coded: CodedTable,
    head: Table,
    roles: Mapping[str, str],
    features: Mapping[str, tuple[str, str]],
    options: ReadOptions,
) -> tuple[ClickLog, list[str]]:
    """The log, with equal rows summed, and notes. `features` has each field's column and group."""
    fields = {}
    for name, (column, group) in features.items():
        cells = coded.columns[column]
        values = cells.read(tables.id_reader)
        if group != AD_ID:
            values = _commonest_spellings(values, np.bincount(cells.codes, coded.repeats))
        fields[name] = Field.of(name, group, values, cells.codes)
    impressions, clicks = _counts(coded, roles, options)
    _refuse_impossible_clicks(impressions, clicks, coded, head, roles)
    log = ClickLog(
        fields, _days(coded, roles, options), impressions * coded.repeats, clicks * coded.repeats
    )
    notes = []
    unfit = _rows_of_no_ad(log) | (_subtotals(log) if "impressions" in roles else False)
    if unfit.any():
        notes.append(
            f"left out rows that are totals or name no ad ({coded.repeats[unfit].sum():,})"
        )
        log = log[~unfit]
    log = log.summed(by_day=True)
    if excess := int(np.maximum(log.clicks - log.impressions, 0).sum()):
        notes.append(f"left out clicks that have no impression ({excess:,})")
    log = replace(log, clicks=np.minimum(log.clicks, log.impressions))
    if not log.impressions.all():
        log = log[log.impressions > 0]
    return log, [f"{head.name}: {note}." for note in notes]


def _commonest_spellings(values: list[str], rows: np.ndarray) -> list[str]:
    """FEED and Feed are one placement."""
    plain = [unicodedata.normalize("NFKC", value).casefold() for value in values]
    usual = {plain[at]: values[at] for at in np.argsort(rows, kind="stable").tolist()}
    return [usual[each] for each in plain]


def _counts(
    coded: CodedTable, roles: Mapping[str, str], options: ReadOptions
) -> tuple[np.ndarray, np.ndarray]:
    if "event" in roles:
        column = coded.columns[roles["event"]]
        counts = np.array([EVENTS.get(e.lower(), (0, 0)) for e in column.read(tables.text_reader)])
        return counts[column.codes, 0], counts[column.codes, 1]

    def reader(table: Table, name: str) -> Callable[[Row], int]:
        count = tables.count_reader(table, name, decimal_mark=options.decimal_mark)
        text = tables.text_reader(table, name)
        return lambda row: FLAGS[f] if (f := text(row).lower()) in FLAGS else count(row) or 0

    def counts_of(role: str) -> np.ndarray:
        column = coded.columns[roles[role]]
        return np.array(column.read(reader), np.int64)[column.codes]

    clicks = counts_of("clicks")
    return counts_of("impressions") if "impressions" in roles else np.ones_like(clicks), clicks


def _days(coded: CodedTable, roles: Mapping[str, str], options: ReadOptions) -> np.ndarray:
    if "date" not in roles:
        return np.full(len(coded.repeats), NO_DAY, np.int32)
    column = coded.columns[roles["date"]]
    days = column.read(partial(_day_reader, date_order=options.date_order))
    return np.array(days, np.int32)[column.codes]


def _day_reader(table: Table, name: str, *, date_order: str | None) -> Callable[[Row], int]:
    read = tables.date_reader(table, name, date_order=date_order, numbered=True)
    text = tables.text_reader(table, name)

    def ordinal(row: Row) -> int:
        day = None if has_total_label(text(row)) else read(row)
        return day.toordinal() if day else NO_DAY

    return ordinal


def _rows_of_no_ad(log: ClickLog) -> np.ndarray:
    """A long file's totals are still in it: rows called "Total" that leave the rest empty."""
    ad = log.fields[AD]
    unfit = ~ad.known[ad.codes]
    labelled = np.flatnonzero(np.array(list(map(has_total_label, ad.values)), bool)[ad.codes])
    filled = [
        field.known[field.codes[labelled]] for field in log.fields.values() if field is not ad
    ]
    unfit[labelled] = ~np.any([*filled, log.day[labelled] != NO_DAY], axis=0)
    return unfit


def _subtotals(log: ClickLog) -> np.ndarray:
    """In a report of counts: rows with no day where others have one, or "Total" for a context."""
    undated = log.day == NO_DAY
    found = undated & ~undated.all()
    for field in log.fields.values():
        if field.group != AD_ID:
            bare = [bool(BARE_TOTAL.fullmatch(value)) for value in field.values]
            found |= np.array(bare, bool)[field.codes]
    return found


def _refuse_impossible_clicks(
    impressions: np.ndarray,
    clicks: np.ndarray,
    coded: CodedTable,
    head: Table,
    roles: Mapping[str, str],
) -> None:
    impossible = clicks > impressions
    if (
        "event" in roles
        or coded.repeats @ impossible <= MOST_IMPOSSIBLE_SHARE * coded.repeats.sum()
    ):
        return
    if "impressions" not in roles:
        raise ChoiceNeededError(
            f"{head.name} has no column with a usual name for impressions, and its clicks are too "
            "many for one row per impression.",
            option="impressions",
            choices=[name for name in head.columns if name not in roles.values()],
        )
    where = head.name if head.cut_short else head.where(head.rows[int(impossible.argmax())])
    raise InputError(
        f"{where} has more clicks than impressions, as {impossible.mean():.0%} of the rows do. "
        "Check that the columns are not swapped."
    )


def leaking_columns(log: ClickLog, names: list[str]) -> list[str]:
    """Those with values that all but mean a click, or that are filled in only after one."""
    if 2 * log.clicks.sum() > log.impressions.sum():
        return []

    def leaks(field: Field) -> bool:
        shown, clicked = field.sums(log.impressions), field.sums(log.clicks)
        shown, clicked = (np.r_[each, each[field.known].sum()] for each in (shown, clicked))
        sure = (shown >= _SURE_IMPRESSIONS) & (clicked >= _SURE_RATE * shown)
        return bool(clicked[sure].sum() > _LEAKED_SHARE * log.clicks.sum())

    return [name for name in names if leaks(log.fields[name])]
