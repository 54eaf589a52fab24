"""Decide which column is which. What names leave open is judged by the values, or asked."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from adsee_engine.counts.options import PERIOD_ROLES, ReadOptions
from adsee_engine.counts.values import (
    CURRENCY_IN_NAME,
    could_be_counts,
    holds_currencies,
    repeats_its_labels,
    whole_numbers,
)
from adsee_engine.platforms.column_names import TIMED_VIEWS, meaning_of
from adsee_engine.tables import (
    DATE_ORDERS,
    ChoiceNeededError,
    Table,
    candidate_columns,
    find_column,
)
from adsee_engine.tables.periods import holds_dates, parse_periods, title_window
from adsee_engine.tables.roles import columns_by_tier, names_an_id
from adsee_engine.tables.totals import NAMING_ROLES

# A wrong guess at one of these changes the counts or whose they are, so a tie is a question.
DECISIVE_ROLES = ("ad_id", "ad_name", "image", "asset", "date", "impressions", "clicks")
SHARE_A_COLUMN = {"video_3s", "video_plays"}  # three seconds are what Meta calls a view
CLICK_WORD = re.compile(
    r"cl[iı][cq]|kli[ck]|klik|клик|tıkla|クリック|点击|點擊|클릭", re.IGNORECASE
)
DERIVED = re.compile(
    r"[/%]|\b(per|pro|por|par|cp\w|ctr|to|other|all other)\b|cost|cust|kost|coût|rate|単価|率"
    r"|through|conv|uni[qck]|valid|share|fee|[uú]nic|ユニーク|einzig",
    re.IGNORECASE,
)
# All clicks, and link clicks, are the two that platforms offer as the clicks.
RIVAL_CLICKS = re.compile(r"[(（]|l[iäe]nk|lien|enlace|リンク|링크|链接", re.IGNORECASE)
IMPRESSION_WORD = re.compile(r"impr|shown|seen|served", re.IGNORECASE)
TYPICAL_IMPRESSIONS = 20  # in a row of counts


@dataclass(frozen=True)
class Columns:
    """How to read one table."""

    roles: Mapping[str, str]  # role → column; "event" where rows say "impression" or "click"
    # Further columns for a role, read where the first is empty: spend in another currency, or
    # the headline of another type of ad.
    stand_ins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    counts_ones: bool = False  # its impressions are 1 in every row that was looked at

    @property
    def of_events(self) -> bool:
        """Whether each row is one impression."""
        return self.counts_ones or "impressions" not in self.roles

    @property
    def used(self) -> list[str]:
        return list(dict.fromkeys([*self.roles.values(), *sum(self.stand_ins.values(), ())]))

    def of(self, role: str) -> tuple[str, ...]:
        return (self.roles[role], *self.stand_ins.get(role, ())) if role in self.roles else ()


def find_columns(
    table: Table, roles: Collection[str], options: ReadOptions, *, events: bool, ask: bool = True
) -> Columns:
    """The column of each of these roles that the table has.

    With `events`, a table may have a row for each impression. Without `ask`, a role that would
    need a question is left out.
    """
    given = {role: name for role, name in options.chosen.items() if role in roles}
    found = {role: find_column(table, name) for role, name in given.items() if name}
    stand_ins = {}
    for role in (role for role in roles if role not in given):
        taken = [name for other, name in found.items() if {role, other} != SHARE_A_COLUMN]
        fitting = _fitting(table, role, [c for c in table.columns if c not in taken])
        if len(fitting) > 1 and role in DECISIVE_ROLES and _differ(table, fitting):
            if ask:
                question = f"{table.name} has more than one column for {role.replace('_', ' ')}."
                raise _question(table, question, role, found, first=fitting)
        elif fitting:
            found[role] = fitting[0]
            if role in ("spend", "title") and len(fitting) > 1:
                stand_ins[role] = tuple(fitting[1:])
    if "period_start" in found.keys() - given.keys() and _starts_are_the_ads(table, found):
        found = {role: name for role, name in found.items() if not role.startswith("period_")}
    if "spend" in found and "currency" in roles and "currency" not in found | given:
        coded = (c for c in table.columns if c not in found.values() and holds_currencies(table, c))
        found |= dict(zip(["currency"], coded, strict=False))
    if events and "impressions" not in found:
        found = _with_event_column(table, found)
    if ask:
        _check_counts(table, found, given, events=events)
        _check_dates(table, found, given, dated=options.first_day is not None)
        if "spend" in roles and "spend" not in found | given:
            _check_spend(table, found)
    return Columns({role: found[role] for role in (*roles, "event") if role in found}, stand_ins)


def _fitting(table: Table, role: str, free: Sequence[str]) -> list[str]:
    """The best-named columns that hold something. An empty column of counts holds zeros."""
    tiers = columns_by_tier(free, role)
    for tier in tiers:
        filled = [column for column in tier if table.is_filled(column)]
        if role in PERIOD_ROLES:
            filled = [column for column in filled if _may_hold_periods(table, column)]
        if filled:
            return filled
    keeps_empty = table.cut_short or role in ("impressions", "clicks")
    return next(filter(None, tiers), [])[:1] if keeps_empty else []


def _may_hold_periods(table: Table, column: str) -> bool:
    """The German for day is "Tag". A column called Date is one, however it is written."""
    if column.casefold() in ("date", "day") or holds_dates(table, column):
        return True
    numbers = whole_numbers(table, column)  # a spreadsheet's day numbers, or months like 202703
    return meaning_of(column) in ("day", "month") and min(numbers or [0]) > 10_000


def _starts_are_the_ads(table: Table, found: Mapping[str, str]) -> bool:
    """A "Start date" is each row's day in LinkedIn's reports, and when the ad began in others."""
    start = found["period_start"]
    if meaning_of(start) != "start" or "UTC" in start:
        return False
    naming = [
        column for role in (*NAMING_ROLES, "image") for column in candidate_columns(table, role)
    ]
    pairs = table.combinations([*naming, start])
    if len(pairs) > len({pair[:-1] for pair in pairs}):  # an ad has several
        return False
    with suppress(ChoiceNeededError):
        if window := title_window(table):
            starts = (parse_periods(table.distinct(start), order).values() for order in DATE_ORDERS)
            return not any(len(days) == 1 and min(days)[0] >= window.first_day for days in starts)
    return "period_end" not in found


def _differ(table: Table, columns: Sequence[str]) -> bool:
    places = [table.columns.index(column) for column in columns]
    return table.cut_short or any(len({row.cells[at] for at in places}) > 1 for row in table.rows)


def _with_event_column(table: Table, found: dict[str, str]) -> dict[str, str]:
    for column in [found["clicks"]] if "clicks" in found else candidate_columns(table, "event"):
        if "impression" in map(str.lower, table.distinct(column)):
            return {role: name for role, name in found.items() if role != "clicks"} | {
                "event": column
            }
    return found


def _check_counts(
    table: Table, found: Mapping[str, str], given: Mapping[str, str], *, events: bool
) -> None:
    if "event" in found:
        return
    unused = [column for column in table.columns if column not in found.values()]
    if "clicks" in found and "clicks" not in given:
        others = [column for column in unused if _may_be_clicks(table, column, found["clicks"])]
        if others:
            question = f"{table.name} has more than one column that may be the clicks."
            raise _question(table, question, "clicks", found, first=[found["clicks"], *others])
    declined = {role for role in ("impressions", "clicks") if given.get(role) == ""}
    for role, other in (("clicks", "impressions"), ("impressions", "clicks")):
        if role in found:
            continue
        near = [column for column in unused if meaning_of(column) == f"near_{role}"]
        if role == "impressions":
            near += [column for column in table.columns if meaning_of(column) in TIMED_VIEWS]
        if events:
            needed = role == "clicks" or (
                not declined and _may_hold_impressions(table, found, near)
            )
        else:
            needed = other in found or (
                not declined and bool(near or could_be_counts(table, unused))
            )
        if needed:
            question = f"{table.name} has no column with a usual name for {role}"
            question += ", only one that may count other things." if near else "."
            may_lack = role == "impressions" if events else other not in found
            raise _question(table, question, role, found, first=near, may_lack=may_lack)


def _may_be_clicks(table: Table, column: str, known: str) -> bool:
    is_rival = CLICK_WORD.search(column) and RIVAL_CLICKS.search(column)
    if meaning_of(column) or not is_rival or DERIVED.search(column):
        return False
    theirs, ours = whole_numbers(table, column), whole_numbers(table, known)
    return bool(theirs and ours and theirs != ours and 2 * sum(theirs) >= sum(ours) > 0)


def _may_hold_impressions(table: Table, found: Mapping[str, str], near: Sequence[str]) -> bool:
    """Whether a table that seems to have a row for each impression may have a count of them."""
    numbers = {
        column: sorted(values)
        for column in table.columns
        if column not in found.values() and not meaning_of(column) and not names_an_id(column)
        if (values := whole_numbers(table, column))
    }
    large = any(values[len(values) // 2] >= TYPICAL_IMPRESSIONS for values in numbers.values())
    named = any(map(IMPRESSION_WORD.search, numbers))
    return bool(near) or named or (large and not repeats_its_labels(table, found.get("date")))


def _check_spend(table: Table, found: Mapping[str, str]) -> None:
    """In a language that is in no list, only its currency shows what may be the spend."""
    money = [
        column
        for column in table.columns
        if column not in found.values() and not meaning_of(column) and table.is_filled(column)
        if CURRENCY_IN_NAME.search(column) and not DERIVED.search(column)
    ]
    if money and "impressions" in found and not meaning_of(found["impressions"]):
        question = f"{table.name} has no column with a usual name for spend, but some hold money."
        raise _question(table, question, "spend", found, first=money, may_lack=True)


def _check_dates(
    table: Table, found: Mapping[str, str], given: Mapping[str, str], *, dated: bool
) -> None:
    has_counts = any(role in found for role in ("impressions", "clicks", "event"))
    known = [role for role in PERIOD_ROLES if role in found and role != "period_end"]
    declined = any(given.get(role) == "" for role in PERIOD_ROLES)
    # Where a start had to be named, the column beside it may be the end.
    lone_start = known in (["date"], ["period_start"]) and not meaning_of(found[known[0]])
    if not has_counts or dated or declined or (known and not lone_start) or "period_end" in given:
        return
    dates = [
        column
        for column in table.columns
        if column not in found.values() and meaning_of(column) != "other_date"
        if not (table.title and meaning_of(column) in ("start", "end"))
        if not names_an_id(column) and holds_dates(table, column)
    ]
    if dates and not known:
        question = (
            f"{table.name} has no column with a usual name for the date, but some hold dates."
        )
        raise ChoiceNeededError(question, option="date", choices=[*dates, ""])
    if dates and "period_end" not in found:
        question = (
            f'{table.name}: does another column end the period that "{found[known[0]]}" starts?'
        )
        raise ChoiceNeededError(question, option="period_end", choices=[*dates, ""])


def _question(
    table: Table,
    question: str,
    role: str,
    found: Mapping[str, str],
    *,
    first: Iterable[str],
    may_lack: bool = False,
) -> ChoiceNeededError:
    """It offers every column that could be the answer, the likeliest first."""
    taken = {name for other, name in found.items() if other != role}
    free = [column for column in table.columns if column not in taken]
    if role == "date":
        free = [column for column in free if holds_dates(table, column)]
    elif role in ("impressions", "clicks"):
        counts = [c for c in free if not names_an_id(c) and whole_numbers(table, c) is not None]
        free = counts or free
    choices = list(dict.fromkeys([*first, *free])) or list(table.columns)
    return ChoiceNeededError(question, option=role, choices=[*choices, *[""] * may_lack])
