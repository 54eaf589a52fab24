"""The rate ratio between arms whose ads do not pair up.

`spread` is the relative variance of click rate between the ads of one arm.
"""

import math
from typing import NamedTuple

import numpy as np

from adsee_engine.experiments.counts import Floats, Integers, Mask, Sides, numbered, sums_by
from adsee_engine.experiments.estimate import Estimate
from adsee_engine.experiments.estimators import (
    HALF_CLICK,
    SPREAD_STEPS,
    effective_units,
    jackknife_variance,
    spread_step,
)


def unpaired_estimate(
    cells: Sides, *, strata: Integers, ads: Integers, spread: float, jackknife: bool = True
) -> Estimate:
    """Compare the arms' typical ads within strata, each ad weighted by its evidence and not by
    its traffic. A cell is one ad in one stratum, and every stratum has both arms."""
    stratum, ad, rate = numbered(strata)[1], numbered(ads)[1], cells.click_rate
    clicked = [bool(clicks.any()) for _, clicks in cells.arms]
    added = 0.0 if all(clicked) else HALF_CLICK
    arms = [_WeightedArm.of(*arm, stratum, ad, spread * rate) for arm in cells.arms]
    log_sums, variances, freedoms = [], [], []
    for (shown, clicks), own, other in zip(cells.arms, arms, reversed(arms), strict=True):
        # What one impression or click adds to the arm's side of the Mantel-Haenszel ratio.
        worth = own.weight * other.stratum_shown / (own.stratum_shown + other.stratum_shown)
        exposure = sums_by(ad, worth * shown)
        total = (worth * clicks).sum() + added * exposure.sum() / shown.sum()
        noise = (worth**2 * shown).sum() / exposure.sum() / total
        units = effective_units(exposure)
        seen = own.jackknife_variance(other, ad, exposure > 0) if jackknife else None
        log_sums.append(math.log(total))
        variances.append(noise + spread / units if seen is None else max(seen, noise))
        freedoms.append(max(units - 1, 1.0))
    welch = sum(variances) ** 2 / sum(v**2 / f for v, f in zip(variances, freedoms, strict=True))
    return Estimate(log_sums[1] - log_sums[0], math.sqrt(sum(variances)), welch, *clicked)


class _WeightedArm(NamedTuple):
    """For each cell: its ad's weight, its weighted counts, and those of its whole stratum."""

    weight: Floats
    shown: Floats
    clicks: Floats
    stratum_shown: Floats
    stratum_clicks: Floats

    @classmethod
    def of(
        cls, shown: Floats, clicks: Floats, stratum: Integers, ad: Integers, damping: float
    ) -> "_WeightedArm":
        weight = 1 / (1 + damping * sums_by(ad, shown))[ad]
        own = shown * weight, clicks * weight
        return cls(weight, *own, *(sums_by(stratum, values)[stratum] for values in own))

    def jackknife_variance(self, other: "_WeightedArm", ad: Integers, ran: Mask) -> float | None:
        """Leaving an ad out also takes weight from its strata, so both sides of the ratio move."""
        both = self.stratum_shown + other.stratum_shown
        rest = both - self.shown
        own_lost = self.stratum_clicks / both - (self.stratum_clicks - self.clicks) / rest
        other_lost = self.stratum_shown / both - (self.stratum_shown - self.shown) / rest
        return jackknife_variance(
            sums_by(ad, own_lost * other.stratum_shown)[ran],
            sums_by(ad, other_lost * other.stratum_clicks)[ran],
            top=(self.clicks * other.stratum_shown / both).sum(),
            bottom=(other.clicks * self.stratum_shown / both).sum(),
        )


def unpaired_spread(ads: Sides) -> float:
    """Estimate the relative variance of click rate between the ads of one arm."""
    arms = [(n[n > 0], c[n > 0]) for n, c in ads.arms if c[n > 0].any()]
    overall, spread = ads.click_rate, 0.0
    for _ in range(SPREAD_STEPS if arms else 0):
        expected = []
        for impressions, clicks in arms:
            damping = 1 + spread * overall * impressions
            expected.append(impressions * (clicks / damping).sum() / (impressions / damping).sum())
        means = np.concatenate(expected)
        deviation = np.concatenate([clicks for _, clicks in arms]) / means - 1
        spread = spread_step(deviation, 1 / means, spread)
    return spread
