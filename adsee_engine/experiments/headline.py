"""Choose the soundest test that the data allows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from adsee_engine.experiments.counts import Counts, Integers, Mask, Sides
from adsee_engine.experiments.estimate import ALPHA, NO_LIMITS, Estimate, Interval
from adsee_engine.experiments.estimators import (
    FEWEST_UNITS,
    paired_estimate,
    paired_spread,
    unpaired_estimate,
    unpaired_spread,
)

FEWEST_DAYS = 3
SMALLEST_PAIRED_SHARE = 0.25  # of the smaller arm's traffic; less is a few ads in common by chance


class Method(StrEnum):
    WITHIN_ADS = "within-ad Mantel-Haenszel, damped, with a jackknife over ads"
    BETWEEN_ADS = "between ads, weighted by evidence, with a jackknife over ads"
    WITHIN_DAYS = "within-day Mantel-Haenszel, with a jackknife over days"
    COUNTS = "ratio of click rates, taking impressions as independent"


EXPLANATIONS = {
    Method.WITHIN_ADS: "Each ad is compared with its own other version, so it does not matter "
    "which ads the server favoured.",
    Method.BETWEEN_ADS: "The ads do not pair up, so the arms' typical ads are compared. "
    "Any other difference between the two sets of ads is part of this lift.",
    Method.WITHIN_DAYS: "There are too few ads to see how ads differ, so the arms are compared "
    "day by day. The result holds for these ads only.",
    Method.COUNTS: "There are too few ads and days to see how they differ, so the interval "
    "allows for chance in the clicks alone. The result holds for these ads and days only.",
}


@dataclass(frozen=True)
class Headline:
    estimate: Estimate
    method: Method
    units: Sides  # what the method compared: ads, days, or whatever pairs up
    spread: float
    too_early: bool = False  # the log has dates, but too few to show how days differ

    def always_valid_interval(self, alpha: float = ALPHA) -> Interval:
        return NO_LIMITS if self.too_early else self.estimate.always_valid_interval(alpha)


def side_by_side(counts: Counts, control: str, treatment: str) -> Counts:
    """The two arms' rows, on the days when both ran if there are any."""
    both = counts[counts.arm.equals(control) | counts.arm.equals(treatment)]
    shared = Sides.by(both.first_day, both, both.arm.equals(treatment)).paired().units
    return both[np.isin(both.first_day, shared)] if len(shared) else both


def headline(counts: Counts, treatment: str, *, like: Headline | None = None) -> Headline | None:
    """The lift of `treatment` over the other arm in `counts`; None if nothing can be compared.

    A part of an experiment passes the whole as `like`, and borrows its method and spread: two ads
    cannot show how much ads differ.
    """
    treated = counts.arm.equals(treatment)
    shown = counts.impressions > 0
    if not ((shown & treated).any() and (shown & ~treated).any() and counts.clicks[shown].any()):
        return None
    named = ~counts.ad.equals("")
    ads = Sides.by(counts.ad.codes[named], counts[named], treated[named])
    pairs = ads.paired()
    method = like.method if like else _method_for_ads(ads, pairs)
    estimate_of: Callable[..., Estimate]
    spread_of: Callable[[Sides], float]
    if method is Method.WITHIN_ADS:
        units, spread_of, estimate_of = pairs, paired_spread, paired_estimate
    elif method is Method.BETWEEN_ADS:
        units, spread_of, estimate_of = ads[ads.impressions > 0], unpaired_spread, unpaired_estimate
    else:
        return _for_few_ads(counts, treated)
    if not all(map(np.any, (units.control_impressions, units.treatment_impressions, units.clicks))):
        return None
    spread = like.spread if like else spread_of(units)
    estimate = estimate_of(units, spread=spread, jackknife=like is None)
    if like:  # the spread is as uncertain here as it was there
        estimate = replace(estimate, degrees_of_freedom=like.estimate.degrees_of_freedom)
    return Headline(estimate, method, units, spread)


def _method_for_ads(ads: Sides, pairs: Sides) -> Method | None:
    if _pairs_up(ads, pairs):
        return Method.WITHIN_ADS if len(pairs) >= FEWEST_UNITS else None
    sizes = map(np.count_nonzero, (ads.control_impressions, ads.treatment_impressions))
    return Method.BETWEEN_ADS if min(sizes) >= FEWEST_UNITS and ads.clicks.any() else None


def _pairs_up(units: Sides, pairs: Sides) -> bool:
    return bool(pairs.clicks.any()) and (
        pairs.control_impressions.sum() >= SMALLEST_PAIRED_SHARE * units.control_impressions.sum()
        or pairs.treatment_impressions.sum()
        >= SMALLEST_PAIRED_SHARE * units.treatment_impressions.sum()
    )


def _for_few_ads(counts: Counts, treated: Mask) -> Headline:
    strata = _strata(counts, treated)
    width = int(strata.max()) + 1
    cells = Sides.by(counts.first_day * width + strata, counts, treated).paired()
    days = cells.units // width
    if len(np.unique(days)) >= FEWEST_DAYS and cells.clicks.any():
        # Undamped: a busy day matters more to the advertiser than a quiet one.
        estimate = paired_estimate(cells, spread=0.0, groups=days)
        return Headline(estimate, Method.WITHIN_DAYS, cells, 0.0)
    pairs = Sides.by(strata, counts, treated).paired()
    estimate = paired_estimate(pairs, spread=0.0, jackknife=False)
    too_early = (counts.days_covered or FEWEST_DAYS) < FEWEST_DAYS
    return Headline(estimate, Method.COUNTS, pairs, 0.0, too_early)


def _strata(counts: Counts, treated: Mask) -> Integers:
    """Ads if they pair up, else categories, so that like is still compared with like."""
    for labels in (counts.ad, counts.category):
        units = Sides.by(labels.codes, counts, treated)
        if len(units) > 1 and _pairs_up(units, units.paired()):
            return labels.codes
    return np.zeros_like(counts.ad.codes)
