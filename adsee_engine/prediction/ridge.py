"""Bayesian ridge regression, with one penalty for each block, set by the evidence.

A few named measures would drown among 1,500 embedding columns under a single penalty. The
posterior also gives an interval for any difference between two ads.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch

Blocks = Mapping[str, np.ndarray]
_ROUNDS = 12


@dataclass(frozen=True)
class Ridge:
    coefficients: dict[str, np.ndarray]
    intercept: float

    def predict(self, blocks: Blocks) -> np.ndarray:
        terms = [blocks[name] @ values for name, values in self.coefficients.items()]
        return self.intercept + np.stack(terms).astype(np.float64).sum(axis=0)


@dataclass(frozen=True)
class Posterior:
    ridge: Ridge
    covariance: np.ndarray  # of the coefficients, with the blocks in order
    degrees_of_freedom: float


def fit_ridge(
    blocks: Blocks,
    target: np.ndarray,
    weights: np.ndarray,
    *,
    used_up: float = 1.0,
    prior_sd: Mapping[str, float] | None = None,
) -> Posterior:
    """`used_up` is the degrees of freedom already spent on centring.

    `prior_sd` fixes the prior standard deviation of some blocks' coefficients, in place of
    learning it.
    """
    widths = [values.shape[1] for values in blocks.values()]
    block_of = torch.arange(len(widths)).repeat_interleave(torch.tensor(widths))
    table = np.hstack([*blocks.values(), target[:, None].astype(np.float32)])
    centre = np.average(table, axis=0, weights=weights)
    table -= centre.astype(np.float32)
    rooted = torch.from_numpy(table * np.sqrt(weights, dtype=np.float32)[:, None])
    gram = torch.zeros(len(centre), len(centre), dtype=torch.float64)  # of [X, y]
    for rows in rooted.split(4096):
        gram += rows.double().T @ rows.double()

    fixed = torch.tensor([(prior_sd or {}).get(name, np.nan) ** 2 for name in blocks]).double()
    noise = float(gram[-1, -1]) / max(len(target) - used_up, 1) + 1e-9
    variances = torch.where(fixed.isnan(), 0.05 * noise, fixed)
    for _ in range(_ROUNDS):
        penalties = (noise / variances)[block_of]
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram[:-1, :-1] + penalties.diag()))
        coefficients = inverse @ gram[:-1, -1]
        residual = torch.cat([-coefficients, torch.ones(1)])  # table @ residual is the error
        learned = torch.bincount(block_of, 1 - penalties * inverse.diag()).clamp_min(0)
        freedom = max(len(target) - used_up - float(learned.sum()), 2.0)
        noise = max(float(residual @ gram @ residual), 1e-9) / freedom
        # MacKay's update. The small constants lean an undecided block towards having no effect.
        sizes = torch.bincount(block_of, coefficients.square())
        variances = torch.where(fixed.isnan(), (sizes + 1e-7 * noise) / (learned + 0.1), fixed)

    values = coefficients.numpy()
    parts = np.split(values.astype(np.float32), np.cumsum(widths)[:-1])
    ridge = Ridge(dict(zip(blocks, parts, strict=True)), float(centre[-1] - centre[:-1] @ values))
    return Posterior(ridge, (noise * inverse).float().numpy(), freedom)
