"""What A/B tests have measured about each direction, pooled over experiments and categories."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from adsee_engine.experiments.estimators import SPREAD_STEPS, spread_step
from adsee_engine.faces.names import MEASURES

WIDE_SD = 0.15  # of a slope that nothing is known about, in log click rate for one unit
_CATEGORY_SD = 0.03  # how far one category's slope may lie from the common one
_LEAST_SPREAD = 0.05**2  # two arms of one ad differ by at least this, whatever their traffic
_EYE = np.eye(len(MEASURES))


@dataclass(frozen=True)
class Slopes:
    """The tests' likelihood for the change in log click rate along each direction."""

    precision: np.ndarray
    weighted: np.ndarray  # the precision times the likeliest slopes

    def __add__(self, other: "Slopes") -> "Slopes":
        return Slopes(self.precision + other.precision, self.weighted + other.weighted)

    def blurred(self, sd: float) -> "Slopes":
        """What they say of slopes that differ from these by about `sd`."""
        kept = np.linalg.inv(_EYE + sd**2 * self.precision)
        return Slopes(kept @ self.precision, kept @ self.weighted)

    def posterior(
        self, believed: np.ndarray | float = 0.0, sd: float = WIDE_SD
    ) -> tuple[np.ndarray, np.ndarray]:
        """The slopes' mean and covariance, for one who believed this before the tests."""
        covariance = np.linalg.inv(self.precision + _EYE / sd**2)
        return covariance @ (self.weighted + believed / sd**2), covariance


UNTESTED = Slopes(0 * _EYE, np.zeros(len(MEASURES)))


@dataclass(frozen=True)
class Pairs:
    """One row for each edit that ran beside its original in an experiment."""

    category: np.ndarray
    coefficients: np.ndarray  # (pairs, directions), the mean over the ad's faces
    impressions: np.ndarray  # (pairs, 2), the original's first
    clicks: np.ndarray

    def __len__(self) -> int:
        return len(self.category)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def slopes(self, category: str | None = None) -> Slopes:
        """For one category, which borrows from the others, or with None for all together."""
        pairs = self[self.clicks.sum(axis=1) > 0]
        if not len(pairs):
            return UNTESTED
        change, variance = pairs._log_ratios()
        each = {
            name: _likelihood(pairs.coefficients[rows], change[rows], variance[rows])
            for name in set(pairs.category)
            for rows in [pairs.category == name]
        }
        own = each.pop(category, UNTESTED)
        common = sum((slopes.blurred(_CATEGORY_SD) for slopes in each.values()), UNTESTED)
        return common if category is None else own + common.blurred(_CATEGORY_SD)

    def _log_ratios(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's change and its variance, from how its clicks divide between its arms."""
        share, clicks = (
            self.impressions[:, 1] / self.impressions.sum(axis=1),
            self.clicks.sum(axis=1),
        )
        noise = 1 / (clicks * share * (1 - share))
        change = (self.clicks[:, 1] - clicks * share) * noise  # finite even with an unclicked arm
        spread = _LEAST_SPREAD
        for _ in range(SPREAD_STEPS):
            slopes, _ = _likelihood(self.coefficients, change, noise + spread).posterior()
            missed = change - self.coefficients @ slopes
            spread = max(spread_step(missed, noise, spread), _LEAST_SPREAD)
        return change, noise + spread


def _likelihood(coefficients: np.ndarray, change: np.ndarray, variance: np.ndarray) -> Slopes:
    weighted = coefficients.T / variance
    return Slopes(weighted @ coefficients, weighted @ change)
