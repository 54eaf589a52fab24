"""Is a predicted lift a real one? The whole loop, against simulated audiences with hidden tastes.

Each draw simulates clicks afresh, runs the real training, picks each new ad's edit from a bank by
the search's own goal, and gives the real verdict. A few draws also run the whole search, rendering
as it goes, to show that the bank stands in for it fairly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from adsee_engine.editing.choice import warp_editor
from adsee_engine.editing.editor import Edit
from adsee_engine.faces.names import MEASURES
from adsee_engine.prediction.paper_predictor import train_paper_predictor
from adsee_engine.prediction.training import train
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.candidates import Candidate, Goal
from adsee_engine.search.enhance import Enhancement, decide, enhance
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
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
        size: _draws(tastes["smile"], ads.first(size), banks, CURVE_DRAWS)["generator"]
        for size in CURVE
    }
    curve[TRAINING_ADS] = found["smile"]["generator"]
    return results["generator"] | {
        "simulated": True,
        "mesh": results["mesh"],
        "papers_reporting": {n: _as_paper(a, ads, banks["generator"]) for n, a in tastes.items()},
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
    advisor = _advisor(audience, ads, seed)
    return {
        editor: [choose(bank, audience, advisor) for bank in each] for editor, each in banks.items()
    }


def _advisor(audience: Audience, ads: Pictures, seed: int) -> Advisor:
    predictor = train(ads.features, audience.outcomes(ads, seed), seed=seed).predictor
    return Advisor(predictor if predictor.steers else None)


def choose(bank: Bank, audience: Audience, advisor: Advisor) -> Outcome:
    features, truth = bank.pictures.features, audience.lifts(bank.pictures)
    if not advisor.steers:
        return Outcome(False, 0.0, truth.max(), None)
    goal = Goal(advisor, advisor.guidance(features[[0]])[0], np.zeros(len(MEASURES)))

    def candidate(row: int) -> Candidate:
        """The bank keeps no pixels, so the row's number stands in their place."""
        return Candidate(Edit(np.array(row), bank.coefficients[row], 0.0), features[[row]])

    def attempt(signs: np.ndarray) -> Candidate | None:
        rows = np.flatnonzero((np.sign(bank.coefficients) == signs).all(axis=(1, 2)))
        return candidate(rows[0]) if len(rows) else None

    best = candidate(1 + int(goal.values(features, bank.coefficients)[1:].argmax()))
    result = decide(best, goal, Original(features[[0]], [], DEFAULTS), attempt)
    return _outcome(result, truth[result.edit.pixels] if result.edit else 0.0, truth.max())


def _outcome(result: Enhancement, true_lift: float, oracle: float) -> Outcome:
    if not (lift := result.lift):
        return Outcome(False, 0.0, oracle, None)
    return Outcome(
        result.verdict == "recommended", true_lift, oracle, (lift.lift, lift.low, lift.high)
    )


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
        model = train_paper_predictor(ads.features, outcomes, "paper", seed=seed).predictor
        for bank in banks:
            rates = model.click_rates(bank.pictures.features)
            pairs.append(
                (rates.max() / rates[0] - 1, audience.lifts(bank.pictures)[rates.argmax()])
            )
    claimed, true_lift = np.mean(pairs, axis=0).round(4).tolist()
    return {"claimed_lift": claimed, "true_lift": true_lift}


def _rendered(audience: Audience, ads: Pictures, banks: list[Bank], editor: str) -> dict[str, Any]:
    advisors = [_advisor(audience, ads, seed) for seed in range(RENDERED_DRAWS)]
    by_ad = []
    for bank in banks:
        creative, original = new_ad(bank.number, EDITORS[editor])
        prepared = warp_editor(creative, EDITORS[editor], original.faces)
        results = [enhance(prepared, original, advisor, Request()) for advisor in advisors]
        shown = [creative.pixels, *(r.edit.pixels if r.edit else creative.pixels for r in results)]
        seen = Pictures(original.features[[0] * len(shown)], np.array([*map(as_seen, shown)]))
        oracle = audience.lifts(bank.pictures).max()
        truths = audience.lifts(seen)[1:]
        by_ad.append([_outcome(*pair, oracle) for pair in zip(results, truths, strict=True)])
    from_bank = [[choose(bank, audience, advisor) for bank in banks] for advisor in advisors]
    return {"rendered": _summary(list(zip(*by_ad, strict=True))), "bank": _summary(from_bank)}
