"""Impressions and clicks by arm, ad and period: all that the statistics need from a log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Count(NamedTuple):
    """What one ad got in one arm, period and breakdown. A label that is not known is ""."""

    arm: str
    ad_id: str = ""
    creative: str = ""  # the first digits of a stored picture's content hash
    category: str = ""
    first_day: date | None = None
    last_day: date | None = None
    breakdown_by: str = ""  # the kinds of column that split the rows, such as "day, age"
    breakdown: str = ""  # their values in this row
    impressions: int = 0
    clicks: int = 0
    spend: float | None = None
    conversions: float | None = None


LABEL_FIELDS = Count._fields.index("impressions")


def summed(counts: Iterable[Count]) -> list[Count]:
    """One count for each distinct set of labels."""
    totals: dict[tuple[object, ...], Count] = {}
    for count in counts:
        key = count[:LABEL_FIELDS]
        if known := totals.get(key):
            count = Count._make(
                (*key, *map(_add_figures, known[LABEL_FIELDS:], count[LABEL_FIELDS:]))
            )
        totals[key] = count
    return list(totals.values())


def _add_figures(one: Any, other: Any) -> Any:
    return None if one is None or other is None else one + other


@dataclass(frozen=True)
class Labels:
    """A column of text, coded as positions in its sorted names."""

    names: tuple[str, ...]
    codes: Integers

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        names = tuple(sorted(set(texts)))
        position = {name: code for code, name in enumerate(names)}
        return cls(names, np.array([position[text] for text in texts], dtype=np.int64))

    def __getitem__(self, rows: Mask) -> "Labels":
        return Labels(self.names, self.codes[rows])

    def equals(self, name: str) -> Mask:
        return self.codes == (self.names.index(name) if name in self.names else -1)

    def present(self) -> list[str]:
        return [self.names[code] for code in np.unique(self.codes)]


@dataclass(frozen=True)
class Counts:
    """`Count` records as columns."""

    arm: Labels
    ad: Labels
    category: Labels
    edit_kind: Labels
    first_day: Integers  # ordinals; 0 where the log has no dates
    last_day: Integers
    impressions: Floats
    clicks: Floats
    spend: Floats  # NaN where the log has none
    conversions: Floats

    @classmethod
    def of(cls, records: Sequence[Count], *, edit_kinds: Sequence[str] | None = None) -> "Counts":
        return cls(
            arm=Labels.of([record.arm for record in records]),
            ad=Labels.of([record.ad_id for record in records]),
            category=Labels.of([record.category for record in records]),
            edit_kind=Labels.of(edit_kinds or [""] * len(records)),
            first_day=_ordinals(record.first_day for record in records),
            last_day=_ordinals(record.last_day for record in records),
            impressions=np.array([record.impressions for record in records], dtype=float),
            clicks=np.array([record.clicks for record in records], dtype=float),
            spend=np.array([record.spend for record in records], dtype=float),
            conversions=np.array([record.conversions for record in records], dtype=float),
        )

    def __getitem__(self, rows: Mask) -> "Counts":
        return Counts(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    @property
    def days_covered(self) -> int | None:
        dated = (self.first_day > 0) & (self.impressions > 0)
        if not dated.any():
            return None
        return int(self.last_day[dated].max() - self.first_day[dated].min() + 1)


@dataclass(frozen=True)
class Sides:
    """The control's and the treatment's counts for each unit, such as an ad or a day."""

    units: Integers
    control_impressions: Floats
    control_clicks: Floats
    treatment_impressions: Floats
    treatment_clicks: Floats

    @classmethod
    def by(cls, units: Integers, counts: Counts, treated: Mask) -> "Sides":
        """Sum `counts`, which hold two arms, over the rows of each unit."""
        distinct, position = np.unique(units, return_inverse=True)
        sums = [
            np.bincount(position, values * side, len(distinct)).astype(float)
            for side in (~treated, treated)
            for values in (counts.impressions, counts.clicks)
        ]
        return cls(distinct, *sums)

    def __getitem__(self, rows: Mask | slice) -> "Sides":
        return Sides(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.units)

    def paired(self) -> "Sides":
        """The units that both arms were shown in."""
        return self[(self.control_impressions > 0) & (self.treatment_impressions > 0)]

    @property
    def impressions(self) -> Floats:
        return self.control_impressions + self.treatment_impressions

    @property
    def clicks(self) -> Floats:
        return self.control_clicks + self.treatment_clicks


def _ordinals(days: Iterable[date | None]) -> Integers:
    return np.array([day.toordinal() if day else 0 for day in days], dtype=np.int64)
