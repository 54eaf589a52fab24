"""The paper's four models, and the penalties under which each predicts held-out clicks best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adsee_engine.prediction.placement.design import HashedMatrix
from adsee_engine.prediction.placement.fitting import Penalties, Weights, fit, loss_and_rates
from adsee_engine.prediction.placement.holding_out import thinned, tuning_folds
from adsee_engine.prediction.placement.log import CONTEXT, ClickLog
from adsee_engine.prediction.placement.pictures import COMPONENT, PictureTerms, select_features

BASELINE, ALL, MIXTURE, SELECTED = "baseline", "all", "mixture", "selected"
VARIANTS = (BASELINE, ALL, MIXTURE, SELECTED)
MOST_ROWS = 150_000  # a penalty states a prior, so what suits a sample suits the whole
_STEP = 4.0
_LEAST, _MOST = 0.25, 4.0**12
_WORTHWHILE = 0.5  # in log-likelihood


@dataclass(frozen=True)
class Tuned:
    penalties: Penalties
    loss: float  # on the ads that the folds held out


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
    """Without pictures there is only the baseline. `step` is called after each model.

    Ids serve the ads that have run and pictures those that have not, so each is judged there.
    """
    sample = thinned(log, MOST_ROWS, seed=seed)
    if len(sample) > MOST_ROWS:
        sample = sample[np.random.default_rng(seed).random(len(sample)) < MOST_ROWS / len(sample)]
    folds = tuning_folds(sample, seed=seed)
    warm = [_Trial(fold.learned, fold.warm, None) for fold in folds]
    best = _tried(warm, Penalties())
    for kind in ("pair", "single") if log.names_in(*CONTEXT) else ("single",):
        best = _walk(warm, best, kind)
    tuned: dict[str, Tuned] = {}
    for variant in VARIANTS if terms else (BASELINE,):
        # Features are selected within each fold, or its held-out clicks would flatter them.
        own = [variant_terms(variant, fold.learned, terms, seed=seed) for fold in folds]
        cold = [
            _Trial(fold.learned, fold.cold, each, start=plain.weights)
            for fold, each, plain in zip(folds, own, warm, strict=True)
        ]
        # At first, a picture's features together are trusted a little less than one id.
        count = max(len(each.used) if each else 1 for each in own)
        first = _tried(cold, best.penalties._replace(picture=_STEP * best.penalties.single * count))
        tuned[variant] = _walk(cold, first, "picture") if any(own) else tuned.get(BASELINE, first)
        step()
    return tuned


class _Trial:
    """Each fit starts from the one before."""

    def __init__(
        self,
        learned: ClickLog,
        held_out: ClickLog,
        terms: PictureTerms | None,
        start: Weights | None = None,
    ) -> None:
        self._learned, self._held_out = (
            HashedMatrix.of(learned, terms),
            HashedMatrix.of(held_out, terms),
        )
        buckets = self._learned.buckets
        places = Weights(buckets, np.arange(1, len(buckets) + 1, dtype=np.int32))
        self._places = places.of(self._held_out)
        self._values = start.of(self._learned) if start else None

    @property
    def weights(self) -> Weights | None:
        return None if self._values is None else Weights(self._learned.buckets, self._values)

    def loss(self, penalties: Penalties) -> float:
        """With the overall rate set right, or luck in that would hide how well ads are ranked."""
        self._values = fit(self._learned, penalties, self._values)
        held_out, values = self._held_out, np.insert(self._values, 0, 0)[self._places]
        expected = held_out.impressions @ loss_and_rates(held_out, values)[1]
        values[0] += np.log((held_out.clicks.sum() + 0.5) / (expected + 0.5))
        return loss_and_rates(held_out, values)[0]


def _tried(trials: list[_Trial], penalties: Penalties) -> Tuned:
    return Tuned(penalties, sum(trial.loss(penalties) for trial in trials))


def _walk(trials: list[_Trial], start: Tuned, kind: str) -> Tuned:
    """Raise one penalty while that helps, or else lower it."""
    best = start
    for factor in (_STEP, 1 / _STEP):
        while _LEAST <= (value := getattr(best.penalties, kind) * factor) <= _MOST:
            tried = _tried(trials, best.penalties._replace(**{kind: value}))
            if tried.loss > best.loss - _WORTHWHILE:
                break
            best = tried
        if best is not start:
            break
    return best
