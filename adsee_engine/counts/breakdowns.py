"""The columns that split one ad's day into several rows, or that say which part a file holds."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from adsee_engine.counts.columns import Columns
from adsee_engine.counts.count import BREAKDOWNS
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.report import Report
from adsee_engine.counts.values import holds_words, is_nearly_unique
from adsee_engine.platforms.column_names import meaning_of, plain_name
from adsee_engine.tables import Table
from adsee_engine.tables.periods import holds_dates
from adsee_engine.tables.roles import names_an_id

# Such a column that holds no dates, as weeks 1 and 2 do, still tells rows apart.
NUMBERED_PERIODS = ("day", "week", "month", "quarter", "year")
# What a connector or a script adds to say where a row came from, and not what it counts.
PROVENANCE = re.compile(
    r"^(_|column \d+$|unnamed|index$)|source.?(name|file)|file.?name|(?<![a-z])(sync|extract|fetch"
    r"|ingest|export|updated|loaded|emitted|batch|(run|job|load).?(id|at|time|date))",
    re.IGNORECASE,
)
NAMES = ("ad_name", "creative_name", "campaign", "ad_group", "advertiser")


class Breakdown(NamedTuple):
    parts: dict[str, Labels]  # by kind, which is the same in every language
    summed_over: list[str]
    splitting: list[str]  # the columns that tell apart rows which are otherwise alike


def label_columns(table: Table, columns: Columns) -> list[str]:
    """The other columns that say what a row is about, and not how it did."""
    return [
        name
        for name in table.columns
        if name not in columns.used and table.is_filled(name)
        if meaning_of(name) in (*BREAKDOWNS, *NUMBERED_PERIODS)
        or holds_words(table, name)
        or holds_dates(table, name)
        or _numbers_the_rows(table, name)
    ]


def named_breakdowns(columns: Collection[str]) -> dict[str, str]:
    """By kind."""
    found: dict[str, str] = {}
    for column in columns:
        if (kind := meaning_of(column)) in BREAKDOWNS:
            found[plain_name(column) if kind in found else str(kind)] = column
    return found


def find_breakdown(report: Report, keys: Sequence[Labels], others: Sequence[str]) -> Breakdown:
    """`keys` say whose each row is, and `others` are the report's labels that have no role."""
    named = named_breakdowns(others)
    roles = report.columns.roles
    if roles.get("date") in report.labels:
        named["hour"] = roles["date"]
    elif roles.keys().isdisjoint(("date", "week", "month", "period_start")):
        named |= {f"{m} number": c for c in others if (m := meaning_of(c)) in NUMBERED_PERIODS}
    splitting = _splitting(report, [*keys, *(report.labels[c] for c in named.values())], others)
    # A column with one value throughout may be what the export was filtered by.
    unknown = {
        plain_name(column): column
        for column in others
        if column in splitting or len(report.labels[column].present()) == 1
        if not (
            meaning_of(column) or PROVENANCE.search(column) or holds_dates(report.table, column)
        )
        if not (names_an_id(column) and is_nearly_unique(report.table, column))
    }
    parts = {kind: report.labels[column] for kind, column in (unknown | named).items()}
    split = (name for name in (*named.values(), *splitting) if meaning_of(name) != "status")
    return Breakdown(parts, [name for name in split if name in others], splitting)


def row_keys(report: Report, *, but: Collection[str]) -> list[Labels]:
    """The labels that say what a row counts, without those that change from export to export."""
    has_ids = any(meaning_of(name) == "ad_id" for name in report.labels)
    passing = ("status", "description", *NAMES * has_ids)
    return [
        labels
        for name, labels in report.labels.items()
        if name == report.columns.roles.get("arm")
        or not (name in but or meaning_of(name) in passing or PROVENANCE.search(name))
        if name in report.columns.used
        or meaning_of(name)
        or not is_nearly_unique(report.table, name, fewest_rows=4)
    ]


def _splitting(report: Report, keys: Sequence[Labels], columns: Collection[str]) -> list[str]:
    """The coarsest first."""
    numbers, examples = report.numbered(keys)
    found = []
    for column in sorted(columns, key=lambda column: len(report.labels[column].names)):
        if len(examples) == len(report):
            break
        codes = report.labels[column].codes
        if (codes[examples][numbers] != codes).any():
            found.append(column)
            numbers, examples = report.numbered([*keys, *(report.labels[name] for name in found)])
    return found


def _numbers_the_rows(table: Table, column: str) -> bool:
    """1, 2, 3 and so on, each as often as the others: periods or groups under an unknown name."""
    if meaning_of(column) or not next(table.cells(column)).isdecimal():
        return False
    uses = Counter(table.cells(column))
    is_even = len(uses) > 1 and len(set(uses.values())) == 1 and len(uses) < len(table.rows)
    return is_even and uses.keys() == {str(number + 1) for number in range(len(uses))}
