"""All that is known about what an edit earns: from the ads that ran, and from A/B tests."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.lessons import UNTESTED, WIDE_SD, Slopes
from adsee_engine.prediction.predictor import Effect, Predictor

_GUIDE_SD = 0.05  # how far the guide's slopes may be from what a test would measure
_CLEAR = 2.0  # standard errors


@dataclass(frozen=True)
class Lift:
    """A predicted change in click rate, as fractions, with its 95% interval."""

    lift: float
    low: float
    high: float


@dataclass(frozen=True)
class Advisor:
    """Whatever steers the search has no say in its verdict, and the other way round."""

    predictor: Predictor | None  # None when no model has learned anything about edits
    steering: Slopes = UNTESTED
    judging: Slopes = UNTESTED

    @property
    def steers(self) -> bool:
        slopes, covariance = self.steering.posterior()
        tested = np.abs(slopes) > _CLEAR * np.sqrt(covariance.diagonal())
        return self.predictor is not None or bool(tested.any())

    def guidance(self, features: AdFeatures) -> np.ndarray:
        return self.predictor.guidance(features) if self.predictor else np.zeros(len(features))

    def tilt(self, guide_slopes: np.ndarray) -> np.ndarray:
        """What to add to the guide's slope along each direction, in the light of the tests."""
        doubt = _GUIDE_SD if self.predictor else WIDE_SD
        return self.steering.posterior(guide_slopes, doubt)[0] - guide_slopes

    def lift(self, original: AdFeatures, edited: AdFeatures, coefficients: np.ndarray) -> Lift:
        """The lift of one ad's edit along the named directions."""
        moved = coefficients.mean(axis=0)
        slopes, covariance = self.judging.posterior()
        tested = Effect(float(moved @ slopes), float(moved @ covariance @ moved), np.inf)
        if self.predictor is None:
            return as_lift(tested)
        modelled = self.predictor.judged_effect(original, edited)
        if not (self.judging.precision @ moved).any() or not modelled.variance:
            return as_lift(modelled)
        if (tested.size - modelled.size) ** 2 > _CLEAR**2 * (tested.variance + modelled.variance):
            return as_lift(tested)  # an experiment outranks a comparison of different ads
        # The model takes the place of the wide prior that the tests were read with.
        prior = WIDE_SD**2 * float(moved @ moved)
        variance = 1 / (1 / modelled.variance + 1 / tested.variance - 1 / prior)
        size = variance * (modelled.size / modelled.variance + tested.size / tested.variance)
        return as_lift(Effect(size, variance, modelled.degrees_of_freedom))


def as_lift(effect: Effect) -> Lift:
    margin = special.stdtrit(effect.degrees_of_freedom, 0.975) * np.sqrt(effect.variance)
    return Lift(*np.expm1([effect.size, effect.size - margin, effect.size + margin]).tolist())
