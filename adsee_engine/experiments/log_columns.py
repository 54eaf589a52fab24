"""Decide which of a log's columns hold the arm, the ad, the period and the counts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from adsee_engine.experiments.estimators import FEWEST_UNITS
from adsee_engine.experiments.log_arms import (
    FILE_NAME,
    SHEET_NAME,
    arm_columns,
    distinct_values,
    holds_ad_names,
    table_names,
)
from adsee_engine.tables import (
    ChoiceNeededError,
    Table,
    candidate_columns,
    count_reader,
    find_column,
)
from adsee_engine.tables import match_columns as match_by_name
from adsee_engine.tables.numbers import EITHER_MARK
from adsee_engine.tables.roles import plain_name
from adsee_engine.tables.totals import FIGURE

ROLES = {
    "arm": "The version that was shown",
    "ad": "What pairs the arms: an ad or ad group",
    "date": "The day or time",
    "category": "What to break the lift down by",
    "impressions": "Times shown",
    "clicks": "Clicks",
    "spend": "Money spent",
    "conversions": "Conversions",
}
# With no ads, a log of several tests or campaigns is compared within each.
AD_ROLES = ("pair", "ad_id", "ad_name", "ad_group", "test", "campaign")
SPLITTING_ROLES = ("campaign", "ad_group", "ad_id", "ad_name", "asset", "audience", "placement")
SPLITTING_NAMES = frozenset(
    {"age", "gender", "device", "devicetype", "impressiondevice", "platform", "country", "region"}
    | {"hour", "hourofday", "language", "keyword", "searchkeyword", "topvsother", "dmaregion"}
)


@dataclass(frozen=True)
class LogOptions:
    """The user's answers. In `columns`, None asks for the usual name and "" for no column."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    sheet: str | None = None  # the only one to read
    date_order: str | None = None
    decimal_mark: str | None = None
    first_day: date | None = None  # the window of a log that gives none
    last_day: date | None = None
    overlap: str | None = None  # "replace" or "add"
    remembered: Mapping[str, str] = field(default_factory=dict)  # an earlier log's `answers`

    def recalling(self, tables: Sequence[Table]) -> "LogOptions":
        """With the remembered answers that these tables allow and the user has not changed."""
        columns = {
            role: name
            for role, name in self.remembered.items()
            if role in ROLES and any(name in table.columns for table in tables)
        }
        return replace(
            self,
            columns=columns
            | {role: name for role, name in self.columns.items() if name is not None},
            date_order=self.date_order or self.remembered.get("date_order"),
            decimal_mark=self.decimal_mark or self.remembered.get("decimal_mark"),
        )

    def answering(self, option: str, answer: Any) -> "LogOptions":
        """With the answer to a `ChoiceNeededError`."""
        if option in ROLES:
            return replace(self, columns={**self.columns, option: answer})
        return replace(self, **{option: answer})


@dataclass(frozen=True)
class LogColumns:
    """How to read one table."""

    roles: Mapping[str, str]  # role → column
    arm_name: str | None  # where the whole table is one arm
    named_ads: bool  # the arm column holds AdSEE's ad names
    splitting: Mapping[str, str]  # kind of breakdown → column

    def describe(self) -> str:
        parts = [f'{role.replace("_", " ")} = "{name}"' for role, name in self.roles.items()]
        if self.arm_name is not None:
            parts.insert(0, f'the whole table is arm "{self.arm_name}"')
        if "impressions" not in self.roles and "event" not in self.roles:
            parts.append("one impression per row")
        return ", ".join(parts)


def is_event_log(head: Table, options: LogOptions) -> bool:
    """Whether each row is one impression."""
    column = _measure_columns(head, options).get("impressions")
    if column is None:
        return True
    read = count_reader(head, column, decimal_mark=EITHER_MARK)
    return all(read(row) == 1 for row in head.rows)


def holds_counts(table: Table, options: LogOptions) -> bool:
    named = {plain_name(options.columns.get(role) or "") for role in ("impressions", "clicks")}
    return any(
        candidate_columns(table, role) for role in ("impressions", "clicks", "event")
    ) or any(plain_name(column) in named - {""} for column in table.columns)


