"""AdSEE's way of training a base model on few ads, and the AutoInt that it serves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from adsee_engine.prediction.base_models import Network, stored_widths
from adsee_engine.prediction.ridge import Blocks
from adsee_engine.weights.device import device

PAPER_FIELDS = ("category", "objects", "face_count", "face_latents", "image", "text")
FIELDS = (*PAPER_FIELDS, "measures", "multimedia")
_MAX_STEPS, _CHECK_EVERY, _PATIENCE = 4000, 10, 8


@dataclass(frozen=True)
class Fitted:
    network: Network  # gives the standardised target
    mean: float
    spread: float

    def predict(self, blocks: Blocks) -> np.ndarray:
        return self.mean + self.spread * self.network.predict(blocks)


@dataclass(frozen=True)
class AutoInt:
    """A fitted AutoInt as plain arrays, for a model file."""

    weights: dict[str, np.ndarray]
    mean: float
    spread: float

    @cached_property
    def _fitted(self) -> Fitted:
        network = Network(stored_widths(self.weights, FIELDS)).holding(self.weights)
        return Fitted(network, self.mean, self.spread)

    def predict(self, blocks: Blocks) -> np.ndarray:
        return self._fitted.predict(blocks)


def fit_autoint(
    blocks: Blocks, target: np.ndarray, weights: np.ndarray, *, watched: np.ndarray, seed: int
) -> AutoInt:
    fitted = fit_network("AutoInt", blocks, target, weights, watched=watched, seed=seed)
    return AutoInt(fitted.network.arrays(), fitted.mean, fitted.spread)


def fit_network(
    kind: str,
    blocks: Blocks,
    target: np.ndarray,
    weights: np.ndarray,
    *,
    watched: np.ndarray,
    seed: int,
) -> Fitted:
    """Train on those of FIELDS that are given, and keep the weights best on `watched` ads."""
    mean, spread = float(np.average(target, weights=weights)), float(target.std()) + 1e-6
    inputs = {n: torch.from_numpy(blocks[n]).to(device()) for n in FIELDS if n in blocks}
    wanted, trust = (
        torch.tensor(values, dtype=torch.float32, device=device())
        for values in ((target - mean) / spread, weights)
    )
    network = Network({n: v.shape[1] for n, v in inputs.items()}, kind=kind, seed=seed).to(device())

    def loss(rows: torch.Tensor) -> torch.Tensor:
        guess = network({name: values[rows] for name, values in inputs.items()})
        return (trust[rows] * (guess - wanted[rows]).square()).mean()

    learn, check = (torch.from_numpy(np.flatnonzero(rows)) for rows in (~watched, watched))
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3, weight_decay=0.1, fused=True)
    batch = int(np.clip(len(learn) // 8, 64, 256))
    check_every = max(_CHECK_EVERY, len(learn) // 512)
    best, best_step, state = np.inf, 0, network.arrays()
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for step in range(_MAX_STEPS):
            if step % check_every == 0:
                network.eval()
                with torch.no_grad():
                    if (error := float(loss(check))) < best:
                        best, best_step, state = error, step, network.arrays()
                network.train()
                if step - best_step >= _PATIENCE * check_every:
                    break
            optimiser.zero_grad()
            loss(learn[torch.randint(len(learn), (batch,))]).backward()
            optimiser.step()
    return Fitted(network.holding(state), mean, spread)
