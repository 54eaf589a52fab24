"""Impressions and clicks, counted by ad, day and whatever else is known of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from adsee_engine.prediction.clicks.hashing import feature_keys
from adsee_engine.tables.numbering import number_rows

PUBLISHER, USER, AD_ID, AD_TYPE = "publisher", "user", "ad", "ad_type"
GROUPS = {PUBLISHER: "Publisher", USER: "User", AD_ID: "Ad", AD_TYPE: "Ad type"}
CONTEXT = (PUBLISHER, USER)
NO_GROUP = ""  # known, but not a feature

# The fields that have a meaning of their own. The rest go by their columns' names.
AD, CREATIVE, CAMPAIGN, ADVERTISER = "ad", "creative", "campaign", "advertiser"
CATEGORY, SIZE, FORMAT, PICTURE = "category", "picture size", "picture format", "picture"


@dataclass(frozen=True)
class Field:
    group: str
    values: list[str]  # "" where it is not known
    keys: np.ndarray  # each value's hash
    codes: np.ndarray  # each row's place in `values`

    @classmethod
    def of(
        cls, name: str, group: str, cells: Sequence[str], codes: np.ndarray | None = None
    ) -> Self:
        """`cells` holds each row's value, or with `codes` the values that those point to."""
        values = sorted(set(cells))
        places = {value: place for place, value in enumerate(values)}
        recoded = np.array([places[cell] for cell in cells], np.min_scalar_type(len(values)))
        recoded = recoded if codes is None else recoded[codes]
        return cls(group, values, feature_keys(name, values), recoded)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, codes=self.codes[rows])

    @property
    def known(self) -> np.ndarray:
        """Whether each value says anything."""
        return np.array([bool(value) for value in self.values], bool)

    @property
    def present(self) -> np.ndarray:
        """Whether each value is in any row."""
        found = np.zeros(len(self.values), bool)
        found[self.codes] = True
        return found

    @property
    def count(self) -> int:
        return int((self.present & self.known).sum())

    def sums(self, counts: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, counts, len(self.values))


@dataclass(frozen=True)
class ClickLog:
    fields: dict[str, Field]
    day: np.ndarray  # ordinals; 0 where the log has no dates
    impressions: np.ndarray
    clicks: np.ndarray
    multimedia: np.ndarray | None = None  # a row for each value of PICTURE; NaN where it has none

    def __len__(self) -> int:
        return len(self.impressions)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            fields={name: field[rows] for name, field in self.fields.items()},
            day=self.day[rows],
            impressions=self.impressions[rows],
            clicks=self.clicks[rows],
        )

    def names_in(self, *groups: str) -> list[str]:
        return [name for name, field in self.fields.items() if field.group in groups]

    def numbered(self, names: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """A number for each distinct combination of these fields, and one row for each number."""
        return number_rows((self.fields[name].codes for name in names), len(self))

    def summed(self, *, by_day: bool = False) -> Self:
        """Equal rows as one. An ad's rows lie together, which keeps the model's reads close."""
        names = sorted(self.fields, key=lambda name: self.fields[name].group in CONTEXT)
        columns = [self.fields[name].codes for name in names]
        if by_day and len(self):
            columns.append(self.day - self.day.min())
        numbers, examples = number_rows(columns, len(self))
        return replace(
            self,
            fields={name: field[examples] for name, field in self.fields.items()},
            day=self.day[examples] if by_day else np.zeros(len(examples), np.int32),
            impressions=np.bincount(numbers, self.impressions).astype(np.int64),
            clicks=np.bincount(numbers, self.clicks).astype(np.int64),
        )

    def with_counts(self, impressions: np.ndarray, clicks: np.ndarray) -> Self:
        """Rows that are left with no impressions are dropped."""
        return replace(self, impressions=impressions, clicks=clicks)[impressions > 0]

    def main_rows(self, name: str) -> np.ndarray:
        """For each value of a field that is in any row, the row with the most impressions."""
        field = self.fields[name]
        most = np.zeros(len(field.values), np.int64)
        np.maximum.at(most, field.codes, self.impressions)
        rows, chosen = np.flatnonzero(self.impressions == most[field.codes]), np.full(len(most), -1)
        chosen[field.codes[rows]] = rows
        return chosen[chosen >= 0]


def stacked(logs: Sequence[ClickLog]) -> ClickLog:
    """One after another. They have the same fields."""
    fields = {}
    for name, first in logs[0].fields.items():
        parts = [log.fields[name] for log in logs]
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = np.concatenate([p.codes + start for p, start in zip(parts, starts, strict=False)])
        cells = [value for part in parts for value in part.values]
        fields[name] = Field.of(name, first.group, cells, codes)
    counts = zip(*((log.day, log.impressions, log.clicks) for log in logs), strict=True)
    return ClickLog(fields, *map(np.concatenate, counts))
