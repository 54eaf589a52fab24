"""Everything that is said about one experiment's counts."""

from dataclasses import dataclass, replace
from datetime import date

from adsee_engine.experiments import cautions, pooled
from adsee_engine.experiments.arms import roles_of
from adsee_engine.experiments.cautions import conversions_of
from adsee_engine.experiments.counts import ArmPair, Counts
from adsee_engine.experiments.estimate import ALPHA, two_sided_p
from adsee_engine.experiments.estimators import plain_mantel_haenszel
from adsee_engine.experiments.headline import headline, side_by_side
from adsee_engine.experiments.planned_days import (
    LaterLift,
    PlannedDays,
    describe_later,
    later_lift,
    timeline_of,
)
from adsee_engine.experiments.planning import Plan
from adsee_engine.experiments.pooled import ArmTotals, Balance, DailyTests
from adsee_engine.experiments.segments import MOST_SEGMENTS, Segment, segments
from adsee_engine.experiments.verdict import Verdict, despite_fewer_conversions, verdict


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
    warnings = [*roles.warnings, *cautions.about_days(timeline, plan.planned_days)]
    comparisons, balance = [], None
    if (control := roles.control) is not None and roles.treatments:
        alpha = ALPHA / max(sum(arms[name].impressions > 0 for name in roles.treatments), 1)
        found = [_compare(timeline, arms, control, name, plan, alpha) for name in roles.treatments]
        adjusted = pooled.holm([comparison.p_value for comparison in found])
        comparisons = [
            _with_later_lift(replace(comparison, adjusted_p_value=p), timeline.later)
            for comparison, p in zip(found, adjusted, strict=True)
        ]
        compared = {name: arms[name] for name in roles.compared}
        if not plan.random_split:
            warnings.append(cautions.NOT_RANDOM)
        elif any(arm.impressions for arm in compared.values()):
            balance = pooled.balance(compared, control, plan.control_share)
            warnings += cautions.about_balance(balance, control)
    warnings += cautions.about_money(counts)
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
    z = pooled.pooled_z(arms[control], arms[treatment])
    comparison = Comparison(
        control,
        treatment,
        verdict(timeline, found, control, treatment, plan, alpha),
        method="none",
        pooled_lift=pooled.pooled_lift(arms[control], arms[treatment]),
        pooled_z=z,
        pooled_p_value=None if z is None else two_sided_p(z),
    )
    if found is None:
        return comparison
    said, total = comparison.verdict, arms[control].impressions + arms[treatment].impressions
    warnings = cautions.about_pairing(both, found, total)
    conversions = conversions_of(both, treatment)
    if conversions and conversions.fall_despite(found.estimate):
        said = despite_fewer_conversions(said, conversions)
        warnings.append(conversions.warning())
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
        categories=tuple(segments(both, both.category, treatment, found)),
        edit_kinds=tuple(segments(both, both.edit_kind, treatment, found)),
        warnings=tuple(warnings),
    )


def _with_later_lift(c: Comparison, counts: Counts | None) -> Comparison:
    later = later_lift(counts, c.control, c.treatment, c.verdict.direction) if counts else None
    return replace(c, later=later, warnings=(describe_later(later), *c.warnings)) if later else c


def _plain_ratio(both: Counts, treatment: str) -> PlainRatio | None:
    named = both[~both.ad.equals("")]
    pairs = ArmPair.by(named.ad.codes, named, named.arm.equals(treatment)).paired()
    estimate = plain_mantel_haenszel(pairs) if len(pairs) > 1 else None
    if estimate is None:
        return None
    return PlainRatio(
        len(pairs),
        estimate.lift,
        *estimate.interval(),
        estimate.p_value,
        estimate.error,
        estimate.degrees_of_freedom,
    )
