"""Is a predicted lift a real one? The whole loop, against simulated audiences with hidden tastes.

Each draw simulates clicks afresh, runs the real training, picks each new ad's edit from a bank by
the search's own goal, and gives the real verdict. A few draws also run the whole search, rendering
as it goes, to show that the bank stands in for it fairly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from adsee_engine.editing.editor import Control, Editor
from adsee_engine.editing.variant import Variant
from adsee_engine.faces.names import MEASURES
from adsee_engine.papers.training import train_as_on_qq_ad
from adsee_engine.prediction.creative.training import train
from adsee_engine.prediction.effects.model import EffectModel
from adsee_engine.search.evolving import Finalist, Search
from adsee_engine.search.verdicts import decide, search_quickly
from adsee_engine.settings import CHOICES, DEFAULTS, Settings
from benchmarks.audiences import Audience, audiences
from benchmarks.edit_bank import Bank, Pictures, as_seen, edit_banks, new_ad, training_ads

TRAINING_ADS = 500
NEW_ADS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12)  # of the demo's, with one face each
DRAWS = {"smile": 50, "category": 24, "indifferent": 100, "confounded": 100}
CURVE, CURVE_DRAWS = (100, 200, 300, 400), 16
PAPER_DRAWS, RENDERED_DRAWS = 6, 4
EDITORS = {editor: Settings(editor=editor) for editor in CHOICES["editor"]}


@dataclass(frozen=True)
class Outcome:
    """What became of one new ad in one draw. Lifts are fractions."""

    recommended: bool
    achieved: float  # the true lift; 0 where the original was kept or an edit was drawn by chance
    oracle: float  # that of the bank's best edit
    predicted: tuple[float, float, float] | None  # the lift and its interval


def run() -> dict[str, Any]:
    ads = training_ads(TRAINING_ADS)
    banks = {editor: edit_banks(NEW_ADS, settings) for editor, settings in EDITORS.items()}
    tastes = audiences(ads)
    found = {name: _draws(tastes[name], ads, banks, count) for name, count in DRAWS.items()}
    results = {
        editor: _headline({n: draws[editor] for n, draws in found.items()}) for editor in banks
    }
    curve = {
        size: _draws(tastes["smile"], ads.first(size), banks, CURVE_DRAWS)[DEFAULTS.editor]
        for size in CURVE
    }
    curve[TRAINING_ADS] = found["smile"][DEFAULTS.editor]
    return results[DEFAULTS.editor] | {
        "simulated": True,
        "generator": results["generator"],
        "papers_reporting": {
            n: _as_paper(a, ads, banks[DEFAULTS.editor]) for n, a in tastes.items()
        },
        "smile_by_training_ads": {size: _summary(draws) for size, draws in curve.items()},
        "smile_with_rendering": {e: _rendered(tastes["smile"], ads, banks[e], e) for e in banks},
    }


def _draws(
    audience: Audience, ads: Pictures, banks: dict[str, list[Bank]], count: int
) -> dict[str, list[list[Outcome]]]:
    each = Parallel(n_jobs=-1, verbose=1)(
        delayed(one_draw)(audience, ads, banks, seed) for seed in range(count)
    )
    return {editor: [draw[editor] for draw in each] for editor in banks}


def one_draw(
    audience: Audience, ads: Pictures, banks: dict[str, list[Bank]], seed: int
) -> dict[str, list[Outcome]]:
    effects = _effects(audience, ads, seed)
    return {
        editor: [choose(bank, audience, effects) for bank in each] for editor, each in banks.items()
    }


def _effects(audience: Audience, ads: Pictures, seed: int) -> EffectModel:
    return EffectModel(
        MEASURES, train(ads.features, audience.outcomes(ads, seed), seed=seed).predictor
    )


class BankEditor(Editor):
    """The bank keeps no pixels, so a row's number stands in their place."""

    kind = name = "bank"
    controls = tuple(map(Control, MEASURES))

    def __init__(self, bank: Bank) -> None:
        self.sizes = bank.coefficients[:, 0]

    def render(self, sizes: np.ndarray) -> np.ndarray:
        """The rows that change the same things the same way."""
        return np.flatnonzero((np.sign(self.sizes) == np.sign(sizes)).all(axis=1))


class BankSearch(Search):
    def __init__(self, bank: Bank, effects: EffectModel) -> None:
        self.bank = bank
        super().__init__(BankEditor(bank), bank.pictures.features[[0]], effects)

    def row(self, row: int) -> Finalist:
        variant = self.editor.variant(self.bank.coefficients[row], np.array(row))
        features = self.bank.pictures.features[[row]]
        return Finalist(self.effects.with_lift(variant, self.original, features), features)

    def attempt(self, genes: np.ndarray) -> Finalist | None:
        return next(map(self.row, self.editor.render(self.sizes(genes))), None)

    @cached_property
    def _corrections(self) -> np.ndarray:
        return np.zeros(len(MEASURES))  # no test has run


