"""The effect model: what a variant should earn, by the ads' history and the tests together.

A search finds a gain in any data, even noise. So an interval here is wide enough to hold for
whichever variant the search had picked. Keeping half of the ads back to check it by would be as
safe, but gives intervals no narrower, and a search that knows half as much.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from adsee_engine.editing.variant import Variant
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.creative.predictor import Predictor
from adsee_engine.prediction.effects.tests import WIDE_SD, Pair, measured_slopes

_IDLE = 0.003  # weights this small could not earn a variant a tenth of a percent
# What differences between ads show is taken to hold for one ad's variant only to within this
# share, however many ads there are.
_CARRY_OVER_SD = 0.2
_USUAL_ERRORS = float(special.ndtri(0.975))  # standard errors, for a variant fixed in advance


class _Gain(NamedTuple):
    """In log click rate."""

    size: float
    variance: float
    degrees_of_freedom: float
    basis: str


class EffectModel:
    """For the named changes, to an ad in one category. `searches` is how many kinds are tried."""

    def __init__(
        self,
        names: Sequence[str],
        predictor: Predictor | None = None,
        pairs: Sequence[Pair] = (),
        category: str = "",
        searches: int = 1,
    ) -> None:
        self.names, self.predictor = names, predictor
        self._history = predictor if predictor and predictor.shows_effects else None
        tastes_differ = self.heeds("category_tastes") or self.heeds("measure_curves")
        self._tests = measured_slopes(pairs, names, category, tastes_differ=tastes_differ)
        # The standard errors that chance passes one time in twenty: for the best single change
        # (Bonferroni's bound), and for the best mix of them all (Scheffé's).
        self._best_alone = float(special.ndtri(1 - 0.025 / searches / len(names)))
        self._best_mix = float(np.sqrt(special.chdtri(len(names), 0.05 / searches)))

    @property
    def has_evidence(self) -> bool:
        """Whether anything shows that a search would do better than chance."""
        slopes, covariance = self._tests.posterior()
        clear = np.abs(slopes) > self._best_alone * np.sqrt(covariance.diagonal())
        return self._history is not None or bool(clear.any())

    def heeds(self, part: str) -> bool:
        """Whether this part of an ad's features has any bearing on its score."""
        if self._history is None:
            return False
        effects = self._history.effects
        weights = (ridge.coefficients.get(part, 0) for ridge in effects.ridges)
        return bool(effects.networks) or any(np.linalg.norm(each) > _IDLE for each in weights)

    def scores(self, features: AdFeatures) -> np.ndarray:
        """Log click rate by the history alone, up to a constant."""
        return self._history.effect_scores(features) if self._history else np.zeros(len(features))

    def corrections(self, slopes: np.ndarray) -> np.ndarray:
        """What the tests add to the history's slope along each change."""
        tested, covariance = self._tests.posterior(slopes)
        return self._beyond_noise(tested - slopes, covariance.diagonal())

    def expected(self, variant: Variant, seen: float) -> float:
        """Its gain in log click rate, once the tests have corrected what the history sees."""
        sizes = self._sizes(variant)
        tested, covariance = self._tests.posterior(seen * sizes / (sizes @ sizes or 1))
        return seen + float(self._beyond_noise(sizes @ tested - seen, sizes @ covariance @ sizes))

    def _beyond_noise(self, added: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """A history gives way only where it is clearly wrong, or a search would follow noise."""
        is_clear = np.abs(added) > self._best_alone * np.sqrt(variances)
        return np.where(is_clear | (self._history is None), added, 0)

    def with_lift(self, variant: Variant, before: AdFeatures, after: AdFeatures) -> Variant:
        """With its predicted lift, and a 95% interval that allows for its having been picked."""
        sizes = self._sizes(variant)
        errors = self._standard_errors(np.abs(sizes))
        gain = self._gain(sizes, before, after, errors)
        margin = special.stdtrit(gain.degrees_of_freedom, special.ndtr(errors)) * gain.variance**0.5
        # What was picked for looking good has been lucky, the more so the less is known of it.
        shrunk = gain.size**3 / (gain.size**2 + gain.variance or 1)
        lift, low, high = np.expm1([shrunk, gain.size - margin, gain.size + margin]).tolist()
        return replace(variant, predicted_lift=lift, low=low, high=high, basis=gain.basis)

    def _sizes(self, variant: Variant) -> np.ndarray:
        return np.array([variant.sizes.get(name, 0.0) for name in self.names])

    def _gain(
        self, sizes: np.ndarray, before: AdFeatures, after: AdFeatures, errors: float
    ) -> _Gain:
        slopes, covariance = self._tests.posterior()
        tested = _Gain(float(sizes @ slopes), float(sizes @ covariance @ sizes), np.inf, "tests")
        if self._history is None:
            return tested
        seen = _by_history(self._history, before, after)
        # No search can pick this error, so it is scaled to count at the usual width.
        carry_over = _CARRY_OVER_SD * seen.size * _USUAL_ERRORS / errors
        seen = seen._replace(variance=seen.variance + carry_over**2)
        if not (self._tests.precision @ sizes).any():
            return seen
        if not seen.variance:  # it moves nothing that the history has measured
            return tested
        if (tested.size - seen.size) ** 2 > _USUAL_ERRORS**2 * (tested.variance + seen.variance):
            return tested  # an experiment outranks a comparison of different ads
        # The history takes the place of the wide prior that the tests were read with.
        prior = WIDE_SD**2 * float(sizes @ sizes)
        variance = 1 / (1 / seen.variance + 1 / tested.variance - 1 / prior)
        size = variance * (seen.size / seen.variance + tested.size / tested.variance)
        basis = min(seen, tested, key=lambda each: each.variance).basis
        return _Gain(size, variance, seen.degrees_of_freedom, basis)

    def _standard_errors(self, sizes: np.ndarray) -> float:
        """The more changes a variant mixes, the more there was to pick from."""
        if not sizes.any() or len(sizes) == 1:
            return self._best_alone
        mixing = (1 - (sizes @ sizes) / sizes.sum() ** 2) / (1 - 1 / len(sizes))  # from 0 to 1
        return self._best_alone + (self._best_mix - self._best_alone) * float(mixing)


def _by_history(predictor: Predictor, before: AdFeatures, after: AdFeatures) -> _Gain:
    fitted, (old, new) = predictor.uncertainty, map(predictor.design.blocks, (before, after))
    change = np.concatenate([(new[name] - old[name])[0] for name in fitted.ridge.coefficients])
    size = float(fitted.ridge.predict(new)[0] - fitted.ridge.predict(old)[0])
    variance = float(change @ fitted.covariance @ change)
    return _Gain(size, variance, fitted.degrees_of_freedom, "history")
