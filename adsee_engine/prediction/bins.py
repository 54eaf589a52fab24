"""Group pictures by their features: into bins of one feature, or by a mixture over them all."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

BINS = 5
_TAIL = 0.01  # share at each end that is pulled in, so that a few outliers do not get the bins
_CANDIDATES = 128  # places where a cut may fall
COMPONENTS = 150
_ADS_PER_COMPONENT = 20
_MAX_SAMPLE = 10_000
_MAX_SD = 4.0
_LEAST_VARIANCE = 0.1  # without it, a count that one component holds constant would rule the fit


@dataclass(frozen=True, eq=False)
class Bins:
    edges: np.ndarray  # rising; a feature with few distinct values has fewer

    @classmethod
    def fit(cls, values: np.ndarray, bins: int = BINS) -> Self:
        """One feature's values; NaN is left out.

        In one dimension k-means has an exact answer by dynamic programming, so there is no seed.
        """
        values = np.sort(values[np.isfinite(values)]).astype(np.float64)
        if not len(values):
            return cls(np.zeros(0))
        tail = int(_TAIL * len(values))
        if values[tail] < values[-1 - tail]:  # or else the tails are all that varies
            values = values.clip(values[tail], values[-1 - tail])
        cuts = np.flatnonzero(np.diff(values)) + 1
        if len(cuts) > _CANDIDATES:
            by_rank = cuts[np.linspace(0, len(cuts) - 1, _CANDIDATES // 2).astype(int)]
            steps = np.linspace(values[0], values[-1], _CANDIDATES // 2)[1:]
            cuts = np.union1d(by_rank, np.searchsorted(values, steps))
        if len(cuts) >= bins:
            cuts = _best_cuts(values, cuts, bins)
        return cls((values[cuts - 1] + values[cuts]) / 2)

    def __len__(self) -> int:
        return len(self.edges) + 1

    def assign(self, values: np.ndarray) -> np.ndarray:
        """Each value's bin, from 0 for the lowest; -1 for NaN."""
        return np.where(np.isnan(values), -1, np.searchsorted(self.edges, values))


def _best_cuts(values: np.ndarray, cuts: np.ndarray, bins: int) -> np.ndarray:
    """The least squares within bins is the most squares between them."""
    places = np.r_[0, cuts, len(values)]
    sums = np.r_[0, np.cumsum(values - values.mean())][places]
    sizes = places - places[:, None]  # of a bin from the row's place to the column's
    gains = np.where(sizes > 0, (sums - sums[:, None]) ** 2 / sizes.clip(min=1), -np.inf)
    best, starts = gains[0], []
    for _ in range(bins - 1):
        totals = best[:, None] + gains
        best = totals.max(axis=0)
        starts.append(totals.argmax(axis=0))
    chosen = [len(places) - 1]
    for start in reversed(starts):
        chosen.append(start[chosen[-1]])
    return places[chosen[:0:-1]]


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
