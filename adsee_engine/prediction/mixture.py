"""Group pictures that look alike, with a Gaussian mixture over their image features."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

COMPONENTS = 150
_ADS_PER_COMPONENT = 20
_MAX_SAMPLE = 10_000
_MAX_SD = 4.0
_LEAST_VARIANCE = 0.1  # without it, a count that one component holds constant would rule the fit


@dataclass(frozen=True, eq=False)
class Mixture:
    centre: np.ndarray  # (features,)
    scale: np.ndarray
    weights: np.ndarray  # (components,)
    means: np.ndarray  # (components, features), standardised
    variances: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, components: int = COMPONENTS, *, seed: int = 0) -> Self:
        """(ads, features); rows with NaN are left out. Few distinct ads get fewer components."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        known = np.flatnonzero(np.isfinite(values).all(axis=1))
        rows = np.random.default_rng(seed).permutation(known)[:_MAX_SAMPLE]
        sample = np.unique(values[rows], axis=0).astype(np.float64)
        components = min(components, len(sample) // _ADS_PER_COMPONENT)
        if components < 2:
            zeros = np.zeros((1, values.shape[1]))
            return cls(zeros[0], zeros[0] + 1, np.ones(1), zeros, zeros + 1)
        centre, spread = sample.mean(axis=0), sample.std(axis=0)
        scale = np.where(spread > 1e-9, spread, 1)
        model = GaussianMixture(
            components,
            covariance_type="diag",
            reg_covar=_LEAST_VARIANCE,
            tol=0.01,
            max_iter=30,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(_standard(sample, centre, scale))
        return cls(centre, scale, model.weights_, model.means_, model.covariances_)

    def __len__(self) -> int:
        return len(self.weights)

    def assign(self, values: np.ndarray) -> np.ndarray:
        """Each row's most probable component; -1 for a row with NaN."""
        standard = _standard(np.nan_to_num(values), self.centre, self.scale)
        precisions = 1 / self.variances
        constants = (self.means**2 * precisions + np.log(self.variances)).sum(axis=1)
        scores = standard @ (self.means * precisions).T - standard**2 @ precisions.T / 2
        best = (scores + np.log(self.weights) - constants / 2).argmax(axis=1)
        return np.where(np.isnan(values).any(axis=1), -1, best)


def _standard(values: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return ((values - centre) / scale).clip(-_MAX_SD, _MAX_SD)
