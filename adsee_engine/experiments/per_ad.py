"""Each ad's own result, and how the ads of two arms are distributed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from adsee_engine.experiments.counts import ArmPair, Counts, Floats, Mask
from adsee_engine.experiments.estimate import Estimate
from adsee_engine.experiments.estimators import FEWEST_UNITS, paired_estimate
from adsee_engine.experiments.pooled import paired_test
from adsee_engine.experiments.strata import AD, DAY, repeat_viewer_variance, strata_of


@dataclass(frozen=True)
class AdResult:
    ad_id: str
    category: str
    control_impressions: int
    control_clicks: int
    treatment_impressions: int
    treatment_clicks: int
    lift: float | None
    low: float | None  # with high, 95% for this ad alone
    high: float | None
    predicted_lift: float | None


@dataclass(frozen=True)
class Distribution:
    """One measure over the ads of each arm, sorted."""

    name: str
    control: Floats
    treatment: Floats
    distance: float  # Kolmogorov-Smirnov: the widest gap between the cumulative curves
    distance_p_value: float  # large-sample, and cautious where ads pair up
    paired_p_value: float | None  # a t-test over the ads in both arms


def ad_results(counts: Counts, treatment: str, predicted: Mapping[str, float]) -> list[AdResult]:
    """Those with the most evidence first. `counts` holds two arms."""
    treated = counts.arm.equals(treatment)
    ads = ArmPair.by(counts.ad.codes, counts, treated)
    categories: dict[int, int] = {}
    for ad, category in zip(counts.ad.codes.tolist(), counts.category.codes.tolist(), strict=True):
        categories[ad] = category if categories.get(ad, category) == category else -1
    estimates = _ad_estimates(counts, treated)
    lesser_arm = np.minimum(ads.control_impressions, ads.treatment_impressions)
    results = []
    for position in np.lexsort((-ads.impressions, -lesser_arm)):
        ad = ads.units[position]
        ad_id, category, estimate = counts.ad.names[ad], categories[ad], estimates.get(ad)
        low, high = estimate.interval() if estimate else (None, None)
        results.append(
            AdResult(
                ad_id,
                counts.category.names[category] if category >= 0 else "",
                int(ads.control_impressions[position]),
                int(ads.control_clicks[position]),
                int(ads.treatment_impressions[position]),
                int(ads.treatment_clicks[position]),
                estimate.lift if estimate else None,
                low,
                high,
                predicted.get(ad_id),
            )
        )
    return results


def _ad_estimates(counts: Counts, treated: Mask) -> dict[int, Estimate]:
    """By ad code, for the ads that have clicks in a stratum with both arms."""
    strata = strata_of(counts, treated, within=(AD, DAY))
    if not strata.compared.any():
        strata = strata_of(counts, treated, within=(AD,))
    rows = np.flatnonzero(strata.compared)
    rows = rows[np.argsort(counts.ad.codes[rows], kind="stable")]
    has_reach, estimates = (counts.reach > 0).any(), {}
    for own in np.split(rows, np.flatnonzero(np.diff(counts.ad.codes[rows])) + 1):
        pairs = strata.sides[np.unique(strata.codes[own])]
        if pairs.clicks.any():
            added = repeat_viewer_variance(counts.at(own), treated[own]) if has_reach else 0.0
            estimate = paired_estimate(pairs, jackknife=False).widened(added)
            estimates[int(counts.ad.codes[own[0]])] = estimate
    return estimates


def distributions(counts: Counts, treatment: str) -> list[Distribution]:
    """Of click rate, log impressions and log clicks; none where an arm has too few ads."""
    named = counts[~counts.ad.equals("")]
    ads = ArmPair.by(named.ad.codes, named, named.arm.equals(treatment))
    impressions = np.stack([ads.control_impressions, ads.treatment_impressions])  # arm, ad
    clicks = np.stack([ads.control_clicks, ads.treatment_clicks])
    shown = impressions > 0
    if shown.sum(axis=1).min() < FEWEST_UNITS:
        return []
    measures = {
        "Click rate": clicks / np.maximum(impressions, 1),
        "Impressions, log₁₀": np.log10(np.maximum(impressions, 1)),
        "Clicks + 1, log₁₀": np.log10(clicks + 1),
    }
    found = []
    for name, values in measures.items():
        control, treated = (np.sort(arm[seen]) for arm, seen in zip(values, shown, strict=True))
        differences = (values[1] - values[0])[shown.all(axis=0)]
        paired = paired_test(differences).p_value if len(differences) >= FEWEST_UNITS else None
        found.append(
            Distribution(name, control, treated, *_distance_test(control, treated), paired)
        )
    return found


def _distance_test(one: Floats, other: Floats) -> tuple[float, float]:
    """As scipy.stats.ks_2samp, which takes longer to import than the page takes to draw."""
    points = np.concatenate([one, other])
    first, second = (np.searchsorted(side, points, "right") / len(side) for side in (one, other))
    distance = float(np.abs(first - second).max())
    size = len(one) * len(other) / len(points)
    return distance, float(scipy.special.kolmogorov(math.sqrt(size) * distance))
