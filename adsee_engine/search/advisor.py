"""All that is known about what an edit earns: from the ads that ran, and from A/B tests.

A search finds a gain in any data, even noise. So an interval here is wide enough to hold for
whichever edit the search had picked. Keeping half of the ads back to judge by would be as safe,
but gives intervals no narrower, and a search that knows half as much.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from adsee_engine.faces.names import MEASURES
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.lessons import UNTESTED, WIDE_SD, Slopes
from adsee_engine.prediction.predictor import Effect, Predictor

_IDLE = 0.003  # weights this small could not earn an edit a tenth of a percent
_GUIDE_SD = 0.05  # how far the guide's slopes may be from what a test would measure
# What differences between ads show is taken to hold for one ad's edit only to within this share,
# however many ads there are.
_CARRY_OVER_SD = 0.2
# The standard errors that chance passes one time in twenty: for an edit fixed in advance, for the
# best single direction (Bonferroni's bound), and for the best mix of them all (Scheffé's).
_FIXED = float(special.ndtri(0.975))
_BEST_ALONE = float(special.ndtri(1 - 0.025 / len(MEASURES)))
_BEST_MIX = float(np.sqrt(special.chdtri(len(MEASURES), 0.05)))


@dataclass(frozen=True)
class Lift:
    """A predicted change in click rate, as fractions, with its 95% interval."""

    lift: float
    low: float
    high: float


@dataclass(frozen=True)
class Advisor:
    predictor: Predictor | None  # None when no model has learned anything about edits
    tests: Slopes = UNTESTED

    @property
    def steers(self) -> bool:
        slopes, covariance = self.tests.posterior()
        clear = np.abs(slopes) > _BEST_ALONE * np.sqrt(covariance.diagonal())
        return self.predictor is not None or bool(clear.any())

    @property
    def heeds_latents(self) -> bool:
        """Mostly the guide has found no use for them, and a search need not probe them."""
        if self.predictor is None:
            return False
        guide = self.predictor.guide
        weights = (ridge.coefficients.get("face_latents", 0) for ridge in guide.ridges)
        return bool(guide.networks) or any(np.linalg.norm(each) > _IDLE for each in weights)

    def guidance(self, features: AdFeatures) -> np.ndarray:
        return self.predictor.guidance(features) if self.predictor else np.zeros(len(features))

    def tilt(self, guide_slopes: np.ndarray) -> np.ndarray:
        """What to add to the guide's slope along each direction, in the light of the tests."""
        doubt = _GUIDE_SD if self.predictor else WIDE_SD
        return self.tests.posterior(guide_slopes, doubt)[0] - guide_slopes

    def lift(self, original: AdFeatures, edited: AdFeatures, coefficients: np.ndarray) -> Lift:
        """The lift of one ad's edit along the named directions."""
        moved, reach = coefficients.mean(axis=0), _reach(np.abs(coefficients).sum(axis=0))
        slopes, covariance = self.tests.posterior()
        tested = Effect(float(moved @ slopes), float(moved @ covariance @ moved), np.inf)
        if self.predictor is None:
            return _as_lift(tested, reach)
        modelled = _carried_over(self.predictor.judged_effect(original, edited), reach)
        if not (self.tests.precision @ moved).any() or not modelled.variance:
            return _as_lift(modelled, reach)
        if (tested.size - modelled.size) ** 2 > _FIXED**2 * (tested.variance + modelled.variance):
            return _as_lift(tested, reach)  # an experiment outranks a comparison of different ads
        # The model takes the place of the wide prior that the tests were read with.
        prior = WIDE_SD**2 * float(moved @ moved)
        variance = 1 / (1 / modelled.variance + 1 / tested.variance - 1 / prior)
        size = variance * (modelled.size / modelled.variance + tested.size / tested.variance)
        return _as_lift(Effect(size, variance, modelled.degrees_of_freedom), reach)


def pasted_lift(predictor: Predictor, original: AdFeatures, edited: AdFeatures) -> Lift:
    """For the paper's search, which mixes all of its directions."""
    effect = predictor.judged_effect(original, edited)
    return _as_lift(_carried_over(effect, _BEST_MIX), _BEST_MIX)


def _reach(sizes: np.ndarray) -> float:
    """In standard errors. The more directions an edit mixes, the more was there to pick."""
    if not sizes.any():
        return _FIXED
    mixing = (1 - (sizes @ sizes) / sizes.sum() ** 2) / (1 - 1 / len(sizes))  # from 0 to 1
    return _BEST_ALONE + (_BEST_MIX - _BEST_ALONE) * float(mixing)


def _carried_over(effect: Effect, reach: float) -> Effect:
    """No search can pick this error, so it is scaled to count at the usual width."""
    allowance = _CARRY_OVER_SD * effect.size * _FIXED / reach
    return replace(effect, variance=effect.variance + allowance**2)


def _as_lift(effect: Effect, reach: float) -> Lift:
    errors = special.stdtrit(effect.degrees_of_freedom, special.ndtr(reach))
    margin = errors * np.sqrt(effect.variance)
    return Lift(*np.expm1([effect.size, effect.size - margin, effect.size + margin]).tolist())
