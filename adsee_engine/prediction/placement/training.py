"""Train the click model: choose its penalties, judge it as the paper does, then fit it on all."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from adsee_engine.errors import InputError
from adsee_engine.prediction.placement.design import HashedMatrix
from adsee_engine.prediction.placement.evaluation import (
    FEWEST_CLICKS,
    NewAds,
    Slice,
    judge,
    new_ads_by_day,
)
from adsee_engine.prediction.placement.fitting import Penalties, Summing, Weights, fit, summed_here
from adsee_engine.prediction.placement.holding_out import Split, split_by_time, thinned
from adsee_engine.prediction.placement.log import AD, GROUPS, ClickLog
from adsee_engine.prediction.placement.model import ClickModel
from adsee_engine.prediction.placement.pictures import FEWEST_PICTURES, PictureTerms, shown_pictures
from adsee_engine.prediction.placement.tuning import (
    BASELINE,
    SELECTED,
    VARIANTS,
    Tuned,
    tune,
    variant_terms,
)

_MOST_TRIAL_ROWS = 1_000_000
_STEPS = 2 * len(VARIANTS) + 1


@dataclass(frozen=True)
class Evaluation:
    tuned: dict[str, Tuned]
    slices: dict[str, Slice] = field(default_factory=dict)
    selected: list[str] = field(default_factory=list)
    split: str = ""
    new_ads: NewAds | None = None


@dataclass(frozen=True)
class ClickReport:
    impressions: int
    clicks: int
    ads: int
    pictures: int
    features: dict[str, list[str]]  # the fields of each group
    served: str  # the variant that did best on the tuning folds; the test has no say
    penalties: dict[str, float]
    buckets: int
    split: str
    slices: dict[str, Slice]
    selected: list[str]
    new_ads: NewAds | None
    notes: list[str]


def train(
    log: ClickLog,
    *,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
    summing: Summing = summed_here,
) -> tuple[ClickModel, ClickReport]:
    """`log` has been through `with_library`."""
    shown, clicked = int(log.impressions.sum()), int(log.clicks.sum())
    if min(clicked, shown - clicked) < FEWEST_CLICKS:
        raise InputError(
            f"The click model needs at least {FEWEST_CLICKS} impressions with a click and as many "
            f"without. These counts have {clicked:,} clicks in {shown:,} impressions."
        )
    done = count(1)
    evaluation = evaluate(log, seed=seed, step=lambda: progress and progress(next(done), _STEPS))
    served = min(evaluation.tuned, key=lambda variant: evaluation.tuned[variant].loss)
    penalties = evaluation.tuned[served].penalties
    log = log.summed()
    terms = variant_terms(served, log, PictureTerms.fit(log, seed=seed), seed=seed)
    model = ClickModel.of(log, terms, fitted(log, terms, penalties, summing=summing))
    notes = []
    if not evaluation.slices:
        notes.append("The log has too few days, ads or clicks to test the model on.")
    if len(evaluation.tuned) == 1:
        notes.append(
            f"Multimedia features need {FEWEST_PICTURES} different pictures to learn from. "
            "Import the log's ads with their pictures, under the same ids or names."
        )
    return model, ClickReport(
        shown,
        clicked,
        log.fields[AD].count,
        0 if log.multimedia is None else int(shown_pictures(log).sum()),
        {group: log.names_in(group) for group in GROUPS},
        served if terms else BASELINE,
        penalties._asdict(),
        len(model.weights.buckets),
        evaluation.split,
        evaluation.slices,
        evaluation.selected,
        evaluation.new_ads,
        notes,
    )


@threadpool_limits.wrap(1)  # the work is sparse, and idle threads only get in its way
def evaluate(log: ClickLog, *, seed: int, step: Callable[[], object] = lambda: None) -> Evaluation:
    """Bins, mixture, selection and penalties all come from the days before the test."""
    split = split_by_time(log, seed=seed)
    if split is None or not _has_clicks(log, split):
        log = log.summed()
        return Evaluation(tune(log, PictureTerms.fit(log, seed=seed), seed=seed, step=step))
    learned, tested = log[split.learned].summed(), log[split.tested].summed()
    terms = PictureTerms.fit(learned, seed=seed)
    tuned = tune(learned, terms, seed=seed, step=step)
    sample = thinned(learned, _MOST_TRIAL_ROWS, seed=seed)
    weights: dict[str, Weights] = {}
    scores: dict[str, np.ndarray] = {}
    selected = []
    for variant, each in tuned.items():
        own = variant_terms(variant, learned, terms, seed=seed)
        if variant == SELECTED and own:
            selected = own.used
        if variant != BASELINE and own is None:
            scores[variant] = scores[BASELINE]
        else:
            weights[variant] = fitted(sample, own, each.penalties, weights.get(BASELINE))
            scores[variant] = weights[variant].logits(tested, own)
        step()
    new_ads = new_ads_by_day(log, split.first_test_day) if split.first_test_day else None
    slices = judge(learned, tested, scores)
    return Evaluation(tuned, slices, selected, split.note, new_ads)


def _has_clicks(log: ClickLog, split: Split) -> bool:
    return min(log.clicks[split.learned].sum(), log.clicks[split.tested].sum()) >= FEWEST_CLICKS


@threadpool_limits.wrap(1)
def fitted(
    log: ClickLog,
    terms: PictureTerms | None,
    penalties: Penalties,
    start: Weights | None = None,
    summing: Summing = summed_here,
) -> Weights:
    design = HashedMatrix.of(log, terms)
    values = fit(design, penalties, start.of(design) if start else None, summing)
    return Weights(design.buckets[values != 0], values[values != 0].astype(np.float32))
