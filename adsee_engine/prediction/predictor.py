"""A trained predictor: the model that scores ads, and the guide and judge of edits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from adsee_engine.features.record import WIDTHS, AdFeatures
from adsee_engine.prediction.autoint import AutoInt
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.paper_training import PaperAutoInt
from adsee_engine.prediction.ridge import Blocks, Posterior, Ridge


@dataclass(frozen=True)
class Ensemble:
    """A ridge regression, the mean of some networks, or half of each."""

    ridges: list[Ridge]
    networks: Sequence[AutoInt | PaperAutoInt]

    def predict(self, blocks: Blocks) -> np.ndarray:
        families = [family for family in (self.ridges, self.networks) if family]
        means = [np.mean([m.predict(blocks) for m in family], axis=0) for family in families]
        return np.stack(means).mean(axis=0)


@dataclass(frozen=True)
class Effect:
    """A change in log click rate."""

    size: float
    variance: float
    degrees_of_freedom: float


@dataclass(frozen=True)
class Predictor:
    design: Design
    served: Ensemble  # trained on every ad
    level: float  # added to its log click rate, to make a typical rate an average one
    informative: bool  # whether it beat the category mean on held-out ads
    guide: Ensemble  # learns within campaign, audience and placement, and only what is clear
    judge: Posterior  # the same, with every direction left open, to give an interval
    steers: bool  # whether anything shows that a search is better than chance

    def click_rates(self, features: AdFeatures) -> np.ndarray:
        logs = self.served.predict(self.design.blocks(features)) + self.level
        return np.exp(np.minimum(logs, 0))

    def guidance(self, features: AdFeatures) -> np.ndarray:
        """What the search maximises: log click rate, up to a constant."""
        return self.guide.predict(self.design.blocks(features))

    def judged_effect(self, original: AdFeatures, edited: AdFeatures) -> Effect:
        before, after = self.design.blocks(original), self.design.blocks(edited)
        change = np.concatenate([(after[n] - before[n])[0] for n in self.judge.ridge.coefficients])
        effect = float(self.judge.ridge.predict(after)[0] - self.judge.ridge.predict(before)[0])
        variance = change @ self.judge.covariance @ change
        return Effect(effect, float(variance), self.judge.degrees_of_freedom)

    def contributions(self, ad: AdFeatures, library: AdFeatures) -> dict[str, float]:
        """For each feature, one ad's click rate over what it gets with other ads' values there."""
        copies, own = ad[[0] * len(library)], np.log(self.click_rates(ad)[0])
        ratios = {}
        for name in ("category", *(part for part in WIDTHS if part != "fingerprint")):
            swapped = replace(copies, **{name: getattr(library, name)})
            ratios[name] = float(np.expm1(own - np.log(self.click_rates(swapped)).mean()))
        return ratios
