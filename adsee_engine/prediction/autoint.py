"""deepctr-torch's AutoInt, with every feature embedded to one width for its attention."""

import copy
import functools
import sys
import types
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from adsee_engine.prediction.ridge import Blocks
from adsee_engine.weights.device import device

FIELDS = ("category", "objects", "face_count", "face_latents", "image", "text", "measures")
_WIDTH = 16
_DROPOUT = 0.3
_MAX_STEPS, _CHECK_EVERY, _PATIENCE = 4000, 10, 8


@functools.cache
def _deepctr() -> Any:
    # Importing deepctr-torch asks a server for its newest version, through this one module.
    silent = types.ModuleType("deepctr_torch.utils")
    silent.check_version = lambda _version: None  # type: ignore[attr-defined]
    sys.modules.setdefault(silent.__name__, silent)
    import deepctr_torch

    return deepctr_torch


class Network(nn.Module):
    """The library's AutoInt attends to sparse features alone, so each field poses as one."""

    def __init__(self, widths: dict[str, int], *, seed: int = 0) -> None:
        super().__init__()
        library = _deepctr()
        columns = [library.inputs.SparseFeat(name, 1, embedding_dim=_WIDTH) for name in widths]
        with torch.random.fork_rng():  # the library's constructor seeds torch
            self.autoint = library.models.AutoInt(
                [], columns, dnn_hidden_units=(64, 32), init_std=0.1, seed=seed, task="regression"
            )
            self.embed = nn.ModuleDict({n: nn.Linear(w, _WIDTH) for n, w in widths.items()})
        self.autoint.input_from_feature_columns = _as_fields
        self.autoint.linear_model = _Zero()

    def forward(self, blocks: dict[str, torch.Tensor]) -> torch.Tensor:
        fields = [
            embed(functional.dropout(blocks[name], _DROPOUT, self.training))
            for name, embed in self.embed.items()
        ]
        return self.autoint(torch.stack(fields, dim=1))[:, 0]


def _as_fields(embedded: torch.Tensor, *_columns: object) -> tuple[list[torch.Tensor], list[Any]]:
    return list(embedded.split(1, dim=1)), []


class _Zero(nn.Module):
    def forward(self, embedded: torch.Tensor) -> torch.Tensor:
        return embedded.new_zeros(len(embedded), 1)


@dataclass(frozen=True)
class AutoInt:
    weights: dict[str, np.ndarray]
    mean: float
    spread: float

    @cached_property
    def _network(self) -> Network:
        keys = {name: f"embed.{name}.weight" for name in FIELDS}
        network = Network(
            {n: self.weights[k].shape[1] for n, k in keys.items() if k in self.weights}
        )
        network.load_state_dict({name: torch.tensor(v) for name, v in self.weights.items()})
        return network.eval().to(device())

    @torch.inference_mode()
    def predict(self, blocks: Blocks) -> np.ndarray:
        return self.mean + self.spread * self._network(_tensors(blocks)).cpu().numpy()


def _tensors(blocks: Blocks) -> dict[str, torch.Tensor]:
    return {n: torch.from_numpy(blocks[n]).to(device()) for n in FIELDS if n in blocks}


def fit_autoint(
    blocks: Blocks, target: np.ndarray, weights: np.ndarray, *, watched: np.ndarray, seed: int
) -> AutoInt:
    """Train on the standardised target, and keep the weights that did best on `watched` ads."""
    mean, spread = float(np.average(target, weights=weights)), float(target.std()) + 1e-6
    inputs = _tensors(blocks)
    wanted, trust = (
        torch.tensor(values, dtype=torch.float32, device=device())
        for values in ((target - mean) / spread, weights)
    )
    network = Network({n: v.shape[1] for n, v in inputs.items()}, seed=seed).to(device())

    def loss(rows: torch.Tensor) -> torch.Tensor:
        guess = network({name: values[rows] for name, values in inputs.items()})
        return (trust[rows] * (guess - wanted[rows]).square()).mean()

    learn, check = (torch.from_numpy(np.flatnonzero(rows)) for rows in (~watched, watched))
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3, weight_decay=0.1, fused=True)
    check_every = max(_CHECK_EVERY, len(learn) // 512)
    best, best_step, state = np.inf, 0, network.state_dict()
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for step in range(_MAX_STEPS):
            if step % check_every == 0:
                network.eval()
                with torch.no_grad():
                    if (error := float(loss(check))) < best:
                        best, best_step, state = error, step, copy.deepcopy(network.state_dict())
                network.train()
                if step - best_step >= _PATIENCE * check_every:
                    break
            optimiser.zero_grad()
            loss(learn[torch.randint(len(learn), (min(256, len(learn)),))]).backward()
            optimiser.step()
    return AutoInt({name: v.cpu().numpy() for name, v in state.items()}, mean, spread)
