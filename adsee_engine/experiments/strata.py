"""Like with like: the groups of rows within which two arms are compared, and their viewers."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from adsee_engine.counts.labels import Labels
from adsee_engine.experiments.counts import ArmPair, Counts, Integers, Mask, numbered, sums_by

AD, DAY, CATEGORY = "ad", "day", "category"
SMALLEST_PAIRED_SHARE = 0.25  # of the smaller arm's traffic; less is something in common by chance
MOST_EVIDENCE_LOST = 0.25  # to strata so small that they often miss an arm by chance
MOST_STRAY_CLICKS = 0.1  # parted from their impressions, as by a breakdown into kinds of click
ALL_DAYS = date.max.toordinal() + 1
# The variance of people's click rates, over the square of their mean. An export cannot show it.
PEOPLE_VARIANCE = 4.0
# Rows that differ in one of these reached different people. Any others may share their audience.
KINDS_OF_PEOPLE = frozenset({"age", "gender", "country", "region", "city", "language"})


class Strata(NamedTuple):
    kinds: tuple[str, ...]  # what the rows of a stratum have in common
    codes: Integers  # each row's stratum, numbered from 0
    sides: ArmPair  # each stratum's counts

    def each(self, values: Integers) -> Integers:
        """For each stratum, the value that its rows share."""
        shared = np.zeros(len(self.sides), np.int64)
        shared[self.codes] = values
        return shared

    @property
    def compared(self) -> Mask:
        """The rows whose stratum has both arms."""
        return self.sides.in_both_arms[self.codes]


def strata_of(
    counts: Counts, treated: Mask, *, within: Sequence[str], between_ads: bool = False
) -> Strata:
    """`within` may hold AD and DAY. Every breakdown that the arms share splits those further."""
    keys = np.zeros(len(treated), np.int64)
    if DAY in within:
        keys = numbered(periods(counts, by_ad=AD in within))[1]
    if AD in within:
        keys = keys * len(counts.ad.names) + counts.ad.codes
    strata = _strata([kind for kind in (AD, DAY) if kind in within], keys, counts, treated)
    breakdowns = {CATEGORY: counts.category, **counts.breakdown}
    # The coarsest go first, so that it is the finest that are left out when rows run short.
    for kind in sorted(breakdowns, key=lambda kind: len(breakdowns[kind].names)):
        if len(breakdowns[kind].names) > 1:
            strata = _split_if_shared(strata, kind, breakdowns[kind], counts, treated, between_ads)
    return strata


def periods(counts: Counts, *, by_ad: bool = False) -> Integers:
    """The first day of each row's period. Rows that overlap in time, as a week and its days do,
    make one period; with `by_ad`, only if they are of the same ad."""
    counted = (counts.impressions > 0) | (counts.clicks > 0)
    last = np.where(counted, counts.last_day, counts.first_day)
    if (last <= counts.first_day).all():
        return counts.first_day
    apart = counts.ad.codes.astype(np.int64) * (ALL_DAYS if by_ad else 0)
    order = np.argsort(counts.first_day + apart)
    first, reached = (counts.first_day + apart)[order], np.maximum.accumulate((last + apart)[order])
    opens = np.concatenate([[True], first[1:] > reached[:-1]])
    starts = np.empty_like(first)
    starts[order] = np.maximum.accumulate(first * opens)
    return starts - apart


def has_uneven_periods(counts: Counts, *, by_ad: bool) -> bool:
    """Whether `periods` had to join rows that cover different days."""
    shown = counts[counts.impressions > 0]
    starts = periods(shown, by_ad=by_ad)
    period = starts + shown.ad.codes.astype(np.int64) * (ALL_DAYS if by_ad else 0)
    distinct, position = numbered(period)
    ends = np.zeros_like(distinct)
    ends[position] = shown.last_day
    return bool((starts != shown.first_day).any() or (ends[position] != shown.last_day).any())


def pairs_up(units: ArmPair) -> bool:
    """Whether the arms have these units in common by design."""
    both = units.in_both_arms
    return bool(units.clicks[both].any()) and any(
        impressions[both].sum() >= SMALLEST_PAIRED_SHARE * impressions.sum()
        for impressions, _ in units.arms
    )


def _strata(kinds: Sequence[str], keys: Integers, counts: Counts, treated: Mask) -> Strata:
    codes = numbered(keys)[1]
    return Strata(tuple(kinds), codes, ArmPair.by(codes, counts, treated))


def _split_if_shared(
    strata: Strata, kind: str, values: Labels, counts: Counts, treated: Mask, between_ads: bool
) -> Strata:
    # A column may come and go between exports, so a stratum is split only if both arms have it.
    named = counts.impressions * ~values.equals("")
    has_kind = np.logical_and(*(sums_by(strata.codes, named * arm) for arm in (treated, ~treated)))
    rows = has_kind[strata.codes]
    keys = strata.codes * len(values.names) + values.codes * rows
    finer = _strata([*strata.kinds, kind], keys, counts, treated)
    whole, parts = strata.sides[has_kind], finer.sides[has_kind[finer.each(strata.codes)]]
    added = np.count_nonzero(parts.impressions) - len(whole)
    if not (added and pairs_up(parts)):
        return strata
    if _stray_clicks(parts) > MOST_STRAY_CLICKS * whole.clicks.sum():
        return strata
    observations = whole.impressions.sum()
    if between_ads:
        ads = (finer.codes * len(counts.ad.names) + counts.ad.codes) * 2 + treated
        observations = len(numbered(ads[rows & (counts.impressions > 0)])[0])
    # Each stratum costs one observation, as each mean costs a degree of freedom.
    return finer if added <= MOST_EVIDENCE_LOST * (observations - len(whole)) else strata


def _stray_clicks(sides: ArmPair) -> float:
    return float(sum(clicks[impressions == 0].sum() for impressions, clicks in sides.arms))


def repeat_viewer_variance(counts: Counts, treated: Mask) -> float:
    """What to add to the variance of the arms' log ratio; zero where the log has no reach."""
    if not (counts.reach > 0).any():
        return 0.0
    rate = counts.clicks.sum() / counts.impressions.sum()
    # A person's click rate is at most 1, which limits how much people can differ.
    variance = min(PEOPLE_VARIANCE, max(1 / rate - 1, 0))
    known = (counts.reach > 0) & (counts.impressions > 0)
    return variance * sum(_same_person_chance(counts[known & arm]) for arm in (treated, ~treated))


def _same_person_chance(arm: Counts) -> float:
    """The chance that two of an arm's impressions went to one person.

    If activity is spread exponentially over an audience of M people, n impressions have a frequency
    of 1 + n/M, and this chance is 2/M. So a day's reach gives M as well as a month's does.
    """
    group = np.zeros(len(arm.reach), np.int64)
    for kind in sorted(KINDS_OF_PEOPLE & arm.breakdown.keys()):
        values = arm.breakdown[kind]
        group = numbered(group * len(values.names) + values.codes)[1]
    shown = arm.impressions
    repeats = np.maximum(shown / arm.reach - 1, 0)
    inverse_audience = sums_by(group, shown * repeats) / sums_by(group, shown**2)
    return float(2 * (inverse_audience * (sums_by(group, shown) / shown.sum()) ** 2).sum())
