"""Which multimedia features and visual clusters go with click rate. Association, not cause."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from adsee_engine.experiments.pooled import holm
from adsee_engine.features.multimedia.names import FEATURES, IMAGE_COLUMNS, Feature
from adsee_engine.performance.associations import MOST_RELATIVE, Evidence, Rate, p_values
from adsee_engine.prediction.bins import Bins, Mixture

LEVEL = 0.05
LEAST_ADS = 10
_EXAMPLES = 6
_CLUSTERS = 16  # as many as a person will look through
_BEST_SHARE = 0.2
_LEAST_BEST = 5
# By contrast (the bins' straight trend, then their bend) and by whether its score is positive.
_SHAPES = (("falls", "rises"), ("peaks", "dips"))
_VERDICTS = {
    "rises": "Higher values go with more clicks",
    "falls": "Higher values go with fewer clicks",
    "peaks": "Middling values go with more clicks",
    "dips": "Middling values go with fewer clicks",
}


@dataclass(frozen=True)
class Finding:
    feature: Feature
    shape: str  # of the click rate as the feature grows: rises, falls, peaks or dips
    strength: float  # standard errors
    p_value: float  # corrected for every feature that was tried

    @property
    def clear(self) -> bool:
        return self.p_value < LEVEL

    @property
    def verdict(self) -> str:
        return _VERDICTS[self.shape] if self.clear else "No clear association"


@dataclass(frozen=True)
class Bin:
    least: float
    most: float
    rate: Rate
    examples: tuple[str, ...]  # ad ids


@dataclass(frozen=True)
class Cluster:
    rate: Rate
    clear: bool  # it differs from the other ads by more than chance, after correction
    traits: tuple[tuple[Feature, bool], ...]  # what sets it apart, and whether that is high
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Benchmark:
    """Where the best ads stand on one feature."""

    finding: Finding
    low: float  # their middle half runs from here to `high`
    high: float
    span: tuple[float, float]  # of nearly all ads


@dataclass(frozen=True, eq=False)
class Insights:
    """Of at least LEAST_ADS ads, the most shown first. Each result is worked out when asked for."""

    ad_ids: np.ndarray
    values: np.ndarray  # (ads, FEATURES)
    copies: np.ndarray
    evidence: Evidence

    @cached_property
    def findings(self) -> list[Finding]:
        """Of the features that vary, the strongest first."""
        tried, p = [], []
        for feature, values in zip(FEATURES, self.values.T, strict=True):
            labels = self._labels(values)
            if labels.any():
                contrasts = _trend_and_bend(labels, self.evidence.weights)
                scores = self.evidence.z_scores(contrasts)
                best = int(np.abs(scores).argmax())
                tried.append((feature, _SHAPES[best][int(scores[best] > 0)], abs(scores[best])))
                p.append(len(scores) * p_values(scores).min())
        found = [Finding(*each, p) for each, p in zip(tried, holm(p), strict=True)]
        return sorted(found, key=lambda finding: (finding.p_value, -finding.strength))

    def bins(self, feature: Feature) -> list[Bin]:
        values = self.values[:, FEATURES.index(feature)]
        labels = self._labels(values)
        return [
            Bin(
                float(values[chosen].min()),
                float(values[chosen].max()),
                self.evidence.rate(chosen),
                self._examples(np.flatnonzero(chosen)),
            )
            for chosen in labels == np.unique(labels)[:, None]
        ]

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The highest click rate first."""
        values = self.values[:, IMAGE_COLUMNS]
        mixture = Mixture.fit(values[self._distinct], _CLUSTERS)
        labels = mixture.assign(values)
        masks = labels == np.unique(labels)[:, None]
        found = []
        for chosen, p in zip(
            masks, holm(p_values(self.evidence.z_scores(masks)).tolist()), strict=True
        ):
            rows = np.flatnonzero(chosen)
            centre = mixture.means[labels[rows[0]]]
            distances = np.abs((values[rows] - mixture.centre) / mixture.scale - centre).sum(axis=1)
            examples = self._examples(rows[np.argsort(distances)])
            found.append(Cluster(self.evidence.rate(chosen), p < LEVEL, _traits(centre), examples))
        return sorted(found, key=lambda cluster: -cluster.rate.rate)

    @cached_property
    def best(self) -> np.ndarray:
        """The rows of the best pictures. A rate on little traffic counts for little."""
        relative = self.evidence.relative.clip(max=MOST_RELATIVE)
        above = np.bincount(self.copies, self.evidence.weights * (relative - 1))
        rows = self._distinct[np.argsort(-above[self.copies[self._distinct]], kind="stable")]
        return rows[: max(round(_BEST_SHARE * len(rows)), _LEAST_BEST)]

    @cached_property
    def benchmarks(self) -> list[Benchmark]:
        """In the order of the findings."""
        found = []
        for finding in self.findings:
            values = self.values[:, FEATURES.index(finding.feature)]
            low, high = np.quantile(values[self.best], [0.25, 0.75], method="nearest")
            least, most = np.quantile(values, [0.01, 0.99]).tolist()
            found.append(Benchmark(finding, low, high, (min(least, low), max(most, high))))
        return found

    @cached_property
    def _distinct(self) -> np.ndarray:
        return np.flatnonzero(~pd.Index(self.copies).duplicated())

    def _labels(self, values: np.ndarray) -> np.ndarray:
        return Bins.fit(values[self._distinct]).assign(values)

    def _examples(self, rows: np.ndarray) -> tuple[str, ...]:
        return tuple(self.ad_ids[rows[~pd.Index(self.copies[rows]).duplicated()][:_EXAMPLES]])


def _trend_and_bend(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The bin's number and, with three bins or more, what a straight line leaves of its square."""
    steps, sizes = np.arange(labels.max() + 1), np.bincount(labels, weights)
    if len(steps) < 3:
        return labels[None]
    line = np.polyval(np.polyfit(steps, steps**2, 1, w=np.sqrt(sizes)), steps)
    return np.stack([labels, (steps**2 - line)[labels]])


def _traits(centre: np.ndarray) -> tuple[tuple[Feature, bool], ...]:
    """The three most unusual features, each from another group."""
    by_group: dict[str, tuple[Feature, bool]] = {}
    for column in np.argsort(-np.abs(centre)):
        if abs(centre[column]) > 0.3:
            by_group.setdefault(FEATURES[column].group, (FEATURES[column], centre[column] > 0))
    return tuple(by_group.values())[:3]
