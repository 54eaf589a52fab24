"""Everything that is said about one experiment's counts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from adsee_engine.counts.labels import Labels
from adsee_engine.experiments import pooled
from adsee_engine.experiments.arms import roles_of
from adsee_engine.experiments.counts import ArmPair, Counts
from adsee_engine.experiments.estimate import ALPHA, Estimate, two_sided_p
from adsee_engine.experiments.estimators import Terms, effective_units
from adsee_engine.experiments.headline import Headline, headline, side_by_side
from adsee_engine.experiments.money import Measured, as_clicks, goal_for
from adsee_engine.experiments.planned_days import LaterLift, PlannedDays, later_lift, timeline_of
from adsee_engine.experiments.planning import Plan
from adsee_engine.experiments.pooled import ArmTotals, Balance, DailyTests
from adsee_engine.experiments.ranking import RankedArm, ranked
from adsee_engine.experiments.verdict import (
    NOT_RANDOM,
    Verdict,
    about_balance,
    about_days,
    about_money,
    about_pairing,
    at_a_worse_cost,
    despite_fewer_conversions,
    verdict,
)
from adsee_engine.goal import METRICS

UNNAMED = "(unknown)"
MOST_SEGMENTS = 200


@dataclass(frozen=True)
class Segment:
    """One category or kind of change. The figures are None where there is no comparison."""

    name: str
    control: ArmTotals
    treatment: ArmTotals
    lift: float | None
    low: float | None  # with high, 95% for all the segments at once
    high: float | None
    p_value: float | None
    adjusted_p_value: float | None


@dataclass(frozen=True)
class PlainRatio:
    """The undamped within-ad Mantel-Haenszel ratio, with each ad's days added up first."""

    pairs: int
    lift: float | None
    low: float
    high: float | None
    p_value: float
    log_error: float
    degrees_of_freedom: float


@dataclass(frozen=True)
class Comparison:
    """Lifts are fractions, and of click rate unless named. A figure that is not known is None."""

    control: str
    treatment: str
    verdict: Verdict
    method: str
    explanation: str = ""
    strata: tuple[str, ...] = ()  # what the traffic that is compared has in common
    lift: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    adjusted_p_value: float | None = None  # for there being several treatments
    chance_to_win: float | None = None
    always_valid_low: float | None = None
    always_valid_high: float | None = None
    pooled_lift: float | None = None
    pooled_z: float | None = None
    pooled_p_value: float | None = None
    mantel_haenszel: PlainRatio | None = None
    daily_tests: DailyTests | None = None
    conversion_lift: float | None = None  # in conversions per impression
    conversion_low: float | None = None
    conversion_high: float | None = None
    cpa_change: float | None = None  # below zero is cheaper
    cpa_low: float | None = None
    cpa_high: float | None = None
    roas_change: float | None = None
    roas_low: float | None = None
    roas_high: float | None = None
    question: str = ""  # that the verdict answers
    categories: tuple[Segment, ...] = ()
    edit_kinds: tuple[Segment, ...] = ()
    later: LaterLift | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class LaterDays:
    """What was delivered after the planned end."""

    first_day: date
    days: int
    arms: dict[str, ArmTotals]


@dataclass(frozen=True)
class Analysis:
    """Everything but `later`, here and in each comparison, stops at the planned end."""

    arms: dict[str, ArmTotals]
    comparisons: list[Comparison]
    days: int | None
    random_split: bool
    balance: Balance | None
    later: LaterDays | None
    warnings: list[str]
    goal: str  # what the verdicts and the ranking go by
    ranking: list[RankedArm]


def analyse(counts: Counts, plan: Plan, goal: str | None = None) -> Analysis:
    """Compare each arm with the control: by the goal, or the best that the counts support."""
    roles = roles_of(counts, plan.control)
    timeline = timeline_of(counts, roles, plan.planned_days)
    counted, names = timeline.counted, [*roles.compared, *roles.not_arms]
    arms = _totals(counted, names)
    goal, about_goal = goal_for(counted, goal)
    warnings = [*roles.warnings, *about_goal, *about_days(timeline, plan.planned_days)]
    comparisons, balance, ranking = [], None, []
    if (control := roles.control) is not None and roles.treatments:
        alpha = ALPHA / max(sum(arms[name].impressions > 0 for name in roles.treatments), 1)
        each = [_compare(timeline, arms, control, n, plan, alpha, goal) for n in roles.treatments]
        found = [comparison for comparison, _ in each]
        by_goal = {comparison.treatment: judged for comparison, judged in each if judged}
        ranking = ranked(control, by_goal, is_cost=goal == "cpa")
        adjusted = pooled.holm([comparison.p_value for comparison in found])
        comparisons = [replace(c, adjusted_p_value=p) for c, p in zip(found, adjusted, strict=True)]
        compared = {name: arms[name] for name in roles.compared}
        if not plan.random_split:
            warnings.append(NOT_RANDOM)
        elif any(arm.impressions for arm in compared.values()):
            balance = pooled.balance(compared, control, plan.control_share)
            warnings += about_balance(balance, control)
    warnings += about_money(counts)
    if len(counts.category.names) > MOST_SEGMENTS:
        warnings.append(f"With over {MOST_SEGMENTS} categories, there is no breakdown by them.")
    later = None
    if timeline.later:
        first_day = date.fromordinal(timeline.later.first_day.min())
        later = LaterDays(
            first_day, timeline.later.days_covered or 0, _totals(timeline.later, names)
        )
    days = counted.days_covered
    return Analysis(
        arms, comparisons, days, plan.random_split, balance, later, warnings, goal, ranking
    )


