"""The paper's four models, and the penalties under which each predicts held-out clicks best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adsee_engine.prediction.clicks.design import Design
from adsee_engine.prediction.clicks.fitting import Penalties, Weights, fit, loss_and_rates
from adsee_engine.prediction.clicks.holding_out import thinned, tuning_folds
from adsee_engine.prediction.clicks.log import CONTEXT, ClickLog
from adsee_engine.prediction.clicks.pictures import COMPONENT, PictureTerms
from adsee_engine.prediction.clicks.selection import select_features

BASELINE, ALL, MIXTURE, SELECTED = "baseline", "all", "mixture", "selected"
VARIANTS = (BASELINE, ALL, MIXTURE, SELECTED)
MOST_ROWS = 150_000  # a penalty states a prior, so what suits a sample suits the whole
_STEP = 4.0
_LEAST, _MOST = 0.25, 4.0**9
_WORTHWHILE = 0.5  # in log-likelihood


@dataclass(frozen=True)
class Tuned:
    penalties: Penalties
    loss: float  # on the folds' held-out impressions


def variant_terms(
    variant: str, log: ClickLog, terms: PictureTerms | None, *, seed: int
) -> PictureTerms | None:
    if terms is None or variant == BASELINE:
        return None
    if variant == ALL:
        return terms
    names = [COMPONENT] if variant == MIXTURE else select_features(log, terms, seed=seed)
    return terms.keeping(names)


def tune(
    log: ClickLog, terms: PictureTerms | None, *, seed: int, step: Callable[[], object]
) -> dict[str, Tuned]:
    """Without pictures there is only the baseline. `step` is called after each model."""
    sample = thinned(log, MOST_ROWS, seed=seed)
    if len(sample) > MOST_ROWS:
        sample = sample[np.random.default_rng(seed).random(len(sample)) < MOST_ROWS / len(sample)]
    folds = tuning_folds(sample, seed=seed)
    baseline = [_Fold(*fold, None) for fold in folds]
    best = Tuned(Penalties(), _loss(baseline, Penalties()))
    for kind in ("pair", "single") if log.names_in(*CONTEXT) else ("single",):
        best = _walk(baseline, best, kind)
    tuned = {BASELINE: best}
    step()
    for variant in VARIANTS[1:] if terms else ():
        # Features are selected within each fold, or its held-out clicks would flatter them.
        own = [variant_terms(variant, learned, terms, seed=seed) for learned, _ in folds]
        trials = [
            _Fold(*fold, each, start=plain.weights)
            for fold, each, plain in zip(folds, own, baseline, strict=True)
        ]
        # At first, the picture's features together are trusted as much as one id.
        count = max(len(each.used) if each else 1 for each in own)
        first = best.penalties._replace(picture=_STEP * best.penalties.single * count)
        tuned[variant] = (
            _walk(trials, Tuned(first, _loss(trials, first)), "picture") if any(own) else best
        )
        step()
    return tuned


class _Fold:
    """Each fit starts from the one before."""

    def __init__(
        self,
        learned: ClickLog,
        held_out: ClickLog,
        terms: PictureTerms | None,
        start: Weights | None = None,
    ) -> None:
        self._learned, self._held_out = Design.of(learned, terms), Design.of(held_out, terms)
        buckets = self._learned.buckets
        self._slots = Weights(buckets, np.arange(1, len(buckets) + 1, dtype=np.int32)).of(
            self._held_out
        )
        self._values = start.of(self._learned) if start else None

    @property
    def weights(self) -> Weights | None:
        return None if self._values is None else Weights(self._learned.buckets, self._values)

    def loss(self, penalties: Penalties) -> float:
        self._values = fit(self._learned, penalties, self._values)
        return loss_and_rates(self._held_out, np.insert(self._values, 0, 0)[self._slots])[0]


def _loss(folds: list[_Fold], penalties: Penalties) -> float:
    return sum(fold.loss(penalties) for fold in folds)


def _walk(folds: list[_Fold], start: Tuned, kind: str) -> Tuned:
    """Raise one penalty while that helps, or else lower it."""
    best = start
    for factor in (_STEP, 1 / _STEP):
        while _LEAST <= (value := getattr(best.penalties, kind) * factor) <= _MOST:
            penalties = best.penalties._replace(**{kind: value})
            if (loss := _loss(folds, penalties)) > best.loss - _WORTHWHILE:
                break
            best = Tuned(penalties, loss)
        if best is not start:
            break
    return best
