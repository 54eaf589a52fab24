"""Each row's impressions and clicks, and whatever else the report counts."""

import math
import re
from collections.abc import Callable, Mapping

import numpy as np

from adsee_engine.counts.cells import Cells
from adsee_engine.counts.columns import Columns
from adsee_engine.counts.count import MONEY, OPTIONAL_FIGURES, VIEWS
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.values import CURRENCY_IN_NAME, FLAGS, whole_numbers
from adsee_engine.counts.views import view_figures
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables import ChoiceNeededError, Row, Table, amount_reader, count_reader
from adsee_engine.tables.numbers import currency_mark

EVENTS = {"impression": (1, 0), "click": (0, 1)}
EMPTY = -1
# Platforms do report a click on a row with no impression, but only now and then.
MOST_IMPOSSIBLE_SHARE = 0.1
DEAREST_IMPRESSION = 200  # in any currency's units; in millionths the cheapest costs more
CURRENCY_IN_TITLE = re.compile(r"(?i:currency|währung|devise|mon?eda|通貨)\W+([A-Z]{3})\b")
# "$" and "¥" each stand for several, and stay as they are unless the report names one.
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "원": "KRW", "円": "JPY", "zł": "PLN"}
SIGNS |= {"R$": "BRL", "US$": "USD", "₺": "TRY", "₽": "RUB", "₪": "ILS", "RM": "MYR", "Rp": "IDR"}


def read_figures(cells: Cells, columns: Columns, options: ReadOptions) -> dict[str, np.ndarray]:
    """By role, with NaN for a bad optional cell. A row that stands for several has their sum."""
    roles, repeats = columns.roles, cells.coded.repeats
    values = {
        role: _amounts(cells, columns, role, options) for role in OPTIONAL_FIGURES if role in roles
    }
    named = {found[1] for role in MONEY if (found := CURRENCY_IN_NAME.search(roles.get(role, "")))}
    if len({SIGNS.get(name, name) for name in named} - {"$", "¥"}) > 1:
        del values["revenue"]
        cells.remark(
            cells.kept, "left out the revenue of {}, which is in another currency than the spend"
        )
    impressions, clicks = _delivery(cells, roles, options, values)
    values |= view_figures(cells, roles, values, impressions)
    values = {"impressions": impressions, "clicks": clicks} | values
    return {role: each * repeats for role, each in values.items()}


