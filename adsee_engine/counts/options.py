"""The user's answers about a report: which column is which, and what its counts do to others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import plain_name
from adsee_engine.tables import DATE_ORDERS, DECIMAL_MARKS, ChoiceNeededError, Table

# What a column can hold, and its name on screen.
ROLES = {
    "arm": "Arm",
    "ad": "Ad",
    "ad_id": "Ad id",
    "ad_name": "Ad name",
    "image": "Image file",
    "asset": "Asset name",
    "creative": "Creative",
    "title": "Headline",
    "category": "Category",
    "advertiser": "Advertiser",
    "campaign": "Campaign",
    "ad_group": "Ad group or set",
    "audience": "Audience",
    "placement": "Placement",
    "date": "Date",
    "week": "Week",
    "month": "Month",
    "period_start": "Period start",
    "period_end": "Period end",
    "impressions": "Impressions",
    "clicks": "Clicks",
    "spend": "Spend",
    "currency": "Currency",
    "conversions": "Conversions",
    "revenue": "Revenue",
    "reach": "Reach",
    "video_plays": "Video plays",
    "video_2s": "2-second plays",
    "video_3s": "3-second plays",
    "video_6s": "6-second plays",
    "video_15s": "ThruPlays",
    "video_25": "Plays to 25%",
    "video_50": "Plays to 50%",
    "video_75": "Plays to 75%",
    "video_95": "Plays to 95%",
    "video_100": "Plays to 100%",
}
PERIOD_ROLES = ("date", "week", "month", "period_start", "period_end")
FORMATS = ("date_order", "decimal_mark")
T = TypeVar("T")
# The options that answer a question, other than by naming a column or a sheet.
CHOICES = {
    "date_order": DATE_ORDERS,
    "decimal_mark": DECIMAL_MARKS,
    "repeats": ("latest", "add"),
    "overlap": ("replace", "add", "keep"),
    "renamed": ("yes", "no"),
}


@dataclass(frozen=True)
class ReadOptions:
    """In `columns`, a role that is absent or None goes by its usual names, and "" has no column."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    sheet: str | None = None  # the only one to read
    date_order: str | None = None
    decimal_mark: str | None = None
    first_day: date | None = None  # the range of a report that gives none
    last_day: date | None = None
    repeats: str | None = None  # for rows that repeat within a file
    overlap: str | None = None  # for counts that do not fit those already there
    renamed: str | None = None  # whether new names stand for stored ones that are absent
    groups: Mapping[str, str] = field(default_factory=dict)  # the click model's, by column

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if (answer := getattr(self, option)) not in (None, *choices):
                raise InputError(f'{option} cannot be "{answer}". Choose {" or ".join(choices)}.')
        if unknown := sorted(self.columns.keys() - ROLES.keys()):
            raise InputError(
                f'No column is read as "{unknown[0]}". Choose among {", ".join(ROLES)}.'
            )
        first, last = self.first_day, self.last_day
        if bool(first) != bool(last) or (first and last and first > last):
            raise InputError("Give both a first day (--from) and a last (--to), in order.")

    @property
    def chosen(self) -> dict[str, str]:
        return {role: name for role, name in self.columns.items() if name is not None}

    def answering(self, option: str, answer: Any) -> "ReadOptions":
        """With the answer to a `ChoiceNeededError`, or a column for a role."""
        if option in ROLES:
            return replace(self, columns={**self.columns, option: answer})
        return replace(self, **{option: answer})

    def recalling(self, answers: Mapping[str, str], tables: Sequence[Table]) -> "ReadOptions":
        """With an earlier load's columns, where these tables have them and none is changed."""
        columns = {
            role: name
            for role, name in answers.items()
            if role in ROLES and (not name or all(name in table.columns for table in tables))
        }
        taken = set(self.chosen.values())
        free = {role: name for role, name in columns.items() if name not in taken}
        return replace(self, columns=free | self.chosen)

    def among(self, table: Table, tables: Sequence[Table]) -> "ReadOptions":
        """For one of several tables: a column that was named for another is not looked for here."""

        def has(one: Table, name: str) -> bool:
            return plain_name(name) in map(plain_name, one.columns)

        columns = {
            role: name
            for role, name in self.chosen.items()
            if has(table, name) or not any(has(other, name) for other in tables)
        }
        return replace(self, columns=columns)

    def answers(self) -> dict[str, str]:
        """Those that will hold for the next export of the same report."""
        return self.chosen | {name: getattr(self, name) for name in FORMATS if getattr(self, name)}


def question_about(option: str, question: str) -> ChoiceNeededError:
    return ChoiceNeededError(question, option=option, choices=CHOICES[option])


def read_remembering(
    read: Callable[[ReadOptions], T], options: ReadOptions, answers: Mapping[str, str]
) -> T:
    """How an earlier file wrote dates and numbers settles only what this one leaves open."""
    try:
        return read(options)
    except ChoiceNeededError as question:
        option = question.option
        is_usable = answers.get(option) not in (None, question.unlikely)
        if option not in FORMATS or not is_usable or getattr(options, option):
            raise
    return read_remembering(read, options.answering(option, answers[option]), answers)
