"""What a column seems to hold, judged by its first cells and not by its name."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, permutations

from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import Table, count_reader
from adsee_engine.tables.dates import without_time
from adsee_engine.tables.numbers import EITHER_MARK
from adsee_engine.tables.roles import names_an_id
from adsee_engine.tables.totals import FIGURE

SAMPLE_ROWS = 500
FLAGS = {"true": 1, "yes": 1, "y": 1, "t": 1, "false": 0, "no": 0, "n": 0, "f": 0}
CURRENCY_IN_NAME = re.compile(r"[(\[（]([A-Z]{3}|[$€£¥])[)\]）]")
SETTING = re.compile(r"budget|price|\b(bid|age|min|max)\b", re.IGNORECASE)
FEWEST_IMPRESSIONS = 50  # in the largest row; ratings and tallies of a few people stay below it


def whole_numbers(table: Table, column: str) -> list[int] | None:
    """The first rows' counts, with 0 for an empty cell. None unless nearly all are counts."""
    head = replace(table, rows=table.rows[:SAMPLE_ROWS])
    read, index = count_reader(head, column, decimal_mark=EITHER_MARK), head.columns.index(column)
    numbers, faults = [], 0
    for row in head.rows:
        try:
            flag = FLAGS.get(row.cells[index].lower())
            numbers.append((read(row) or 0) if flag is None else flag)
        except InputError:
            numbers.append(0)
            faults += 1
    return numbers if head.is_filled(column) and 10 * faults <= len(numbers) else None


def holds_words(table: Table, column: str) -> bool:
    index = table.columns.index(column)
    sample = table.rows[:: len(table.rows) // SAMPLE_ROWS + 1]
    cells = [row.cells[index] for row in sample if row.cells[index]]
    figures = sum(bool(FIGURE.fullmatch(cell)) for cell in cells)
    return names_an_id(column) or 2 * figures < len(cells) or not cells


def holds_currencies(table: Table, column: str) -> bool:
    codes = set(islice(table.cells(column), SAMPLE_ROWS)) - {""}
    if meaning_of(column) or not codes or not all(re.fullmatch("[A-Z]{3}", code) for code in codes):
        return False
    from babel.numbers import is_currency  # slow, and seldom needed

    return all(map(is_currency, codes))


def could_be_counts(table: Table, columns: Iterable[str]) -> bool:
    """Whether two of these columns stand to each other as impressions do to clicks."""
    unknown = (c for c in columns if not (meaning_of(c) or names_an_id(c) or SETTING.search(c)))
    numbers = [values for column in unknown if (values := whole_numbers(table, column))]
    return any(
        max(shown) >= FEWEST_IMPRESSIONS and sum(shown) > sum(clicked)
        for shown, clicked in permutations(numbers, 2)
    )


def repeats_its_labels(table: Table, time: str | None) -> bool:
    """Rows of single events often have the same day and words. Rows of counts do not."""
    head = replace(table, rows=table.rows[: 10 * SAMPLE_ROWS])
    labels = [
        head.cells(column)
        for column in head.columns
        if column != time and holds_words(head, column) and not is_nearly_unique(head, column)
    ]
    days = map(without_time, head.cells(time)) if time else [""] * len(head.rows)
    return len(set(zip(days, *labels, strict=True))) < 0.9 * len(head.rows)


def is_nearly_unique(table: Table, column: str, *, fewest_rows: int = 20) -> bool:
    """As the id of an impression or of a row is."""
    rows = len(table.rows)
    return rows >= fewest_rows and len(table.distinct(column)) > 0.9 * rows
