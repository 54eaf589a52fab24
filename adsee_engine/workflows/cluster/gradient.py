"""The click model's loss and gradient, summed over actors that each hold some of its rows."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from adsee_engine.prediction.clicks.design import Design
from adsee_engine.prediction.clicks.fitting import loss_and_gradient, summed_here
from adsee_engine.prediction.clicks.lbfgs import Objective
from adsee_engine.workflows.cluster import ClusterUnavailableError, address, capacity, connected

# Every actor is sent all the weights and sends back as many, which must not outweigh its rows.
ROWS_A_SHARD = 1_000_000
_RESTARTS = 3


def shards(design: Design, count: int) -> list[Design]:
    """Each keeps only the cells that its rows use. All number the weights alike."""
    found = []
    for start, end in pairwise(np.linspace(0, len(design.clicks), count + 1).astype(int)):
        rows = design.rows[start:end]
        used = np.unique(rows.indices)
        counts = {name: getattr(design, name)[start:end] for name in ("impressions", "clicks")}
        found.append(replace(design, rows=rows[:, used], cells=design.cells[used], **counts))
    return found


def summed_on_cluster(design: Design) -> Objective:
    """Or here, with no cluster or few rows.

    The actors last as long as the function does. One that dies restarts with its own rows.
    """
    count = len(design.clicks) // ROWS_A_SHARD
    if not address() or count < 2 or (count := min(count, capacity().cores)) < 2:
        return summed_here(design)
    ray = connected()
    holder = ray.remote(num_cpus=1, max_restarts=_RESTARTS, max_task_retries=_RESTARTS)(_Shard)
    # A restart reads the shard again, so it is kept for as long as its actor is.
    actors = {holder.remote(shard): shard for shard in map(ray.put, shards(design, count))}

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        sent, loss, gradient = ray.put(weights), 0.0, np.zeros_like(weights)
        try:
            # Always in one order, so that rounding does not depend on which actor is quickest.
            for answer in [actor.loss_and_gradient.remote(sent) for actor in actors]:
                part, slopes = ray.get(answer)
                loss += part
                gradient += slopes
        except ray.exceptions.RayError as error:
            raise ClusterUnavailableError(
                f"The Ray cluster kept losing its workers ({type(error).__name__}). Train again."
            ) from error
        return loss, gradient

    return objective


class _Shard:
    def __init__(self, design: Design) -> None:
        self._design = design

    def loss_and_gradient(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        return loss_and_gradient(self._design, weights)
