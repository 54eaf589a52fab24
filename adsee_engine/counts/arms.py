"""What tells a log's arms apart (a column, or sheet or file names), and what pairs them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import takewhile

from adsee_engine.counts.ad_names import parse_ad_name
from adsee_engine.counts.count import Count, summed
from adsee_engine.counts.labels import any_case
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of, plain_name
from adsee_engine.tables import ChoiceNeededError, Table, candidate_columns, find_column
from adsee_engine.tables.periods import holds_dates
from adsee_engine.tables.roles import columns_by_tier
from adsee_engine.tables.totals import FIGURE

FILE_NAME, SHEET_NAME = "(file name)", "(sheet name)"
MOST_ARMS = 50
NAMING_ROLES = ("arm", "campaign", "ad_group", "ad_name")  # a report of just two is a test of them
# With no ads, a log of several tests or campaigns is compared within each.
PAIRING_ROLES = ("pair", "ad_id", "ad_name", "ad_group_id", "ad_group", "test", "campaign")
FEWEST_PAIRS = 5
COUNTED = ("impressions", "clicks", "link_clicks", "all_clicks", "spend", "reach")
COPY_NUMBER = re.compile(r" ?\(\d{1,2}\)$")  # as a browser numbers a second download


def arm_key(name: str) -> str:
    """The same for names that differ only in case, spacing or how a number is written."""
    key = "".join(any_case(name).split())
    if re.fullmatch(r"\d{1,15}([.,]\d+)?", key):
        return f"{Decimal(key.replace(',', '.')).normalize():f}"
    return key


def arm_spellings(counts: Iterable[Count], known: Collection[str] = ()) -> dict[str, str]:
    """One name for each arm: the `known` one, or else the one with the most impressions.

    >>> shown = {"CONTROL": 5, "control": 9, "control (1)": 20, "1.0": 4, "1": 4}
    >>> arm_spellings(Count(arm, impressions=number) for arm, number in shown.items())
    {'CONTROL': 'control', 'control': 'control', 'control (1)': 'control', '1.0': '1', '1': '1'}
    """
    shown = Counter[str]()
    for count in counts:
        shown[count.arm] += count.impressions
    names = {arm_key(name): name for name in sorted(shown, key=lambda n: (shown[n], -len(n), n))}
    names |= {arm_key(name): name for name in known}
    # "Variant (1)" and "Variant (2)" are two arms, unless there is a "Variant".
    return {
        name: names.get(arm_key(COPY_NUMBER.sub("", name))) or names[arm_key(name)]
        for name in shown
    }


def respelt(counts: Sequence[Count], spellings: Mapping[str, str]) -> Sequence[Count]:
    """`counts` itself, if no name changes."""
    if all(name == spelling for name, spelling in spellings.items()):
        return counts
    return summed(count._replace(arm=spellings[count.arm]) for count in counts)


def holds_ad_names(table: Table, column: str) -> bool:
    return any("adsee_" in cell and parse_ad_name(cell) for cell in table.distinct(column))


def arm_columns(tables: Sequence[Table], chosen: str | None) -> list[str]:
    """For each table, its column of arms, or FILE_NAME or SHEET_NAME."""
    name = chosen or _usual_arm_column(tables)
    return [name if name in (FILE_NAME, SHEET_NAME) else find_column(t, name) for t in tables]


def _usual_arm_column(tables: Sequence[Table]) -> str:
    first = tables[0]
    names_in_all = set.intersection(*({*map(plain_name, table.columns)} for table in tables))
    shared = [column for column in first.columns if plain_name(column) in names_in_all]
    by_table = {c: [t.distinct(find_column(t, c)) for t in tables] for c in shared}
    values = {column: set().union(*found) for column, found in by_table.items()}
    for column in shared:
        if all(holds_ad_names(table, find_column(table, column)) for table in tables):
            return column
    for rank, tier in enumerate(columns_by_tier(shared, "arm")):
        # "Experiment" may hold the test's name, the same in every row. So may the start of a
        # long log that is sorted by arm.
        may_be_constant = rank == 0 or (len(tables) == 1 and first.cut_short)
        found = [column for column in tier if may_be_constant or len(values[column]) > 1]
        if len(found) > 1:
            question = f"{first.name} has more than one column for the arm."
            raise _which_column(question, first, found)
        if found:
            return found[0]
    words = [
        column
        for column in shared
        if 1 < len(values[column]) <= MOST_ARMS and not all(map(FIGURE.fullmatch, values[column]))
    ]
    campaigns = [column for column in candidate_columns(first, "campaign") if column in words]
    if len(tables) > 1:
        _refuse_mixed_tables(tables)
        for column in campaigns:
            if all(len(found - {""}) == 1 for found in by_table[column]):
                return column
        return SHEET_NAME if len({table.path for table in tables}) == 1 else FILE_NAME
    labels = [column for column in words if not holds_dates(first, column)]
    names = [column for role in NAMING_ROLES for column in candidate_columns(first, role)]
    if len(labels) == 1 and len(values[labels[0]]) == 2 and labels[0] in names:
        return labels[0]
    question = f"{first.name} has no column with a usual name for the arm."
    raise _which_column(question, first, labels + names)


def _which_column(question: str, table: Table, likeliest: Sequence[str]) -> ChoiceNeededError:
    """Arms may be numbers too, so it offers every column with few enough values."""
    few = [column for column in table.columns if len(table.distinct(column)) <= MOST_ARMS]
    others = [c for c in few if not holds_dates(table, c) and meaning_of(c) not in COUNTED]
    choices = [*dict.fromkeys([*likeliest, *others]), SHEET_NAME if table.sheet else FILE_NAME]
    return ChoiceNeededError(question, option="arm", choices=choices)


def _refuse_mixed_tables(tables: Sequence[Table]) -> None:
    """A table that holds several arms cannot itself be an arm: it may have a summary beside it."""
    for table in tables:
        for column in candidate_columns(table, "arm"):
            if len(table.distinct(column)) < 2:
                continue
            fault = f'{table.name} has its arms in "{column}", which the other tables lack.'
            if table.sheet:
                sheets = [other.sheet for other in tables if other.sheet]
                raise ChoiceNeededError(fault, option="sheet", choices=sheets)
            raise InputError(f"{fault} Give that column the same name in every file.")


def table_names(tables: Sequence[Table], *, by_sheet: bool) -> list[str]:
    """Sheet names, or file names without the words that they all share."""
    if by_sheet:
        return [table.sheet or table.path.stem for table in tables]
    stems = [file_stem(table) for table in tables]
    originals = [COPY_NUMBER.sub("", stem) for stem in stems]
    if len(set(originals)) > 1 or len(stems) == 1 or originals[0] in stems:
        stems = originals
    if len(set(stems)) == 1:
        folders = [table.path.resolve().parent.name for table in tables]
        return folders if len(set(folders)) > 1 else stems
    words = [re.split(r"([\W_]+)", stem) for stem in stems]
    start = _shared_length(words)
    end = _shared_length([parts[start:][::-1] for parts in words])
    names = ["".join(parts[start : len(parts) - end]).strip(" _-()") for parts in words]
    return names if all(names) else stems


def file_stem(table: Table) -> str:
    return re.sub(r"(\.[A-Za-z]\w{1,6}){1,2}$", "", table.path.name)


def ad_columns(
    tables: Sequence[Table], arms: Sequence[str], chosen: str | None
) -> Sequence[str | None]:
    """What pairs the arms: the finest column whose values recur in them, or else the finest."""
    if chosen is not None:
        return [find_column(table, chosen) if chosen else None for table in tables]
    filled, many_ads = [], False
    for role in PAIRING_ROLES:
        columns = [next(iter(candidate_columns(table, role)), "") for table in tables]
        # A bare "id" in a log is more often the row's than the ad's.
        if not all(columns) or columns[0] == arms[0] or plain_name(columns[0]) == "id":
            continue
        seen: dict[str, list[str]] = defaultdict(list)
        for table, column, arm in zip(tables, columns, arms, strict=True):
            names = {name: any_case(name) for name in table.distinct(column)}
            sides = [str(id(table))] * len(table.rows)
            if arm in table.columns:
                keys = {name: arm_key(name) for name in table.distinct(arm)}
                sides = [keys[name] for name in table.cells(arm)]
            for name, side in zip(table.cells(column), sides, strict=True):
                seen[names[name]].append(side)
        rows = sum(map(len, seen.values()))
        seen.pop("", None)
        paired = [len(sides) for sides in seen.values() if len(set(sides)) > 1]
        if len(seen) < 2 and role not in ("ad_id", "ad_name"):
            continue
        # Two ad groups must not hide how much the hundred ads within them differ.
        if 2 * sum(paired) > rows and (len(paired) >= FEWEST_PAIRS or not many_ads):
            return columns
        if 2 * sum(map(len, seen.values())) > rows:
            filled.append(columns)
            many_ads |= len(seen) >= 2 * FEWEST_PAIRS
    return filled[0] if filled else [None] * len(tables)


def _shared_length(lists: Sequence[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))