def choose(bank: Bank, audience: Audience, effects: EffectModel) -> Outcome:
    truth, search = audience.lifts(bank.pictures), BankSearch(bank, effects)
    if not effects.has_evidence:
        return Outcome(False, 0.0, truth.max(), None)
    gains = search.gains(bank.pictures.features, bank.coefficients[:, 0])
    result = decide(search, search.row(1 + int(gains[1:].argmax())))
    return _outcome(result, float(truth[result.pixels]) if result.changes else 0.0, truth.max())


def _outcome(result: Variant, true_lift: float, oracle: float) -> Outcome:
    if result.predicted_lift is None:
        return Outcome(False, 0.0, oracle, None)
    lift = (result.predicted_lift, result.low or 0, result.high or 0)
    return Outcome(result.verdict == "recommended", true_lift, oracle, lift)


def _headline(draws: dict[str, list[list[Outcome]]]) -> dict[str, Any]:
    each = {name: _summary(found) for name, found in draws.items()}
    return {
        "share_of_oracle": each["smile"]["share_of_oracle"],
        "recommended": each["smile"]["recommended"],
        "placebo_recommended": max(each[n]["recommended"] for n in ("indifferent", "confounded")),
        "coverage": _summary([draw for found in draws.values() for draw in found])["coverage"],
        "audiences": each,
    }


def _summary(draws: Sequence[Sequence[Outcome]]) -> dict[str, Any]:
    """Ads of one draw share a model, so errors are taken over draws."""
    outcomes = [outcome for draw in draws for outcome in draw]
    offered = [(o.achieved, *o.predicted) for o in outcomes if o.predicted]
    truth, predicted, low, high = np.reshape(offered, (-1, 4)).T
    oracle = np.mean([outcome.oracle for outcome in outcomes])
    achieved = np.array([np.mean([o.achieved for o in draw]) for draw in draws])
    figures = {
        "recommended": np.mean([outcome.recommended for outcome in outcomes]),
        "with_a_predicted_lift": len(offered) / len(outcomes),
        "oracle_lift": oracle,
        "share_of_oracle": achieved.mean() / oracle if oracle else None,
        "share_of_oracle_error": achieved.std(ddof=1) / len(draws) ** 0.5 / oracle
        if oracle
        else None,
        "predicted_lift": predicted.mean() if offered else None,
        "true_lift": truth.mean() if offered else None,
        "coverage": np.mean((low <= truth) & (truth <= high)) if offered else None,
    }
    rounded = {n: None if value is None else round(float(value), 3) for n, value in figures.items()}
    return {"draws": len(draws)} | rounded


def _as_paper(audience: Audience, ads: Pictures, banks: list[Bank]) -> dict[str, float]:
    """The paper's model picks each edit, and its own score of that edit is the claim."""
    pairs = []
    for seed in range(PAPER_DRAWS):
        outcomes = audience.outcomes(ads, seed)
        model = train_as_on_qq_ad(ads.features, outcomes, seed=seed).predictor
        for bank in banks:
            rates = model.click_rates(bank.pictures.features)
            pairs.append(
                (rates.max() / rates[0] - 1, audience.lifts(bank.pictures)[rates.argmax()])
            )
    claimed, true_lift = np.mean(pairs, axis=0).round(4).tolist()
    return {"claimed_lift": claimed, "true_lift": true_lift}


def _rendered(audience: Audience, ads: Pictures, banks: list[Bank], editor: str) -> dict[str, Any]:
    models = [_effects(audience, ads, seed) for seed in range(RENDERED_DRAWS)]
    by_ad = []
    for bank in banks:
        ad = new_ad(bank.number, EDITORS[editor])
        results = [search_quickly(Search(ad.editor, ad.original, each), 0) for each in models]
        shown = [
            ad.editor.pixels,
            *(ad.editor.pixels if r.pixels is None else r.pixels for r in results),
        ]
        seen = Pictures(ad.original[[0] * len(shown)], np.array([*map(as_seen, shown)]))
        oracle = audience.lifts(bank.pictures).max()
        truths = audience.lifts(seen)[1:]
        by_ad.append([_outcome(*pair, oracle) for pair in zip(results, truths, strict=True)])
    from_bank = [[choose(bank, audience, effects) for bank in banks] for effects in models]
    return {"rendered": _summary(list(zip(*by_ad, strict=True))), "bank": _summary(from_bank)}
