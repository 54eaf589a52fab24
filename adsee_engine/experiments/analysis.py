"""Everything that is said about one experiment's counts."""

import re
from dataclasses import dataclass, replace

import numpy as np

from adsee_engine.errors import InputError
from adsee_engine.experiments import pooled, wording
from adsee_engine.experiments.ad_names import BLANK_ARM
from adsee_engine.experiments.counts import Counts, Sides
from adsee_engine.experiments.estimate import ALPHA, Estimate, two_sided_p
from adsee_engine.experiments.estimators import plain_mantel_haenszel
from adsee_engine.experiments.headline import EXPLANATIONS, Headline, headline, side_by_side
from adsee_engine.experiments.planning import Plan
from adsee_engine.experiments.pooled import ArmTotals, Balance, DailyTests
from adsee_engine.experiments.segments import MOST_SEGMENTS, Segment, segments
from adsee_engine.experiments.verdict import Verdict, verdict

CONTROL_NAMES = re.compile(
    r"(?<![a-z])(control|ctrl|original|baseline|holdout|unedited|base|old)(?![a-z])", re.IGNORECASE
)
NOT_RANDOM = (
    "Traffic is not recorded as split at random. The platform may have shown the arms to "
    "different people, which no test can rule out, and the imbalance check is skipped."
)


@dataclass(frozen=True)
class PlainRatio:
    """The undamped within-ad Mantel-Haenszel ratio."""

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
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Analysis:
    arms: dict[str, ArmTotals]
    comparisons: list[Comparison]
    days: int | None
    random_split: bool
    balance: Balance | None
    warnings: list[str]


def analyse(counts: Counts, plan: Plan) -> Analysis:
    """Compare each arm with the control."""
    arms = {name: ArmTotals.of(counts[counts.arm.equals(name)]) for name in counts.arm.present()}
    control, warnings = _control(arms, plan)
    arms = {control: arms[control]} | arms
    treatments = [name for name in arms if name != control]
    alpha = ALPHA / max(sum(arms[name].impressions > 0 for name in treatments), 1)
    found = [_compare(counts, arms, control, name, plan, alpha) for name in treatments]
    adjusted = pooled.holm([comparison.p_value for comparison in found])
    comparisons = [replace(c, adjusted_p_value=p) for c, p in zip(found, adjusted, strict=True)]
    balance = None
    if not treatments:
        warnings.append(f'There is only one arm, "{control}", so there is nothing to compare.')
    elif not plan.random_split:
        warnings.append(NOT_RANDOM)
    elif counts.impressions.any():
        balance = pooled.balance(arms, control, plan.control_share)
    if balance and balance.imbalanced:
        warnings.append(
            f'Traffic is imbalanced: "{control}" got {balance.shares[control]:.1%} of impressions '
            f"against a planned {balance.planned_shares[control]:.1%}. The split was probably "
            "not random, so find the cause before trusting the result."
        )
    if len(counts.category.names) > MOST_SEGMENTS:
        warnings.append(f"With over {MOST_SEGMENTS} categories, there is no breakdown by them.")
    return Analysis(arms, comparisons, counts.days_covered, plan.random_split, balance, warnings)


def _control(arms: dict[str, ArmTotals], plan: Plan) -> tuple[str, list[str]]:
    if plan.control is not None:
        wanted = plan.control.strip().casefold()
        for name in sorted(arms, key=lambda name: name != plan.control):
            if name.casefold() == wanted:
                return name, []
        listed = ", ".join(f'"{name}"' for name in arms)
        raise InputError(f'There is no arm "{plan.control}" to be the control. The arms: {listed}.')
    named = [name for name in arms if CONTROL_NAMES.search(name)]
    if len(named) == 1:
        return named[0], []
    first = min(named or arms, key=lambda name: (not arms[name].impressions, name == BLANK_ARM))
    if len(arms) == 1 or first.casefold() in ("a", "0", "false"):
        return first, []
    return first, [f'No control was named, so "{first}" is taken as the control.']


def _compare(
    counts: Counts,
    arms: dict[str, ArmTotals],
    control: str,
    treatment: str,
    plan: Plan,
    alpha: float,
) -> Comparison:
    both = side_by_side(counts, control, treatment)
    found = headline(both, treatment)
    z = pooled.pooled_z(arms[control], arms[treatment])
    comparison = Comparison(
        control,
        treatment,
        verdict(both, found, control, treatment, plan, alpha),
        method="none",
        pooled_lift=pooled.pooled_lift(arms[control], arms[treatment]),
        pooled_z=z,
        pooled_p_value=None if z is None else two_sided_p(z),
    )
    if found is None:
        return comparison
    conversions = _conversion_estimate(both, treatment)
    low, high = found.estimate.interval()
    always_valid = found.always_valid_interval()
    total = arms[control].impressions + arms[treatment].impressions
    return replace(
        comparison,
        method=str(found.method),
        explanation=EXPLANATIONS[found.method],
        lift=found.estimate.lift,
        low=low,
        high=high,
        p_value=found.estimate.p_value,
        chance_to_win=found.estimate.chance_to_win,
        always_valid_low=always_valid.low,
        always_valid_high=always_valid.high,
        mantel_haenszel=_plain_ratio(both, treatment),
        daily_tests=pooled.daily_tests(both, treatment),
        conversion_lift=conversions.lift if conversions else None,
        categories=tuple(segments(both, both.category, treatment, found)),
        edit_kinds=tuple(segments(both, both.edit_kind, treatment, found)),
        warnings=(
            *_timing_warnings(both, treatment, total),
            *_conversion_warnings(found, conversions),
        ),
    )


def _plain_ratio(both: Counts, treatment: str) -> PlainRatio | None:
    named = both[~both.ad.equals("")]
    pairs = Sides.by(named.ad.codes, named, named.arm.equals(treatment)).paired()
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


def _conversion_estimate(both: Counts, treatment: str) -> Estimate | None:
    if np.isnan(both.conversions).any():
        return None
    found = headline(replace(both, clicks=np.maximum(both.conversions, 0)), treatment)
    return found.estimate if found else None


def _timing_warnings(both: Counts, treatment: str, total_impressions: int) -> list[str]:
    if left_out := total_impressions - int(both.impressions.sum()):
        return [
            f"The lift leaves out {left_out:,} impressions from days when only one arm ran. "
            "The totals and the pooled lift include them."
        ]
    if not len(Sides.by(both.first_day, both, both.arm.equals(treatment)).paired()):
        return ["The arms never ran on the same day, so the lift includes any change over time."]
    return []


def _conversion_warnings(clicks: Headline, conversions: Estimate | None) -> list[str]:
    if conversions is None or not clicks.estimate.log_ratio > 0 > conversions.log_ratio:
        return []
    interval = conversions.interval()
    return [
        f"More clicks, but fewer conversions: {wording.percent(conversions.lift)} per impression "
        f"({wording.span(*interval)})." + ("" if interval.excludes_zero else " This may be chance.")
    ]
