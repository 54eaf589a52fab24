"""L2 logistic regression on counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from adsee_engine.prediction.clicks.design import INTERCEPT_BUCKET, Design
from adsee_engine.prediction.clicks.lbfgs import Objective, minimise
from adsee_engine.prediction.clicks.log import ClickLog
from adsee_engine.prediction.clicks.pictures import PictureTerms

Summing = Callable[[Design], Objective]  # where the rows' loss and gradient are added up
# Fitting stops when it gains less log-likelihood than this.
_TOLERANCE, _TOLERANCE_PER_WEIGHT = 0.01, 1e-6


class Penalties(NamedTuple):
    """The paper's λ for each kind of feature: one over the variance expected of its weights."""

    single: float = 16.0
    pair: float = 256.0
    picture: float = 1024.0

    def of(self, design: Design) -> np.ndarray:
        """A picture's conjunctions are to its bins as other conjunctions are to single features."""
        picture_pair = self.picture * max(self.pair / self.single, 1)
        return np.array([0, *self, picture_pair], np.float32)[design.kinds]


@dataclass(frozen=True)
class Weights:
    buckets: np.ndarray
    values: np.ndarray

    def of(self, design: Design) -> np.ndarray:
        """In the design's slots; zero for a bucket that training never met."""
        table = np.zeros(INTERCEPT_BUCKET + 1, self.values.dtype)
        table[self.buckets] = self.values
        return table[design.buckets]

    def logits(self, log: ClickLog, terms: PictureTerms | None) -> np.ndarray:
        design = Design.of(log, terms)
        return design.logits(self.of(design))


def loss_and_gradient(shard: Design, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The logistic loss of some rows, with no penalty. Both add up over shards, by bucket."""
    loss, rates = loss_and_rates(shard, weights)
    rates *= shard.impressions
    rates -= shard.clicks
    return loss, shard.totals(rates)


def loss_and_rates(design: Design, weights: np.ndarray) -> tuple[float, np.ndarray]:
    logits = design.logits(weights)
    softplus = np.log1p(np.exp(-np.abs(logits)))
    softplus += np.maximum(logits, 0)
    loss = (design.impressions * softplus - design.clicks * logits).sum(dtype=np.float64)
    logits -= softplus
    return float(loss), np.exp(logits, out=logits)


def summed_here(design: Design) -> Objective:
    return partial(loss_and_gradient, design)


def fit(
    design: Design,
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
