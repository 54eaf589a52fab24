"""Rate ratios that are not fooled by which ads the server chose to show, or when.

`spread` is the variance of the log ratio between an ad's two arms (2τ²), which more traffic does
not shrink.
"""

import math
from typing import NamedTuple

import numpy as np

from adsee_engine.experiments.counts import ArmPair, Floats, Integers, Mask, numbered, sums_by
from adsee_engine.experiments.estimate import Estimate

FEWEST_UNITS = 5  # fewer cannot show their own spread
SPREAD_STEPS = 12
HALF_CLICK = 0.5  # given to both arms when one has no clicks, so that the ratio is finite
NEARLY_ALL = 1 - 1e-9  # of a sum; what is left may be rounding alone


class Terms(NamedTuple):
    """Each unit's share of the Mantel-Haenszel ratio ΣR/ΣQ."""

    r: Floats
    q: Floats
    w: Floats
    noise: Floats  # the variance of R − Q from clicks being random

    @classmethod
    def of(cls, pairs: ArmPair) -> "Terms":
        n0, n1, total = pairs.control_impressions, pairs.treatment_impressions, pairs.impressions
        c0, c1 = pairs.control_clicks, pairs.treatment_clicks
        w = n0 * n1 / total
        # Greenland and Robins's variance for a ratio of proportions.
        noise = np.maximum(w * (c0 + c1) - c0 * c1, 0.01 * w * (c0 + c1)) / total
        return cls(c1 * n0 / total, c0 * n1 / total, w, noise)

    def summed(self, groups: Integers) -> "Terms":
        position = numbered(groups)[1]
        return Terms(*(sums_by(position, values) for values in self))

    def damped(self, spread: float, click_rate: float) -> "Terms":
        damping = 1 + spread * click_rate * self.w
        return Terms(self.r / damping, self.q / damping, self.w / damping, self.noise / damping**2)

    def jackknife_variance(self) -> float | None:
        return jackknife_variance(self.r, self.q, top=self.r.sum(), bottom=self.q.sum())


def paired_estimate(
    pairs: ArmPair, *, spread: float = 0.0, groups: Integers | None = None, jackknife: bool = True
) -> Estimate:
    """The ratio within the strata in `pairs`. `groups` gives each one's ad or day, which is what
    is damped, and what the jackknife leaves out.

    The error is never less than what chance in the clicks alone would give. With no jackknife,
    `spread` is taken as known.
    """
    plain = Terms.of(pairs) if groups is None else Terms.of(pairs).summed(groups)
    terms = plain.damped(spread, pairs.click_rate)
    r, q, noise = terms.r.sum(), terms.q.sum(), terms.noise.sum()
    clicked = bool(q), bool(r)
    if not all(clicked):
        scale = terms.w.sum() / plain.w.sum()
        share = pairs.treatment_impressions.sum() / pairs.impressions.sum()
        # Half a click in an arm of average size, so that equal rates stay equal.
        added = 2 * HALF_CLICK * scale * share * (1 - share)
        r, q, noise = r + added, q + added, noise + added * scale
    variance = noise / (r * q)
    units = effective_units(terms.w)
    seen = terms.jackknife_variance() if jackknife else None
    if seen is None:
        return Estimate(math.log(r / q), math.sqrt(variance + spread / units), math.inf, *clicked)
    return Estimate(math.log(r / q), math.sqrt(max(seen, variance)), max(units - 1, 1.0))


def paired_spread(pairs: ArmPair, ads: Integers) -> float:
    """Estimate 2τ² from how each ad's clicks divide between its arms, stratum by stratum."""
    if not (pairs.control_clicks.any() and pairs.treatment_clicks.any()):
        return 0.0
    position = numbered(ads)[1]
    informative = (sums_by(position, pairs.clicks) > 0)[position]
    pairs, position = pairs[informative], numbered(ads[informative])[1]
    plain, rate, clicks = Terms.of(pairs).summed(position), pairs.click_rate, pairs.clicks
    spread = 0.0
    for _ in range(SPREAD_STEPS):
        terms = plain.damped(spread, rate)
        exposure = pairs.treatment_impressions * (terms.r.sum() / terms.q.sum())
        share = exposure / (exposure + pairs.control_impressions)
        information = sums_by(position, clicks * share * (1 - share))
        deviation = sums_by(position, pairs.treatment_clicks - clicks * share) / information
        spread = spread_step(deviation, max(1 - rate, 0.01) / information, spread)
    return spread


def spread_step(deviation: Floats, noise: Floats, spread: float) -> float:
    """One step towards the restricted maximum-likelihood variance between units."""
    weight = 1 / (noise + spread)
    excess = (weight**2 * (deviation**2 - noise)).sum() / (weight**2).sum()
    return max(float(excess + 1 / weight.sum()), 0.0)


def jackknife_variance(
    top_lost: Floats, bottom_lost: Floats, *, top: float, bottom: float
) -> float | None:
    """Of log(top/bottom), from what each loses when one unit at a time is left out."""
    if top_lost.max() >= NEARLY_ALL * top or bottom_lost.max() >= NEARLY_ALL * bottom:
        return None
    left_out = np.log((top - top_lost) / (bottom - bottom_lost))
    return float((len(left_out) - 1) * left_out.var())


def effective_units(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())


def unpaired_estimate(
    cells: ArmPair, *, strata: Integers, ads: Integers, spread: float, jackknife: bool = True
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


def unpaired_spread(ads: ArmPair) -> float:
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
