"""Each ad's own result, and how the ads of two arms are distributed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from adsee_engine.experiments.counts import Counts, Floats, Sides
from adsee_engine.experiments.estimators import FEWEST_UNITS, paired_estimate
from adsee_engine.experiments.pooled import paired_test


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
    ads = Sides.by(counts.ad.codes, counts, counts.arm.equals(treatment))
    categories: dict[int, int] = {}
    for ad, category in zip(counts.ad.codes.tolist(), counts.category.codes.tolist(), strict=True):
        categories[ad] = category if categories.get(ad, category) == category else -1
    lesser_arm = np.minimum(ads.control_impressions, ads.treatment_impressions)
    results = []
    for position in np.lexsort((-ads.impressions, -lesser_arm)):
        one = ads[position : position + 1]
        comparable = len(one.paired()) and one.clicks.any()
        estimate = paired_estimate(one, spread=0.0, jackknife=False) if comparable else None
        ad_id, category = counts.ad.names[one.units[0]], categories[one.units[0]]
        low, high = estimate.interval() if estimate else (None, None)
        results.append(
            AdResult(
                ad_id,
                counts.category.names[category] if category >= 0 else "",
                int(one.control_impressions[0]),
                int(one.control_clicks[0]),
                int(one.treatment_impressions[0]),
                int(one.treatment_clicks[0]),
                estimate.lift if estimate else None,
                low,
                high,
                predicted.get(ad_id),
            )
        )
    return results


def distributions(counts: Counts, treatment: str) -> list[Distribution]:
    """Of click rate, log impressions and log clicks; none where an arm has too few ads."""
    named = counts[~counts.ad.equals("")]
    ads = Sides.by(named.ad.codes, named, named.arm.equals(treatment))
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
