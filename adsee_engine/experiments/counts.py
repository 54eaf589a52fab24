"""Impressions and clicks by arm, ad and period: all that the statistics need from a log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date

import numpy as np
from numpy.typing import NDArray

from adsee_engine.counts.count import Count
from adsee_engine.counts.labels import Labels

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]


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
