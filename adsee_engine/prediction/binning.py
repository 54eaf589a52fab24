"""Cut a feature's range into bins by k-means."""

from dataclasses import dataclass
from typing import Self

import numpy as np

BINS = 5
_TAIL = 0.01  # share at each end that is pulled in, so that a few outliers do not get the bins
_CANDIDATES = 128  # places where a cut may fall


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
