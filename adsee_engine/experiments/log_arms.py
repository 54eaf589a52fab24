"""Find what tells a log's arms apart: a column, AdSEE's ad names, or sheet or file names."""

import re
from collections.abc import Sequence
from itertools import takewhile

from adsee_engine.errors import InputError
from adsee_engine.experiments.ad_names import parse_ad_name
from adsee_engine.tables import ChoiceNeededError, Table, candidate_columns, find_column
from adsee_engine.tables.roles import TIERS, plain_name
from adsee_engine.tables.totals import FIGURE

FILE_NAME, SHEET_NAME = "(file name)", "(sheet name)"
MOST_ARMS = 50
NAMING_ROLES = ("arm", "campaign", "ad_group", "ad_name")  # a report of just two is a test of them


def distinct_values(table: Table, column: str) -> set[str]:
    index = table.columns.index(column)
    return {row.cells[index] for row in table.rows}


def holds_ad_names(table: Table, column: str) -> bool:
    return any("adsee_" in cell and parse_ad_name(cell) for cell in distinct_values(table, column))


def arm_columns(tables: Sequence[Table], chosen: str | None) -> list[str]:
    """For each table, its column of arms, or FILE_NAME or SHEET_NAME."""
    name = chosen or _usual_arm_column(tables)
    return [name if name in (FILE_NAME, SHEET_NAME) else find_column(t, name) for t in tables]


def _usual_arm_column(tables: Sequence[Table]) -> str:
    first = tables[0]
    names_in_all = set.intersection(*({*map(plain_name, table.columns)} for table in tables))
    shared = [column for column in first.columns if plain_name(column) in names_in_all]
    by_table = {c: [distinct_values(t, find_column(t, c)) for t in tables] for c in shared}
    values = {column: set().union(*found) for column, found in by_table.items()}
    for column in shared:
        if all(holds_ad_names(table, find_column(table, column)) for table in tables):
            return column
    for rank, tier in enumerate(TIERS["arm"]):
        # "Experiment" may hold the test's name, the same in every row. So may the start of a
        # long log that is sorted by arm.
        may_be_constant = rank == 0 or (len(tables) == 1 and first.cut_short)
        found = [
            c for c in shared if plain_name(c) in tier and (may_be_constant or len(values[c]) > 1)
        ]
        if len(found) > 1:
            question = f"{first.name} has more than one column for the arm."
            raise ChoiceNeededError(question, option="arm", choices=found)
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
    labels = [column for column in words if column not in candidate_columns(first, "date")]
    names = [column for role in NAMING_ROLES for column in candidate_columns(first, role)]
    if len(labels) == 1 and len(values[labels[0]]) == 2 and labels[0] in names:
        return labels[0]
    raise ChoiceNeededError(
        f"{first.name} has no column with a usual name for the arm.",
        option="arm",
        choices=[*dict.fromkeys(labels + names), SHEET_NAME if first.sheet else FILE_NAME],
    )


def _refuse_mixed_tables(tables: Sequence[Table]) -> None:
    """A table that holds several arms cannot itself be an arm: it may have a summary beside it."""
    for table in tables:
        for column in candidate_columns(table, "arm"):
            if len(distinct_values(table, column)) < 2:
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
    stems = [re.sub(r"(\.[A-Za-z]\w{1,6}){1,2}$", "", table.path.name) for table in tables]
    if len(set(stems)) == 1:
        folders = [table.path.resolve().parent.name for table in tables]
        return folders if len(set(folders)) > 1 else stems
    words = [re.split(r"([\W_]+)", stem) for stem in stems]
    start = _shared_length(words)
    end = _shared_length([parts[start:][::-1] for parts in words])
    names = ["".join(parts[start : len(parts) - end]).strip(" _-()") for parts in words]
    return names if all(names) else stems


def _shared_length(lists: Sequence[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))
