"""L2 logistic regression on counts."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import saxpy

from adsee_engine.prediction.placement.design import INTERCEPT_BUCKET, HashedMatrix
from adsee_engine.prediction.placement.log import ClickLog
from adsee_engine.prediction.placement.pictures import PictureTerms

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
Summing = Callable[[HashedMatrix], Objective]  # where the rows' loss and gradient are added up
# Fitting stops when it gains less log-likelihood than this.
_TOLERANCE, _TOLERANCE_PER_WEIGHT = 0.01, 1e-6
MEMORY = 5
MOST_STEPS = 1000
_ENOUGH_DECREASE = 1e-4
_SHORTEST_STEP = 1e-4


class Penalties(NamedTuple):
    """The paper's λ for each kind of feature: one over the variance expected of its weights."""

    single: float = 16.0
    pair: float = 256.0
    picture: float = 1024.0

    def of(self, design: HashedMatrix) -> np.ndarray:
        """A picture's conjunctions are to its bins as other conjunctions are to single features."""
        picture_pair = self.picture * max(self.pair / self.single, 1)
        return np.array([0, *self, picture_pair], np.float32)[design.kinds]


@dataclass(frozen=True)
class Weights:
    buckets: np.ndarray
    values: np.ndarray

    def of(self, design: HashedMatrix) -> np.ndarray:
        """In the design's slots; zero for a bucket that training never met."""
        table = np.zeros(INTERCEPT_BUCKET + 1, self.values.dtype)
        table[self.buckets] = self.values
        return table[design.buckets]

    def logits(self, log: ClickLog, terms: PictureTerms | None) -> np.ndarray:
        design = HashedMatrix.of(log, terms)
        return design.logits(self.of(design))


def loss_and_gradient(shard: HashedMatrix, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The logistic loss of some rows, with no penalty. Both add up over shards, by bucket."""
    loss, rates = loss_and_rates(shard, weights)
    rates *= shard.impressions
    rates -= shard.clicks
    return loss, shard.totals(rates)


def loss_and_rates(design: HashedMatrix, weights: np.ndarray) -> tuple[float, np.ndarray]:
    logits = design.logits(weights)
    softplus = np.log1p(np.exp(-np.abs(logits)))
    softplus += np.maximum(logits, 0)
    loss = (design.impressions * softplus - design.clicks * logits).sum(dtype=np.float64)
    logits -= softplus
    return float(loss), np.exp(logits, out=logits)


def shards(design: HashedMatrix, count: int) -> list[HashedMatrix]:
    """Each keeps only the cells that its rows use. All number the weights alike."""
    found = []
    for start, end in pairwise(np.linspace(0, len(design.clicks), count + 1).astype(int)):
        rows = design.rows[start:end]
        used = np.unique(rows.indices)
        counts = {name: getattr(design, name)[start:end] for name in ("impressions", "clicks")}
        found.append(replace(design, rows=rows[:, used], cells=design.cells[used], **counts))
    return found


def summed_here(design: HashedMatrix) -> Objective:
    return partial(loss_and_gradient, design)


def fit(
    design: HashedMatrix,
    penalties: Penalties,
    start: np.ndarray | None = None,
    summing: Summing = summed_here,
) -> np.ndarray:
    """The weights, by slot, that minimise the loss plus half of each penalty times its square."""
    penalty, summed = penalties.of(design), summing(design)
    rate = (design.clicks.sum(dtype=float) + 0.5) / (design.impressions.sum(dtype=float) + 1)
    if start is None:
        start = np.zeros(len(penalty), np.float32)
        start[0] = np.log(rate / (1 - rate))

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = summed(weights)
        pull = penalty * weights
        gradient += pull
        pull *= weights
        return loss + float(pull.sum(dtype=np.float64)) / 2, gradient

    # The features overlap, so the whole diagonal overcorrects. Its root takes a third of the steps
    # that no scaling does.
    floor = np.maximum(penalty, 1)
    curvature = np.sqrt(
        floor * (floor + design.totals(design.impressions) * float(rate * (1 - rate)))
    )
    tolerance = _TOLERANCE + _TOLERANCE_PER_WEIGHT * len(penalty)
    return minimise(objective, start, curvature, tolerance=tolerance)


def minimise(
    objective: Objective, start: np.ndarray, curvature: np.ndarray, *, tolerance: float
) -> np.ndarray:
    """L-BFGS in single precision, until its last steps together gain under `tolerance`.

    SciPy's keeps 25 doubles for each weight, which is 3.4 GB for a full 24-bit table.
    """
    point, (value, gradient) = start, objective(start)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque()
    values = [value]
    scale = 1 / max(float(np.abs(gradient / curvature).max()), 1.0)
    for _ in range(MOST_STEPS):
        step = _direction(gradient, history, curvature, scale)
        if len(history) == MEMORY:
            history.popleft()
        length = 1.0
        while True:
            slope, tried = float(gradient @ step), point + step
            new_value, new_gradient = objective(tried)
            if new_value <= value + _ENOUGH_DECREASE * slope:
                break
            if length < _SHORTEST_STEP or slope >= 0:  # only rounding is left
                return point
            # The lowest point of the parabola through what is known.
            shrink = float(np.clip(-slope / (2 * (new_value - value - slope)), 0.1, 0.5))
            step *= shrink
            length *= shrink
        change = np.subtract(new_gradient, gradient, out=gradient)
        if (bend := float(step @ change)) > 0:
            history.append((step, change, bend))
            scale = bend / float(change @ (change / curvature))
        point, value, gradient = tried, new_value, new_gradient
        values.append(value)
        if len(values) > MEMORY and values[-1 - MEMORY] - value <= tolerance:
            break
    return point


def _direction(
    gradient: np.ndarray,
    history: deque[tuple[np.ndarray, np.ndarray, float]],
    curvature: np.ndarray,
    scale: float,
) -> np.ndarray:
    """Nocedal's two loops."""
    direction, shares = -gradient, []
    for step, change, bend in reversed(history):
        shares.append(float(step @ direction) / bend)
        direction = saxpy(change, direction, a=-shares[-1])
    direction /= curvature
    direction *= scale
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        direction = saxpy(step, direction, a=share - float(change @ direction) / bend)
    return direction
