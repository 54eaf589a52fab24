"""Rate ratios that are not fooled by which ads the server chose to show.

`spread` is a variance of log click rates that more traffic does not shrink: between the two arms
of one unit (2τ²) where units pair up, and between the ads of one arm where they do not.
"""

import math
from typing import NamedTuple

import numpy as np

from adsee_engine.experiments.counts import Floats, Integers, Sides
from adsee_engine.experiments.estimate import Estimate

FEWEST_UNITS = 5  # fewer cannot show their own spread
SPREAD_STEPS = 12
HALF_CLICK = 0.5  # given to both arms when one has no clicks, so that the ratio is finite


class Terms(NamedTuple):
    """Each unit's share of the Mantel-Haenszel ratio ΣR/ΣQ."""

    r: Floats
    q: Floats
    w: Floats
    noise: Floats  # the variance of R − Q from clicks being random

    @classmethod
    def of(cls, pairs: Sides, spread: float = 0.0) -> "Terms":
        n0, n1, total = pairs.control_impressions, pairs.treatment_impressions, pairs.impressions
        c0, c1 = pairs.control_clicks, pairs.treatment_clicks
        w = n0 * n1 / total
        damping = 1 + spread * pairs.clicks.sum() / total.sum() * w
        # Greenland and Robins's variance for a ratio of proportions.
        noise = np.maximum(w * (c0 + c1) - c0 * c1, 0.01 * w * (c0 + c1)) / total
        return cls(
            c1 * n0 / total / damping, c0 * n1 / total / damping, w / damping, noise / damping**2
        )

    def summed(self, groups: Integers) -> "Terms":
        _, position = np.unique(groups, return_inverse=True)
        return Terms(*(np.bincount(position, values).astype(float) for values in self))


def plain_mantel_haenszel(pairs: Sides) -> Estimate | None:
    """The undamped ratio with its jackknife error alone; None where that error does not exist."""
    terms = Terms.of(pairs)
    variance = _jackknife_variance(terms.r, terms.q)
    if not variance:
        return None
    ratio = terms.r.sum() / terms.q.sum()
    return Estimate(math.log(ratio), math.sqrt(variance), _effective_units(terms.w) - 1)


def paired_estimate(
    pairs: Sides, *, spread: float, groups: Integers | None = None, jackknife: bool = True
) -> Estimate:
    """The damped ratio, with a jackknife over units, or over `groups` of them.

    The error is never less than what chance in the clicks alone would give. With no jackknife,
    `spread` is taken as known.
    """
    terms = Terms.of(pairs, spread)
    if groups is not None:
        terms = terms.summed(groups)
    r, q, noise = terms.r.sum(), terms.q.sum(), terms.noise.sum()
    clicked = bool(q), bool(r)
    if not all(clicked):
        scale = terms.w.sum() / Terms.of(pairs).w.sum()
        share = pairs.treatment_impressions.sum() / pairs.impressions.sum()
        # Half a click in an arm of average size, so that equal rates stay equal.
        added = 2 * HALF_CLICK * scale * share * (1 - share)
        r, q, noise = r + added, q + added, noise + added * scale
    variance = noise / (r * q)
    units = _effective_units(terms.w)
    seen = _jackknife_variance(terms.r, terms.q) if jackknife else None
    if seen is None:
        return Estimate(math.log(r / q), math.sqrt(variance + spread / units), math.inf, *clicked)
    return Estimate(math.log(r / q), math.sqrt(max(seen, variance)), max(units - 1, 1.0))


def paired_spread(pairs: Sides) -> float:
    """Estimate 2τ² from how each unit's clicks divide between its arms."""
    pairs = pairs[pairs.clicks > 0]
    if not (pairs.control_clicks.any() and pairs.treatment_clicks.any()):
        return 0.0
    unclicked = max(1 - pairs.clicks.sum() / pairs.impressions.sum(), 0.01)
    spread = 0.0
    for _ in range(SPREAD_STEPS):
        terms = Terms.of(pairs, spread)
        exposure = pairs.treatment_impressions * terms.r.sum() / terms.q.sum()
        share = exposure / (exposure + pairs.control_impressions)
        information = pairs.clicks * share * (1 - share)
        deviation = (pairs.treatment_clicks - pairs.clicks * share) / information
        spread = spread_step(deviation, unclicked / information, spread)
    return spread


def unpaired_estimate(ads: Sides, *, spread: float, jackknife: bool = True) -> Estimate:
    """Compare the arms' typical ads, each ad weighted by its evidence and not by its traffic."""
    overall = ads.clicks.sum() / ads.impressions.sum()
    clicked = [bool(clicks.any()) for _, clicks in _arms(ads)]
    added = 0.0 if all(clicked) else HALF_CLICK
    log_rates, variances, freedoms = [], [], []
    for impressions, clicks in _arms(ads):
        damping = 1 + spread * overall * impressions
        weights, damped = impressions / damping, clicks / damping
        total = damped.sum() + added * weights.sum() / impressions.sum()
        noise = (weights / damping).sum() / weights.sum() / total
        units = _effective_units(weights)
        seen = _jackknife_variance(damped, weights) if jackknife else None
        log_rates.append(math.log(total / weights.sum()))
        variances.append(noise + spread / units if seen is None else max(seen, noise))
        freedoms.append(max(units - 1, 1.0))
    welch = sum(variances) ** 2 / sum(v**2 / f for v, f in zip(variances, freedoms, strict=True))
    return Estimate(log_rates[1] - log_rates[0], math.sqrt(sum(variances)), welch, *clicked)


def unpaired_spread(ads: Sides) -> float:
    """Estimate the relative variance of click rate between the ads of one arm."""
    arms = [(impressions, clicks) for impressions, clicks in _arms(ads) if clicks.any()]
    overall = ads.clicks.sum() / ads.impressions.sum()
    spread = 0.0
    for _ in range(SPREAD_STEPS):
        expected = []
        for impressions, clicks in arms:
            damping = 1 + spread * overall * impressions
            expected.append(impressions * (clicks / damping).sum() / (impressions / damping).sum())
        means = np.concatenate(expected)
        deviation = np.concatenate([clicks for _, clicks in arms]) / means - 1
        spread = spread_step(deviation, 1 / means, spread)
    return spread


def _arms(ads: Sides) -> list[tuple[Floats, Floats]]:
    return [
        (impressions[impressions > 0], clicks[impressions > 0])
        for impressions, clicks in (
            (ads.control_impressions, ads.control_clicks),
            (ads.treatment_impressions, ads.treatment_clicks),
        )
    ]


def spread_step(deviation: Floats, noise: Floats, spread: float) -> float:
    """One step towards the restricted maximum-likelihood variance between units."""
    weight = 1 / (noise + spread)
    excess = (weight**2 * (deviation**2 - noise)).sum() / (weight**2).sum()
    return max(float(excess + 1 / weight.sum()), 0.0)


def _jackknife_variance(top: Floats, bottom: Floats) -> float | None:
    """Of log(Σtop/Σbottom), leaving out one unit at a time."""
    if np.count_nonzero(top) < 2 or np.count_nonzero(bottom) < 2:
        return None
    left_out = np.log((top.sum() - top) / (bottom.sum() - bottom))
    return float((len(top) - 1) * left_out.var())


def _effective_units(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())
