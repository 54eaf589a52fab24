"""deepctr-torch's base models, with every feature taking part in their interactions.

The library lets only sparse features interact: it looks each one's category number up in tables
of embeddings. So every field poses as a sparse feature, and each table answers with a linear map
of the field's columns instead, which for a one-hot field is the same thing. That covers every
route: the embeddings, the first-order weights that IFM and DIFM refine, ONN's tables for each
pair of fields, and MLR's gates and learners.
"""

import functools
import inspect
import sys
import types
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from adsee_engine.features.record import VIDEO_WIDTHS
from adsee_engine.prediction.creative.ridge import Blocks
from adsee_engine.weights.batches import batched
from adsee_engine.weights.device import device

_WIDTH = 16
_DROPOUT = 0.3
# Smaller than the library's, which are meant for millions of rows. A model takes those it has.
_SIZES = {
    "dnn_hidden_units": (64, 32),
    "afn_dnn_hidden_units": (64, 32),
    "cin_layer_size": (32, 16),
    "ltl_hidden_size": 32,
    "low_rank": 8,
    "init_std": 0.1,
}
_PREDICTED_AT_ONCE = 4096
PAPER_FIELDS = ("category", "objects", "face_count", "face_latents", "image", "text")
FIELDS = (*PAPER_FIELDS, "measures", "multimedia", "meaning", "words", *VIDEO_WIDTHS)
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
    """The library's model named `kind`, over fields with these numbers of columns."""

    def __init__(
        self,
        widths: Mapping[str, int],
        *,
        kind: str = "AutoInt",
        seed: int = 0,
        library_defaults: bool = False,
    ) -> None:
        super().__init__()
        self._name, self._dropout = kind.lower(), 0.0 if library_defaults else _DROPOUT
        self.embed, self.other_maps = nn.ModuleDict(), nn.ModuleList()
        with torch.random.fork_rng():  # the library's constructor seeds torch
            model = _build(kind, list(widths), seed, library_defaults=library_defaults)
            self.add_module(self._name, model)
            for path, table in model.named_modules():
                if not isinstance(table, nn.Embedding):
                    continue
                field = _field_of(path)
                linear = nn.Linear(widths[field], table.embedding_dim)
                table.forward = linear.forward  # type: ignore[method-assign]
                if library_defaults or table.embedding_dim == 1:  # the library starts these at 0
                    nn.init.normal_(linear.weight, std=1e-4)
                    nn.init.zeros_(linear.bias)
                if path.startswith("embedding_dict."):
                    self.embed[field] = linear
                else:
                    self.other_maps.append(linear)

    def forward(self, blocks: Mapping[str, torch.Tensor]) -> torch.Tensor:
        fields = [functional.dropout(blocks[n], self._dropout, self.training) for n in self.embed]
        count = len(fields[0])
        if count == 1:  # DCNMix squeezes a batch of one away
            fields = [field.expand(2, -1) for field in fields]
        return self.get_submodule(self._name)(_Fields(fields))[:count, 0]

    @torch.inference_mode()
    def predict(self, blocks: Blocks) -> np.ndarray:
        def of_rows(rows: np.ndarray) -> torch.Tensor:
            return self({n: torch.from_numpy(blocks[n][rows]).to(device()) for n in self.embed})

        self.eval()
        rows = np.arange(len(blocks[next(iter(self.embed))]))
        return batched(of_rows, rows, on_cpu=_PREDICTED_AT_ONCE).cpu().numpy()

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: values.cpu().numpy().copy() for name, values in self.state_dict().items()}

    def holding(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})
        return self.to(device())


def stored_widths(arrays: Mapping[str, np.ndarray], fields: tuple[str, ...]) -> dict[str, int]:
    """Which of `fields` a stored network was trained on, and their widths."""
    keys = {name: f"embed.{name}.weight" for name in fields}
    return {name: arrays[key].shape[1] for name, key in keys.items() if key in arrays}


class _Fields:
    """Stands in for the library's matrix of category numbers, read as `X[:, i : i + 1].long()`."""

    def __init__(self, fields: list[torch.Tensor]) -> None:
        self._fields, self.shape, self.new_zeros = fields, fields[0].shape, fields[0].new_zeros

    def __getitem__(self, index: tuple[slice, slice]) -> types.SimpleNamespace:
        return types.SimpleNamespace(long=lambda: self._fields[index[1].start][:, None])


def _build(kind: str, fields: list[str], seed: int, *, library_defaults: bool) -> nn.Module:
    library = _deepctr()
    width = {} if library_defaults else {"embedding_dim": _WIDTH}
    columns = [library.inputs.SparseFeat(name, 1, **width) for name in fields]
    # AutoInt's residual connections already carry each field's own effect.
    first_order = [] if kind == "AutoInt" and not library_defaults else columns
    offered = ({} if library_defaults else _SIZES) | {
        "linear_feature_columns": first_order,
        "dnn_feature_columns": columns,
        "region_feature_columns": columns,
    }
    maker = getattr(library.models, kind)
    taken = {name: offered[name] for name in inspect.signature(maker).parameters if name in offered}
    model = maker(**taken, seed=seed, task="regression")
    if kind == "MLR":  # the library ignores its seed, and uses its gates as its learners too
        torch.manual_seed(seed)
        learners = model.base_linear_model
        model.get_learner_score = lambda x, _count: torch.cat([each(x) for each in learners], -1)
    return model


def _field_of(path: str) -> str:
    """From a table's path, such as `embedding_dict.image` or ONN's `….image+text.emb2`."""
    *_, parent, name = path.split(".")
    return parent.split("+")[name == "emb2"] if "+" in parent else name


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
