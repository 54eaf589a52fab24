"""Impressions and clicks by arm, ad and period: all that the statistics need from a log."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date

import numpy as np
from numpy.typing import NDArray

from adsee_engine.counts.count import Count, breakdown_parts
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
    breakdown: Mapping[str, Labels]  # by kind; "" where a row is not split by that kind
    currency: Labels  # "" where a row has no money, or does not say
    first_day: Integers  # ordinals; 0 where the log has no dates
    last_day: Integers
    impressions: Floats
    clicks: Floats
    spend: Floats  # NaN where a row has none
    conversions: Floats
    revenue: Floats
    reach: Floats

    @classmethod
    def of(cls, records: Sequence[Count], *, edit_kinds: Sequence[str] | None = None) -> "Counts":
        impressions = np.array([record.impressions for record in records], dtype=float)
        conversions = np.array([record.conversions for record in records], dtype=float)
        converted = conversions > 0
        if converted.any() and not impressions[converted].any():
            # Conversions have rows of their own, so none is missing from the rows of impressions.
            conversions[impressions > 0] = 0
        return cls(
            arm=Labels.of([record.arm for record in records]),
            ad=Labels.of([record.ad_id for record in records]),
            category=Labels.of([record.category for record in records]),
            edit_kind=Labels.of(edit_kinds or [""] * len(records)),
            breakdown=_breakdown(records),
            currency=Labels.of([r.currency if r.spend or r.revenue else "" for r in records]),
            first_day=_ordinals(record.first_day for record in records),
            last_day=_ordinals(record.last_day for record in records),
            impressions=impressions,
            clicks=np.array([record.clicks for record in records], dtype=float),
            spend=np.array([record.spend for record in records], dtype=float),
            conversions=conversions,
            revenue=np.array([record.revenue for record in records], dtype=float),
            reach=np.array([record.reach for record in records], dtype=float),
        )

    def __getitem__(self, wanted: Mask) -> "Counts":
        return self if wanted.all() else self.at(np.flatnonzero(wanted))

    def at(self, rows: Integers) -> "Counts":
        return Counts(
            breakdown={kind: values[rows] for kind, values in self.breakdown.items()},
            **{name: column[rows] for name, column in vars(self).items() if name != "breakdown"},
        )

    @property
    def days_covered(self) -> int | None:
        dated = (self.first_day > 0) & (self.impressions > 0)
        if not dated.any():
            return None
        return int(self.last_day[dated].max() - self.first_day[dated].min() + 1)

    @property
    def currencies(self) -> list[str]:
        """Those of the whole experiment, even where these are only some of its rows."""
        return [name for name in self.currency.names if name]


@dataclass(frozen=True)
class ArmPair:
    """The control's and the treatment's counts for each unit, such as an ad or a day."""

    units: Integers
    control_impressions: Floats
    control_clicks: Floats
    treatment_impressions: Floats
    treatment_clicks: Floats

    @classmethod
    def by(cls, units: Integers, counts: Counts, treated: Mask) -> "ArmPair":
        """Sum `counts`, which hold two arms, over the rows of each unit."""
        distinct, position = numbered(units)
        sums = [
            sums_by(position, values * side)
            for side in (~treated, treated)
            for values in (counts.impressions, counts.clicks)
        ]
        return cls(distinct, *sums)

    def __getitem__(self, rows: Mask | Integers) -> "ArmPair":
        return ArmPair(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.units)

    def summed(self, groups: Integers) -> "ArmPair":
        """With each unit's group as the new unit."""
        distinct, position = numbered(groups)
        return ArmPair(
            distinct, *(sums_by(position, values) for arm in self.arms for values in arm)
        )

    def paired(self) -> "ArmPair":
        return self[self.in_both_arms]

    @property
    def in_both_arms(self) -> Mask:
        return (self.control_impressions > 0) & (self.treatment_impressions > 0)

    @property
    def arms(self) -> list[tuple[Floats, Floats]]:
        """The control's impressions and clicks, then the treatment's."""
        return [
            (self.control_impressions, self.control_clicks),
            (self.treatment_impressions, self.treatment_clicks),
        ]

    @property
    def impressions(self) -> Floats:
        return self.control_impressions + self.treatment_impressions

    @property
    def clicks(self) -> Floats:
        return self.control_clicks + self.treatment_clicks

    @property
    def click_rate(self) -> float:
        return float(self.clicks.sum() / self.impressions.sum())


def numbered(keys: Integers) -> tuple[Integers, Integers]:
    """The distinct keys in order, and each row's place among them."""
    if not len(keys) or np.ptp(keys) > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    # Keys that lie close together need no sorting.
    lowest = keys.min()
    present = np.bincount(keys - lowest) > 0
    return np.flatnonzero(present) + lowest, (np.cumsum(present) - 1)[keys - lowest]


def sums_by(position: Integers, values: Floats) -> Floats:
    return np.bincount(position, values).astype(float, copy=False)


def _breakdown(records: Sequence[Count]) -> dict[str, Labels]:
    places: dict[tuple[str, str], int] = {}
    codes = np.array(
        [places.setdefault((r.breakdown_by, r.breakdown), len(places)) for r in records]
    )
    parts = [breakdown_parts(*written) for written in places]
    return {
        kind: Labels.of([part.get(kind, "") for part in parts], codes)
        for kind in sorted({kind for part in parts for kind in part})
    }


def _ordinals(days: Iterable[date | None]) -> Integers:
    return np.array([day.toordinal() if day else 0 for day in days], dtype=np.int64)
