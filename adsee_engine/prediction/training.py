"""Train each kind of model, compare them on held-out ads, and keep the winner."""

from dataclasses import dataclass

import numpy as np

from adsee_engine.errors import InputError
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.autoint import AutoInt, fit_autoint
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.outcomes import Outcomes, WithinStrata
from adsee_engine.prediction.predictor import Ensemble, Predictor
from adsee_engine.prediction.quality import Quality, quality
from adsee_engine.prediction.ridge import Blocks, Posterior, Ridge, fit_ridge
from adsee_engine.prediction.splits import (
    copy_groups,
    deal,
    held_out_folds,
    joined,
)

MIN_DISTINCT = 10  # creatives that are not near-copies of each other
KINDS = ("category_mean", "ridge", "autoint", "blend")
_CLEARLY_BETTER = 1.645  # standard errors
_GUIDE_NETWORKS = 3
# Fixed and wide, so that the judge's interval for an edit is never narrowed by its prior.
_JUDGE_PRIOR_SD = {"measures": 0.15}


@dataclass(frozen=True)
class Report:
    kind: str  # the one that is served
    informative: bool
    ad_count: int
    split_by_campaign: bool
    held_out: dict[str, Quality]  # by kind


@dataclass(frozen=True)
class Comparison:
    report: Report
    models: dict[str, Ensemble]  # by kind, for new ads
    held_out: dict[str, np.ndarray]  # by kind: each ad's target, by models that never saw it


@dataclass(frozen=True)
class Trained:
    predictor: Predictor
    report: Report
    held_out_click_rates: np.ndarray


def train(
    features: AdFeatures, outcomes: Outcomes, *, related: np.ndarray | None = None, seed: int = 0
) -> Trained:
    """Rows with the same `related` label, such as an ad and its edits, are never split."""
    copies = copy_groups(features) if related is None else joined(copy_groups(features), related)
    if copies.max() + 1 < MIN_DISTINCT:
        raise InputError(
            f"These ads hold only {copies.max() + 1} different creatives, and training needs "
            f"{MIN_DISTINCT}. Import more ads with pictures or titles of their own."
        )
    design = Design.fit(features)
    blocks = design.blocks(features)
    comparison = compare(blocks, outcomes, copies, seed=seed)
    kind = comparison.report.kind
    held_out, weights = comparison.held_out[kind], outcomes.weights()
    level = float(np.log(weights @ np.exp(outcomes.target) / (weights @ np.exp(held_out))))

    guiding = deal(copies, 2, seed=seed) == 0
    guide = _fit_guide(_rows(blocks, guiding), outcomes[guiding], copies[guiding], kind, seed)
    judge = fit_within(_rows(blocks, ~guiding), outcomes[~guiding], prior_sd=_JUDGE_PRIOR_SD)
    informative = comparison.report.informative
    predictor = Predictor(design, comparison.models[kind], level, informative, guide, judge)
    return Trained(predictor, comparison.report, np.exp(np.minimum(held_out + level, 0)))


def compare(blocks: Blocks, outcomes: Outcomes, copies: np.ndarray, *, seed: int) -> Comparison:
    """Five-fold cross-validation. The folds' networks together are the AutoInt ensemble."""
    folds = held_out_folds(copies, outcomes.campaign, seed=seed)
    held_out = {kind: np.zeros(len(outcomes)) for kind in KINDS}
    networks = []
    for number, (seen, held) in enumerate(folds.sides):
        known, results = _rows(blocks, seen), outcomes[seen]
        networks.append(
            _fit_network(known, results.target, results, folds.groups[seen], seed + number)
        )
        for kind, model in _kinds(known, results, networks[-1:]).items():
            held_out[kind][held] = model.predict(_rows(blocks, held))

    errors = {k: outcomes.weights() * (v - outcomes.target) ** 2 for k, v in held_out.items()}
    kind = min(KINDS, key=lambda name: errors[name].mean())
    # The best of three rivals often wins by luck, so the win must stand clear of its own noise.
    gains = np.bincount(copies, errors["category_mean"] - errors[kind])
    informative = bool(gains.mean() > _CLEARLY_BETTER * gains.std(ddof=1) / np.sqrt(len(gains)))
    qualities = {k: quality(np.exp(outcomes.target), np.exp(v)) for k, v in held_out.items()}
    served = kind if informative else "category_mean"
    report = Report(served, informative, len(outcomes), folds.by_campaign, qualities)
    return Comparison(report, _kinds(blocks, outcomes, networks), held_out)


def fit_within(
    blocks: Blocks, outcomes: Outcomes, *, prior_sd: dict[str, float] | None = None
) -> Posterior:
    """Ridge on differences between ads that ran side by side, which targeting cannot explain."""
    within = WithinStrata.of(outcomes)
    centred = {name: within.centre(values).astype(np.float32) for name, values in blocks.items()}
    target, weights = within.target(outcomes), outcomes.weights()
    return fit_ridge(centred, target, weights, used_up=within.used_up, prior_sd=prior_sd)


def _rows(blocks: Blocks, rows: np.ndarray) -> Blocks:
    return {name: values[rows] for name, values in blocks.items()}


def _kinds(blocks: Blocks, outcomes: Outcomes, networks: list[AutoInt]) -> dict[str, Ensemble]:
    ridge = fit_ridge(blocks, outcomes.target, outcomes.weights()).ridge
    return {
        "category_mean": Ensemble([_category_mean(blocks["category"], outcomes)], []),
        "ridge": Ensemble([ridge], []),
        "autoint": Ensemble([], networks),
        "blend": Ensemble([ridge], networks),
    }


def _category_mean(category: np.ndarray, outcomes: Outcomes) -> Ridge:
    """Each category's mean, drawn towards the overall one as far as its evidence is thin."""
    return fit_ridge({"category": category}, outcomes.target, outcomes.weights()).ridge


def _fit_network(
    blocks: Blocks, target: np.ndarray, outcomes: Outcomes, groups: np.ndarray, seed: int
) -> AutoInt:
    watched = deal(groups, 6, seed=seed) == min(5, len(set(groups)) - 1)
    return fit_autoint(blocks, target, outcomes.weights(), watched=watched, seed=seed)


def _fit_guide(
    blocks: Blocks, outcomes: Outcomes, copies: np.ndarray, kind: str, seed: int
) -> Ensemble:
    """The served kind of model again, with the effect of targeting taken out of its target."""
    ridge = fit_within(blocks, outcomes).ridge
    if kind not in ("autoint", "blend"):
        return Ensemble([ridge], [])
    within, fitted = WithinStrata.of(outcomes), ridge.predict(blocks)
    target = within.target(outcomes) + fitted - within.centre(fitted)
    networks = [
        _fit_network(blocks, target, outcomes, copies, seed + n) for n in range(_GUIDE_NETWORKS)
    ]
    return Ensemble([ridge] if kind == "blend" else [], networks)