def log_columns(tables: Sequence[Table], options: LogOptions) -> list[LogColumns]:
    """The tables are taken together, since their names or a column may tell the arms apart."""
    measures = [_measure_columns(table, options) for table in tables]
    arms = arm_columns(tables, options.columns.get("arm"))
    names = table_names(tables, by_sheet=arms[0] == SHEET_NAME)
    named_ads = all(
        arm in t.columns and holds_ad_names(t, arm) for t, arm in zip(tables, arms, strict=True)
    )
    ads = [None] * len(tables) if named_ads else _ad_columns(tables, arms, options)
    found = []
    for table, measured, arm, name, ad in zip(tables, measures, arms, names, ads, strict=True):
        in_column = arm not in (FILE_NAME, SHEET_NAME)
        roles = ({"arm": arm} if in_column else {}) | ({"ad": ad} if ad else {}) | measured
        if roles.get("category") == arm:
            del roles["category"]
        splitting = {} if is_event_log(table, options) else _splitting_columns(table, roles)
        found.append(LogColumns(roles, None if in_column else name, named_ads, splitting))
    return found


def _measure_columns(table: Table, options: LogOptions) -> dict[str, str]:
    chosen = {role: name for role, name in options.columns.items() if role not in ("arm", "ad")}
    found = match_by_name(
        table, [role for role in ROLES if role not in ("arm", "ad")], chosen=chosen
    )
    for role in ("week", "period_start", "period_end"):
        if "date" not in found and (columns := candidate_columns(table, role)):
            found[role] = columns[0]
    for column in [found["clicks"]] if "clicks" in found else candidate_columns(table, "event"):
        if "impressions" not in found and "impression" in map(
            str.lower, distinct_values(table, column)
        ):
            found.pop("clicks", None)
            return found | {"event": column}
    if "clicks" not in found:
        figures = [
            c for c in table.columns if all(map(FIGURE.fullmatch, distinct_values(table, c)))
        ]
        raise ChoiceNeededError(
            f"{table.name} has no column with a usual name for clicks.",
            option="clicks",
            choices=[column for column in figures if column not in found.values()] or table.columns,
        )
    return found


def _ad_columns(
    tables: Sequence[Table], arms: Sequence[str], options: LogOptions
) -> Sequence[str | None]:
    """The finest column whose values recur across arms; failing that, the finest one filled."""
    chosen = options.columns.get("ad")
    if chosen is not None:
        return [find_column(table, chosen) if chosen else None for table in tables]
    filled, many_ads = [], False
    for role in AD_ROLES:
        columns = [next(iter(candidate_columns(table, role)), "") for table in tables]
        # A bare "id" in a log is more often the row's than the ad's.
        if not all(columns) or columns[0] == arms[0] or plain_name(columns[0]) == "id":
            continue
        seen: dict[str, list[str]] = defaultdict(list)
        for table, column, arm in zip(tables, columns, arms, strict=True):
            index = table.columns.index(column)
            arm_index = table.columns.index(arm) if arm in table.columns else None
            for row in table.rows:
                side = str(id(table)) if arm_index is None else row.cells[arm_index]
                seen[row.cells[index]].append(side)
        rows = sum(map(len, seen.values()))
        seen.pop("", None)
        paired = [len(sides) for sides in seen.values() if len(set(sides)) > 1]
        if len(seen) < 2 and role not in ("ad_id", "ad_name"):
            continue
        # Two ad groups must not hide how much the hundred ads within them differ.
        if 2 * sum(paired) > rows and (len(paired) >= FEWEST_UNITS or not many_ads):
            return columns
        if 2 * sum(map(len, seen.values())) > rows:
            filled.append(columns)
            many_ads |= len(seen) >= 2 * FEWEST_UNITS
    return filled[0] if filled else [None] * len(tables)


def _splitting_columns(table: Table, roles: Mapping[str, str]) -> dict[str, str]:
    """The other columns that tell two rows of one ad and period apart."""
    found = {
        role: columns[0] for role in SPLITTING_ROLES if (columns := candidate_columns(table, role))
    }
    if "ad_id" in found:  # which implies these, and outlasts a change of name
        found = {role: found[role] for role in found.keys() - {"campaign", "ad_group", "ad_name"}}
    found |= {plain_name(c): c for c in table.columns if plain_name(c) in SPLITTING_NAMES}
    taken = (roles.get("arm"), roles.get("ad"))
    return {kind: found[kind] for kind in sorted(found) if found[kind] not in taken}