def _totals(counts: Counts, arms: list[str]) -> dict[str, ArmTotals]:
    return {name: ArmTotals.of(counts[counts.arm.equals(name)]) for name in arms}


def _compare(
    timeline: PlannedDays,
    arms: dict[str, ArmTotals],
    control: str,
    treatment: str,
    plan: Plan,
    alpha: float,
    goal: str,
) -> tuple[Comparison, Headline | None]:
    """With the headline for the goal."""
    both = side_by_side(timeline.counted, control, treatment)
    measured = Measured.of(both, treatment, these_ads=plan.these_ads)
    found, judged = measured.ctr, getattr(measured, goal)
    said = verdict(timeline, judged, control, treatment, plan, alpha, goal)
    later, warnings = _afterwards(timeline, control, treatment, plan, goal, said)
    z = pooled.pooled_z(arms[control], arms[treatment])
    comparison = Comparison(
        control,
        treatment,
        said,
        method="none",
        pooled_lift=pooled.pooled_lift(arms[control], arms[treatment]),
        pooled_z=z,
        pooled_p_value=None if z is None else two_sided_p(z),
        later=later,
        warnings=tuple(warnings),
        question=judged.question if judged else "",
        **_money_figures(measured),
    )
    if found is None:
        return comparison, judged
    warnings += about_pairing(both, found, arms[control].impressions + arms[treatment].impressions)
    conversions = measured.conversions
    if costly := at_a_worse_cost(said, measured, treatment, goal):
        said = costly
    elif (
        goal == "ctr"
        and conversions
        and found.estimate.log_ratio > 0 > conversions.estimate.log_ratio
    ):
        known = both[~np.isnan(both.conversions)]
        said, warning = despite_fewer_conversions(said, conversions.estimate, known, treatment)
        warnings.append(warning)
    low, high = found.estimate.interval()
    always_valid = found.always_valid_interval()
    comparison = replace(
        comparison,
        verdict=said,
        method=str(found.method),
        explanation=found.explanation,
        strata=found.strata,
        lift=found.estimate.lift,
        low=low,
        high=high,
        p_value=found.estimate.p_value,
        chance_to_win=found.estimate.chance_to_win,
        always_valid_low=always_valid.low,
        always_valid_high=always_valid.high,
        mantel_haenszel=_plain_ratio(both, treatment),
        daily_tests=pooled.daily_tests(both, treatment),
        categories=tuple(_segments(both, both.category, treatment, found)),
        edit_kinds=tuple(_segments(both, both.edit_kind, treatment, found)),
        warnings=tuple(warnings),
    )
    return comparison, judged


def _money_figures(measured: Measured) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, moved, found in (
        ("conversion", "lift", measured.conversions),
        ("cpa", "change", measured.cpa),
        ("roas", "change", measured.roas),
    ):
        if found:
            shown = found.estimate.inverse if name == "cpa" else found.estimate
            keys = (f"{name}_{key}" for key in (moved, "low", "high"))
            figures.update(zip(keys, (shown.lift, *shown.interval()), strict=True))
    return figures


def _afterwards(
    timeline: PlannedDays, control: str, treatment: str, plan: Plan, goal: str, said: Verdict
) -> tuple[LaterLift | None, list[str]]:
    """The lift in clicks after the planned end, and what to say of those days."""
    lift = partial(later_lift, control=control, treatment=treatment, these_ads=plan.these_ads)
    later = lift(timeline.later, direction=said.direction * (goal == "ctr"))
    notes = [later.describe()] if later else []
    if goal != "ctr" and timeline.later:
        by_goal = lift(as_clicks(timeline.later, goal), direction=said.direction)
        if by_goal and by_goal.reverses:
            notes.append(
                f"After the planned end, {METRICS[goal].label} went the other way. The verdict "
                "holds for the planned days only, so test again before relying on it."
            )
    return later, notes


def _plain_ratio(both: Counts, treatment: str) -> PlainRatio | None:
    """With its jackknife error alone; None where that error does not exist."""
    named = both[~both.ad.equals("")]
    pairs = ArmPair.by(named.ad.codes, named, named.arm.equals(treatment)).paired()
    terms = Terms.of(pairs)
    if len(pairs) < 2 or not (variance := terms.jackknife_variance()):
        return None
    log_ratio = math.log(terms.r.sum() / terms.q.sum())
    estimate = Estimate(log_ratio, math.sqrt(variance), effective_units(terms.w) - 1)
    return PlainRatio(
        len(pairs),
        estimate.lift,
        *estimate.interval(),
        estimate.p_value,
        estimate.error,
        estimate.degrees_of_freedom,
    )


def _segments(counts: Counts, labels: Labels, treatment: str, whole: Headline) -> Iterator[Segment]:
    """The lift under each of `labels`, corrected for looking at many. `counts` holds two arms."""
    names = labels.present()
    if names in ([], [""]) or len(names) > MOST_SEGMENTS:
        return
    parts = [counts[labels.equals(name)] for name in names]
    found = [headline(part, treatment, like=whole) for part in parts]
    p_values = [result.estimate.p_value if result else None for result in found]
    adjusted, alpha = pooled.holm(p_values), ALPHA / max(sum(map(bool, found)), 1)
    for name, part, result, *p in zip(names, parts, found, p_values, adjusted, strict=True):
        treated = part.arm.equals(treatment)
        low, high = result.estimate.interval(alpha) if result else (None, None)
        lift = result.estimate.lift if result else None
        totals = ArmTotals.of(part[~treated]), ArmTotals.of(part[treated])
        yield Segment(name or UNNAMED, *totals, lift, low, high, *p)
