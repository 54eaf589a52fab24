"""Everything that is said about one experiment's counts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from adsee_engine.counts.labels import Labels
from adsee_engine.experiments import pooled
from adsee_engine.experiments.arms import roles_of
from adsee_engine.experiments.counts import ArmPair, Counts
from adsee_engine.experiments.estimate import ALPHA, Estimate, two_sided_p
from adsee_engine.experiments.estimators import Terms, effective_units
from adsee_engine.experiments.headline import Headline, headline, side_by_side
from adsee_engine.experiments.planned_days import LaterLift, PlannedDays, later_lift, timeline_of
from adsee_engine.experiments.planning import Plan
from adsee_engine.experiments.pooled import ArmTotals, Balance, DailyTests
from adsee_engine.experiments.verdict import (
    NOT_RANDOM,
    Verdict,
    about_balance,
    about_days,
    about_money,
    about_pairing,
    despite_fewer_conversions,
    verdict,
)

UNNAMED = "(unknown)"
MOST_SEGMENTS = 200


@dataclass(frozen=True)
class Segment:
    """One category or kind of edit. The figures are None where there is no comparison."""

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
    """Lifts are fractions. A figure is None where the counts do not give one."""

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


def analyse(counts: Counts, plan: Plan) -> Analysis:
    """Compare each arm with the control."""
    roles = roles_of(counts, plan.control)
    timeline = timeline_of(counts, roles, plan.planned_days)
    counted, names = timeline.counted, [*roles.compared, *roles.not_arms]
    arms = _totals(counted, names)
    warnings = [*roles.warnings, *about_days(timeline, plan.planned_days)]
    comparisons, balance = [], None
    if (control := roles.control) is not None and roles.treatments:
        alpha = ALPHA / max(sum(arms[name].impressions > 0 for name in roles.treatments), 1)
        found = [_compare(timeline, arms, control, name, plan, alpha) for name in roles.treatments]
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
    return Analysis(arms, comparisons, days, plan.random_split, balance, later, warnings)


def _totals(counts: Counts, arms: list[str]) -> dict[str, ArmTotals]:
    return {name: ArmTotals.of(counts[counts.arm.equals(name)]) for name in arms}


def _compare(
    timeline: PlannedDays,
    arms: dict[str, ArmTotals],
    control: str,
    treatment: str,
    plan: Plan,
    alpha: float,
) -> Comparison:
    both = side_by_side(timeline.counted, control, treatment)
    found = headline(both, treatment)
    said = verdict(timeline, found, control, treatment, plan, alpha)
    later = later_lift(timeline.later, control, treatment, said.direction)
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
        warnings=(later.describe(),) if later else (),
    )
    if found is None:
        return comparison
    total = arms[control].impressions + arms[treatment].impressions
    warnings = [*comparison.warnings, *about_pairing(both, found, total)]
    # Conversions are compared as clicks are, over the rows that give a figure.
    known = both[~np.isnan(both.conversions)]
    conversions = headline(replace(known, clicks=np.maximum(known.conversions, 0)), treatment)
    if conversions and found.estimate.log_ratio > 0 > conversions.estimate.log_ratio:
        said, warning = despite_fewer_conversions(said, conversions.estimate, known, treatment)
        warnings.append(warning)
    low, high = found.estimate.interval()
    always_valid = found.always_valid_interval()
    return replace(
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
        conversion_lift=conversions.estimate.lift if conversions else None,
        categories=tuple(_segments(both, both.category, treatment, found)),
        edit_kinds=tuple(_segments(both, both.edit_kind, treatment, found)),
        warnings=tuple(warnings),
    )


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
