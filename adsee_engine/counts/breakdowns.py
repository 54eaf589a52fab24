"""The columns that split one ad's day into several rows."""

from collections.abc import Collection, Sequence

from adsee_engine.counts.columns import Columns
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.report import Report
from adsee_engine.counts.values import holds_words
from adsee_engine.platforms.column_names import meaning_of, plain_name
from adsee_engine.tables import Table
from adsee_engine.tables.periods import holds_dates

BREAKDOWNS = (
    *("audience", "placement", "network", "platform", "device", "age", "gender"),
    *("country", "region", "city", "hour", "language", "keyword"),
)
MOST_VALUES = 50  # of a breakdown that is known by its values alone


def label_columns(table: Table, columns: Columns) -> list[str]:
    """The other columns that say what a row is about, and not how it did."""
    return [
        name
        for name in table.columns
        if name not in columns.used and table.is_filled(name)
        if meaning_of(name) in BREAKDOWNS or holds_words(table, name) or holds_dates(table, name)
    ]


def named_breakdowns(columns: Collection[str]) -> dict[str, str]:
    """By kind, which is the same in every language."""
    found: dict[str, str] = {}
    for column in columns:
        if (kind := meaning_of(column)) in BREAKDOWNS:
            found[plain_name(column) if kind in found else str(kind)] = column
    return found


def splitting_columns(
    report: Report, keys: Sequence[Labels], columns: Collection[str]
) -> list[str]:
    """Those that tell apart rows which have the same `keys` and period, the coarsest first."""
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


def unnamed_breakdowns(report: Report, splitting: Sequence[str]) -> dict[str, str]:
    """Of the splitting columns, those that are kept as a breakdown, by kind."""
    return {
        plain_name(column): column
        for column in splitting
        if not meaning_of(column) and len(report.labels[column].names) <= MOST_VALUES
        if not holds_dates(report.table, column)
    }
