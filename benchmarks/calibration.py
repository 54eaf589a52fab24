"""False positives and power of the headline test, on simulated A/A and +5% tests."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import numpy as np
import tea_tasting
from tea_tasting.aggr import Aggregates

from adsee_engine.experiments import pooled
from adsee_engine.experiments.ad_names import EDITED, ORIGINAL
from adsee_engine.experiments.counts import Counts, Sides
from adsee_engine.experiments.estimate import ALPHA, two_sided_p
from adsee_engine.experiments.headline import headline, side_by_side
from adsee_engine.experiments.planning import Plan
from adsee_engine.experiments.verdict import Outcome, verdict
from adsee_engine.simulation.experiment import Design, simulate_experiment

RUNS = 2000
LIFT = 0.05
ONE_AD = Design(ads=1, days=30, arm_sd=0.0, median_impressions=30_000)


@dataclass(frozen=True)
class Scenario:
    design: Design
    peeks: bool = False  # someone looks every day, and stops at the first finding
    has_planned_end: bool = True


SCENARIOS = {
    "250 pairs": Scenario(Design()),
    "20 pairs": Scenario(Design(ads=20)),
    "80/20 traffic": Scenario(Design(control_share=0.8)),
    "unpaired ads": Scenario(Design(paired=False)),
    "one ad per arm, 30 days": Scenario(ONE_AD),
    "250 pairs, daily peeking to the planned end": Scenario(Design(), peeks=True),
    "250 pairs, daily peeking for 10 days": Scenario(
        Design(days=10, median_impressions=2000), peeks=True, has_planned_end=False
    ),
    "one ad per arm, daily peeking for 30 days": Scenario(
        ONE_AD, peeks=True, has_planned_end=False
    ),
}


def run() -> dict[str, Any]:
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        started = {
            name: {
                measure: pool.submit(finding_rates, scenario, lift=lift, runs=RUNS, seed=2 * n + m)
                for m, (measure, lift) in enumerate([("false_positive_rate", 0.0), ("power", LIFT)])
            }
            for n, (name, scenario) in enumerate(SCENARIOS.items())
        }
    scenarios = {
        name: {measure: rates.result() for measure, rates in measures.items()}
        for name, measures in started.items()
    }
    return {
        "simulated": True,
        "runs": RUNS,
        "worst_false_positive_rate": max(
            s["false_positive_rate"]["adsee"] for s in scenarios.values()
        ),
        "power": scenarios["250 pairs"]["power"]["adsee"],
        "scenarios": scenarios,
    }


def finding_rates(scenario: Scenario, *, lift: float, runs: int, seed: int) -> dict[str, float]:
    """How often each test finds a difference; with a true lift, only gains count."""
    random, design = np.random.default_rng(seed), scenario.design
    plan = Plan(planned_days=design.days if scenario.has_planned_end else None)
    wanted = {1} if lift else {1, -1}
    found: Counter[str] = Counter()
    for _ in range(runs):
        counts = simulate_experiment(design, lift=lift, random=random)
        first: dict[str, int] = {}
        for day in np.unique(counts.first_day)[0 if scenario.peeks else -1 :]:
            for test, sign in _findings(counts[counts.first_day <= day], plan).items():
                first[test] = first.get(test) or sign
        for test, sign in first.items():
            found[test] += sign in wanted
    return {test: count / runs for test, count in found.items()}


def _findings(counts: Counts, plan: Plan) -> dict[str, int]:
    """For each test, 1 for a gain, −1 for a loss and 0 for neither."""
    both = side_by_side(counts, ORIGINAL, EDITED)
    outcome = verdict(both, headline(both, EDITED), ORIGINAL, EDITED, plan, ALPHA).outcome
    treated = counts.arm.equals(EDITED)
    z = pooled.pooled_z(pooled.ArmTotals.of(counts[~treated]), pooled.ArmTotals.of(counts[treated]))
    daily = pooled.daily_tests(counts, EDITED)
    return {
        "adsee": {Outcome.BETTER: 1, Outcome.WORSE: -1}.get(outcome, 0),
        "pooled_z": _sign(z, two_sided_p(z)) if z else 0,
        "paper_t": _sign(daily.click_rate.mean_difference, daily.click_rate.p_value)
        if daily
        else 0,
        "tea_tasting": _tea_tasting(counts),
    }


def _tea_tasting(counts: Counts) -> int:
    """Its ratio of means (the delta method) over ads, or over days where there is one ad."""
    units = counts.ad.codes if len(counts.ad.names) > 2 else counts.first_day
    sides = Sides.by(units, counts, counts.arm.equals(EDITED))
    arms: dict[object, Aggregates] = {}
    for arm, shown, clicks in (
        (0, sides.control_impressions, sides.control_clicks),
        (1, sides.treatment_impressions, sides.treatment_clicks),
    ):
        shown, clicks = shown[shown > 0], clicks[shown > 0]
        if len(shown) < 2 or not clicks.any():
            return 0
        spread = np.cov(clicks, shown)
        arms[arm] = Aggregates(
            len(shown),
            {"clicks": clicks.mean(), "shown": shown.mean()},
            {"clicks": spread[0, 0], "shown": spread[1, 1]},
            {("clicks", "shown"): spread[0, 1]},
        )
    result = tea_tasting.RatioOfMeans("clicks", "shown").analyze(arms, 0, 1)
    return _sign(result.effect_size, result.pvalue)


def _sign(difference: float, p_value: float | None) -> int:
    return int(np.sign(difference)) if p_value is not None and p_value < ALPHA else 0
