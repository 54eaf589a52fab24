"""The click-rate predictor trained as the paper trains it (sections 3.2 and 4.1, appendix C)."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch

from adsee_engine.editing.face.guard import MAX_FACES
from adsee_engine.errors import InputError
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.creative.design import Design
from adsee_engine.prediction.creative.networks import PAPER_FIELDS, Network, stored_widths
from adsee_engine.prediction.creative.outcomes import Outcomes
from adsee_engine.prediction.creative.predictor import Ensemble, Predictor
from adsee_engine.prediction.creative.ridge import Blocks, rows_of
from adsee_engine.prediction.creative.training import (
    Quality,
    Trained,
    TrainingReport,
    category_mean,
    clearly_above_zero,
    quality,
)
from adsee_engine.prediction.effects.history import fit_uncertainty
from adsee_engine.weights.device import device

RESNET_COLUMNS = 512  # the image embedding starts with ResNet-18's
_DENSE = ("face_latents", "image", "text")
_LEAST_ADS = 10
_LOWEST_RATE = 0.01  # of the mean: a linear output can fall below zero, which has no log


@dataclass(frozen=True)
class PaperSettings:
    validation_share: float
    epochs: int
    fields: tuple[str, ...] = PAPER_FIELDS
    image_columns: int | None = None
    test_share: float = 0.2
    learning_rate: float = 1e-4
    batch_size: int = 256
    l2: float = 1e-5  # the library's, on the embeddings, beside a batch's summed squared error


QQ_AD = PaperSettings(validation_share=0.16, epochs=37)
CREATIVE_RANKING = PaperSettings(
    validation_share=0.2,
    epochs=18,
    fields=tuple(name for name in PAPER_FIELDS if name != "text"),
    image_columns=RESNET_COLUMNS,
)


@dataclass(frozen=True)
class PaperAutoInt:
    weights: dict[str, np.ndarray]
    mean: float  # of the click rate itself, not of its log
    spread: float

    @cached_property
    def _network(self) -> Network:
        widths = stored_widths(self.weights, PAPER_FIELDS)
        return Network(widths, library_defaults=True).holding(self.weights)

    def predict(self, blocks: Blocks) -> np.ndarray:
        """Log click rate."""
        inputs = _inputs(blocks, stored_widths(self.weights, PAPER_FIELDS))
        rates = self.mean + self.spread * self._network.predict(inputs).astype(np.float64)
        return np.log(np.maximum(rates, max(_LOWEST_RATE * self.mean, 1e-9)))


@dataclass(frozen=True)
class PaperTrained:
    model: PaperAutoInt
    test: np.ndarray  # a mask of the rows that neither taught it nor chose its stop
    quality: Quality  # on those rows


def train_as_paper(
    blocks: Blocks, outcomes: Outcomes, *, seed: int, settings: PaperSettings = QQ_AD
) -> PaperTrained:
    """The split is by chance alone, so near-copies and campaigns do fall on both sides."""
    count = len(outcomes)
    if count < _LEAST_ADS:
        raise InputError(f"The paper's split needs {_LEAST_ADS} ads with counts, not {count}.")
    place = np.random.default_rng(seed).permutation(count)
    tested, validated = (round(s * count) for s in (settings.test_share, settings.validation_share))
    test = place < tested
    model = fit_as_paper(
        {name: values[~test] for name, values in blocks.items()},
        outcomes[~test],
        watched=place[~test] < tested + validated,
        seed=seed,
        settings=settings,
    )
    predicted = model.predict({name: values[test] for name, values in blocks.items()})
    return PaperTrained(model, test, quality(np.exp(outcomes.target[test]), np.exp(predicted)))


def fit_as_paper(
    blocks: Blocks,
    outcomes: Outcomes,
    *,
    watched: np.ndarray,
    seed: int,
    settings: PaperSettings = QQ_AD,
) -> PaperAutoInt:
    """Every ad counts alike. The epoch with the least error on `watched` ads is kept."""
    rates = (outcomes.shares * outcomes.rates).sum(axis=1)  # clicks over impressions
    mean, spread = float(rates[~watched].mean()), float(rates[~watched].std()) + 1e-12
    standard = ((rates - mean) / spread).astype(np.float32)
    widths = {name: blocks[name].shape[1] for name in PAPER_FIELDS if name in blocks}
    widths = {name: width for name, width in widths.items() if name in settings.fields}
    if "image" in widths and settings.image_columns:
        widths["image"] = min(widths["image"], settings.image_columns)
    inputs = _inputs(blocks, widths)
    checked = {name: values[watched] for name, values in inputs.items()}

    network = Network(widths, seed=seed, library_defaults=True).to(device())
    optimiser = torch.optim.Adam(network.parameters(), lr=settings.learning_rate, fused=True)
    random = np.random.default_rng(seed)
    best, state = np.inf, network.arrays()
    for _ in range(settings.epochs):
        network.train()
        order = random.permutation(np.flatnonzero(~watched))
        for rows in np.split(order, range(settings.batch_size, len(order), settings.batch_size)):
            guess = network({n: torch.from_numpy(v[rows]).to(device()) for n, v in inputs.items()})
            error = (guess - torch.from_numpy(standard[rows]).to(device())).square().sum()
            size = sum(values.square().sum() for values in network.embed.parameters())
            optimiser.zero_grad()
            (error + settings.l2 * size).backward()
            optimiser.step()
        if (missed := np.square(network.predict(checked) - standard[watched]).mean()) < best:
            best, state = missed, network.arrays()
    return PaperAutoInt(state, mean, spread)


def _inputs(blocks: Blocks, widths: dict[str, int]) -> Blocks:
    """A design shrinks each embedding to length 1; the paper's learning rate needs its own size."""
    scales = {name: blocks[name].shape[1] ** 0.5 if name in _DENSE else 1.0 for name in widths}
    return {name: blocks[name][:, :width] * scales[name] for name, width in widths.items()}


def train_paper_predictor(
    settings: PaperSettings, features: AdFeatures, outcomes: Outcomes, *, seed: int, **_: object
) -> Trained:
    """The paper gives no interval. Ours comes from its test split, so that a lift stays honest."""
    faces = features.face_count[:, 0]
    kept = (faces >= 1) & (faces <= MAX_FACES) if settings is QQ_AD else np.ones(len(faces), bool)
    design = Design.fit(features)
    blocks, results = design.blocks(features[np.flatnonzero(kept)]), outcomes[kept]
    trained = train_as_paper(blocks, results, seed=seed, settings=settings)

    test, unseen = trained.test, rows_of(blocks, trained.test)
    predicted = trained.model.predict(unseen)
    plain = category_mean(blocks["category"][~test], results[~test]).predict(unseen)
    target = results.target[test]
    informative = clearly_above_zero((plain - target) ** 2 - (predicted - target) ** 2)
    qualities = {
        "category_mean": quality(np.exp(target), np.exp(plain)),
        "autoint": trained.quality,
    }
    model, uncertainty = Ensemble([], [trained.model]), fit_uncertainty(unseen, results[test])
    held_out = np.full(len(outcomes), np.nan)
    held_out[np.flatnonzero(kept)[test]] = np.exp(predicted)
    return Trained(
        Predictor(design, model, 0.0, informative, model, uncertainty, informative),
        TrainingReport("autoint", informative, len(results), False, qualities),
        held_out,
    )


train_as_on_qq_ad = partial(train_paper_predictor, QQ_AD)
train_as_on_creative_ranking = partial(train_paper_predictor, CREATIVE_RANKING)