def _delivery(
    cells: Cells, roles: Mapping[str, str], options: ReadOptions, others: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    if "event" in roles:
        events = cells.labels([roles["event"]])
        counts = np.array([EVENTS.get(event.lower(), (0, 0)) for event in events.names])
        cells.drop(counts.sum(axis=1)[events.codes] == 0, "left out {}, for other kinds of event")
        return counts[events.codes, 0], counts[events.codes, 1]
    if "clicks" not in roles:
        return np.zeros(len(cells.kept), np.int64), np.zeros(len(cells.kept), np.int64)
    clicks = _counts(cells, roles["clicks"], options)
    if "impressions" not in roles:
        impressions = np.ones_like(clicks)
    else:
        impressions = _counts(cells, roles["impressions"], options)
        # Google's conversion segments have rows of their own, with neither figure.
        blank = impressions == EMPTY
        has_others = np.any([np.nan_to_num(each) != 0 for each in others.values()], axis=0)
        if cells.skip_bad_rows:
            cells.refuse(blank & (clicks > 0), " has clicks, but no number of impressions.")
        else:
            useless = blank & ((clicks > 0) | ~has_others)
            cells.drop(useless, "left out {}, with no figure for impressions")
        cells.remark((clicks == EMPTY) & (impressions > 0), "took empty clicks as zero on {}")
    impressions, clicks = np.maximum(impressions, 0), np.maximum(clicks, 0)
    if not cells.skip_bad_rows:
        _refuse_impossible_clicks(cells, roles, impressions, clicks)
    return impressions, clicks


def _counts(cells: Cells, column: str, options: ReadOptions) -> np.ndarray:
    def reader(table: Table, name: str) -> Callable[[Row], int | None]:
        read = count_reader(table, name, decimal_mark=options.decimal_mark)
        index = table.columns.index(name)
        return lambda row: FLAGS[flag] if (flag := row.cells[index].lower()) in FLAGS else read(row)

    counts, codes = cells.read(column, reader, None)
    return np.array([EMPTY if count is None else count for count in counts], np.int64)[codes]


def _amounts(cells: Cells, columns: Columns, role: str, options: ReadOptions) -> np.ndarray:
    """An empty cell is zero, as platforms write it. One that says "n/a" is not known."""

    def reader(table: Table, name: str) -> Callable[[Row], float]:
        read = amount_reader(table, name, decimal_mark=options.decimal_mark)
        index, is_micros = table.columns.index(name), _in_millionths(cells.table, name)

        def amount(row: Row) -> float:
            cell = row.cells[index]
            if role not in MONEY and cell.lower() in FLAGS:
                return FLAGS[cell.lower()]
            if cell.endswith("%") and role not in VIEWS:
                raise table.cell_error(row, name, "is a share.")
            if (value := read(row)) is None:
                return math.nan if cell else 0.0
            return value / (1e6 if is_micros else 100 if cell.endswith("%") else 1)

        return amount

    total = np.zeros(len(cells.kept))
    for column in columns.of(role):
        amounts, codes = cells.read(column, reader, math.nan, optional=True)
        total = np.where(total == 0, np.array(amounts, float)[codes], total)
    return total


def _in_millionths(table: Table, column: str) -> bool:
    """Snapchat's API, which counts "swipes", does not say so in its names."""
    if "swipes" in table.columns and column in ("spend", "conversion_purchases_value"):
        spend, shown = (
            max(whole_numbers(table, name) or [0]) if name in table.columns else 0
            for name in ("spend", "impressions")
        )
        return spend > DEAREST_IMPRESSION * shown > 0
    return (meaning_of(column) or "").endswith("_micros")


def read_currency(cells: Cells, columns: Columns) -> Labels:
    """From a column of codes; else from the amount's own mark, its column's name or the title."""
    titled = CURRENCY_IN_TITLE.search(cells.table.title)
    names, codes = [titled[1] if titled else ""], np.zeros(len(cells.kept), np.int32)
    for column in reversed((*columns.of("spend"), *columns.of("revenue"))):
        named, written = CURRENCY_IN_NAME.search(column), cells.labels([column])
        usual = named[1] if named else names[0]
        marks = [currency_mark(cell) for cell in written.names]
        marks = [usual or mark if mark in ("", "$", "¥", "kr") else mark for mark in marks]
        says = np.array([bool(mark) for mark in marks])[written.codes]
        says &= ~(written.equals("") | written.equals("0")) | (codes == 0)
        codes, names = np.where(says, written.codes + np.int32(len(names)), codes), names + marks
    if "currency" in columns.roles:
        stated = cells.labels(columns.of("currency"))
        codes = np.where(stated.equals(""), codes, stated.codes + np.int32(len(names)))
        names += map(str.upper, stated.names)
    currency = Labels.of([SIGNS.get(name, name) for name in names], codes)
    known = [name for name in currency.present() if name]
    return Labels.of(known, np.zeros_like(codes)) if len(known) == 1 else currency


def _refuse_impossible_clicks(
    cells: Cells, roles: Mapping[str, str], impressions: np.ndarray, clicks: np.ndarray
) -> None:
    impossible, repeats = (clicks > impressions) & cells.kept, cells.coded.repeats
    if not impossible.any():
        return
    if repeats @ impossible <= MOST_IMPOSSIBLE_SHARE * repeats.sum() and (
        repeats @ (clicks * cells.kept) <= repeats @ impressions
    ):
        cells.remark(impossible, "counted {} as reported, with more clicks than impressions")
        return
    table, row = cells.table, int(impossible.argmax())
    if "impressions" in roles:
        raise InputError(
            f"{table.where(Row(int(cells.coded.lines[row]), ()))} has more clicks "
            f"({clicks[row]:,}) than impressions ({impressions[row]:,}). "
            "Check that line, and that the columns are not swapped."
        )
    raise ChoiceNeededError(
        f"{table.name} has no column with a usual name for impressions, and its clicks are too "
        "many for one row per impression.",
        option="impressions",
        choices=[column for column in table.columns if column not in roles.values()],
    )
