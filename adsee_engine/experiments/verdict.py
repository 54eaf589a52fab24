"""One verdict in plain words, and what a reader should know about the traffic behind it."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from adsee_engine.experiments import wording
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.estimate import ALPHA, Estimate
from adsee_engine.experiments.headline import Headline
from adsee_engine.experiments.money import Measured
from adsee_engine.experiments.planned_days import PlannedDays
from adsee_engine.experiments.planning import Plan, more_days_needed
from adsee_engine.experiments.pooled import Balance
from adsee_engine.experiments.strata import AD, DAY, has_uneven_periods
from adsee_engine.goal import METRICS
from adsee_engine.sentences import listed

NOT_RANDOM = (
    "Traffic is not recorded as split at random. The platform may have shown the arms to "
    "different people, which no test can rule out, and the imbalance check is skipped."
)
NOTABLE_SHARE = 0.05  # of impressions; a small ad often misses a day in one arm
_NOTABLE_COST = 0.01  # in logs


class Outcome(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_DIFFERENCE = "no_difference"
    KEEP_RUNNING = "keep_running"
    NO_COMPARISON = "no_comparison"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    title: str
    reason: str
    low: float | None = None  # the interval that it rests on, in the goal's own metric
    high: float | None = None
    more_days: int | None = None
    at_a_cost: bool = False  # the clicks rose, and what they cost or brought got worse

    @property
    def direction(self) -> int:
        return {Outcome.BETTER: 1, Outcome.WORSE: -1}.get(self.outcome, 0)


def verdict(
    timeline: PlannedDays,
    found: Headline | None,
    control: str,
    treatment: str,
    plan: Plan,
    alpha: float,
    goal: str = "ctr",
) -> Verdict:
    """`found` is the two arms' headline for the goal, over the timeline's counted days."""
    days_run = timeline.days_run_by(control, treatment)
    ended = plan.finished or bool(days_run and plan.planned_days and days_run >= plan.planned_days)
    if found is None:
        missing = _what_is_missing(timeline.counted, control, treatment, goal)
        when = " in the planned days" if timeline.later else ""
        return Verdict(Outcome.NO_COMPARISON, "No comparison", f"{missing}{when}.")
    basis = "At the planned end"
    if days_run and plan.planned_days and (timeline.later or days_run > plan.planned_days):
        which = "planned" if days_run == plan.planned_days else "first"
        basis = f"Over the {which} {wording.days(days_run)}"
    if goal == "cpa":
        found = replace(found, estimate=found.estimate.inverse)
    interval = found.estimate.interval(alpha) if ended else found.always_valid_interval(alpha)
    basis = basis if ended else "Allowing for a look every day"
    basis += ", and corrected for several arms" * (alpha < ALPHA)
    moved, label = ("lift", "") if goal == "ctr" else ("change", f" in {METRICS[goal].label}")
    limits = f"{basis}, the {moved} in {METRICS[goal].words} is {wording.span(*interval)}."
    if interval.high is None and interval.low <= -1:
        limits = f"There is too little data to put limits on the {moved}{label}."
    if interval.excludes_zero:
        outcome = Outcome.BETTER if (interval.low > 0) != (goal == "cpa") else Outcome.WORSE
        title = f'"{treatment}" is {outcome} than "{control}"{label}'
        return Verdict(outcome, title, limits, *interval)
    if interval.reach <= plan.smallest_lift or (ended and interval.reach < 1):
        title = f"No difference{label} larger than {interval.reach:,.1%}"
        return Verdict(Outcome.NO_DIFFERENCE, title, limits, *interval)
    if ended:
        return Verdict(Outcome.NO_COMPARISON, "Too little data to compare", limits, *interval)
    more_days, advice = _time_to_go(found, days_run, plan, alpha)
    title = (
        f"Keep running about {wording.days(more_days, 'more ')}" if more_days else "Keep running"
    )
    return Verdict(Outcome.KEEP_RUNNING, title, f"{limits} {advice}".strip(), *interval, more_days)


def at_a_worse_cost(said: Verdict, found: Measured, treatment: str, goal: str) -> Verdict | None:
    """The verdict reworded, if the clicks clearly rose and the deepest known cost got worse."""
    known = [
        name for name in (goal, "cpa", "roas", "cpc") if name != "ctr" and getattr(found, name)
    ]
    if not (known and found.ctr and found.ctr.estimate.interval().low > 0):
        return None
    name, gain = known[0], getattr(found, known[0]).estimate
    if gain.log_ratio > -_NOTABLE_COST:
        return None
    shown = gain if name == "roas" else gain.inverse
    size = "far" if shown.lift is None else f"{abs(shown.lift):.0%}"
    worse = {
        "cpa": f"each conversion costs {size} more",
        "roas": f"its return on spend is {size} lower",
        "cpc": f"each click costs {size} more",
    }[name]
    title = f'"{treatment}" gets more clicks, but {worse}'
    if name == goal and said.outcome is Outcome.NO_DIFFERENCE:
        title += ", which may be chance"
    elif (goal, said.outcome) != ("ctr", Outcome.BETTER):
        title += f". {said.title}"
    reason = said.reason
    if name != goal:  # else that already gives its interval
        doubt = "is beyond chance" if shown.interval().excludes_zero else "may be chance"
        reason += f" The worse cost {doubt} (95%: {wording.span(*shown.interval())})."
    return replace(said, title=title, reason=reason, at_a_cost=True)


def despite_fewer_conversions(
    said: Verdict, fall: Estimate, counts: Counts, treatment: str
) -> tuple[Verdict, str]:
    """And a warning. `counts` holds the two arms' rows that give a figure for conversions."""
    treated, interval = counts.arm.equals(treatment), fall.interval()
    totals = [counts.conversions[arm].sum() for arm in (~treated, treated)]
    before, after = (f"{total:,.2f}".rstrip("0").rstrip(".") for total in totals)
    how = f"per impression fall, with {before} and {after} in unequal traffic"
    if totals[1] < totals[0]:
        how = f"fall from {before} to {after}"
    title, reason = said.title, f"{said.reason} CTR rises while conversions {how}"
    lift = f"{wording.percent(fall.lift)} per impression ({wording.span(*interval)})"
    warning = f"More clicks, but fewer conversions: {lift}."
    if not interval.excludes_zero:
        reason += ", which may be chance"
        warning += " This may be chance."
    elif said.outcome is Outcome.BETTER:
        title += " for clicks, but worse for conversions"
    return replace(said, title=title, reason=f"{reason}.", at_a_cost=True), warning


def _what_is_missing(counts: Counts, control: str, treatment: str, goal: str) -> str:
    for arm in (treatment, control):
        if not counts.impressions[counts.arm.equals(arm)].any():
            return f'"{arm}" has had no traffic'
    return f"There {'is' if goal == 'roas' else 'are'} no {METRICS[goal].result} to compare"


def _time_to_go(
    found: Headline, days_run: int | None, plan: Plan, alpha: float
) -> tuple[int | None, str]:
    if days_run is None:
        return None, (
            "The log has no dates, so the days still needed are not known. "
            "If the test has ended as planned, mark it as finished."
        )
    if plan.planned_days:
        return plan.planned_days - days_run, "That is the planned end."
    more = more_days_needed(found, days_run=days_run, smallest_lift=plan.smallest_lift, alpha=alpha)
    return more, "" if more else "At this rate a year would not settle it: add ads or traffic."


def about_pairing(both: Counts, found: Headline, total_impressions: int) -> list[str]:
    """`both` holds the days when both arms ran, out of `total_impressions`."""
    cautions, on_shared_days = [], int(both.impressions.sum())
    if left_out := total_impressions - on_shared_days:
        cautions.append(
            f"The lift leaves out {left_out:,} impressions from days when only one arm ran. "
            "The totals and the pooled lift include them."
        )
    unmatched = on_shared_days - int(found.units.impressions.sum())
    if unmatched > NOTABLE_SHARE * on_shared_days:
        kinds = listed([kind.replace("_", " ") for kind in found.strata] or [AD])
        cautions.append(
            f"The lift leaves out {unmatched:,} impressions that the other arm has no match for, "
            f"by {kinds}. The totals and the pooled lift include them."
        )
    if DAY not in found.strata and both.first_day.any():
        cautions.append(
            "The versions compared never ran on the same day, so the lift includes any change "
            "over time."
        )
    elif has_uneven_periods(both, by_ad=AD in found.strata):
        cautions.append(
            "Some periods overlap without matching, and are compared as one. The lift includes "
            "any change over time within them, which an export by day would avoid."
        )
    return cautions


def about_balance(balance: Balance, control: str) -> list[str]:
    if not balance.imbalanced:
        return []
    shares, planned = balance.shares, balance.planned_shares
    # With two arms, each is as far off as the other.
    arm = control if len(shares) == 2 else max(shares, key=lambda a: abs(shares[a] - planned[a]))
    return [
        f'Traffic is imbalanced: "{arm}" got {shares[arm]:.1%} of impressions against a planned '
        f"{planned[arm]:.1%}. That is more than platforms usually differ by, so find the cause "
        "before trusting the result."
    ]


def about_days(timeline: PlannedDays, planned_days: int | None) -> list[str]:
    if not (planned_days and timeline.days_run and timeline.days_run > planned_days):
        return []
    return [
        f"The log's periods do not split after the planned {wording.days(planned_days)}, so the "
        f"result covers {wording.days(timeline.days_run)}. An export by day would avoid that."
    ]


def about_money(counts: Counts) -> list[str]:
    currencies = counts.currencies
    if len(currencies) > 1:
        amounts = [
            f"{np.nansum(counts.spend[counts.currency.equals(name)]):,.2f} {name}"
            for name in currencies
        ]
        return [
            "Money is in more than one currency, and currencies are never added, so the arms have "
            f"no spend or costs. The logs hold spend of {listed(amounts)}."
        ]
    cautions = []
    if currencies and (counts.spend[counts.currency.equals("")] > 0).any():
        cautions.append(f"Some spend names no currency, and is taken to be in {currencies[0]}.")
    shown = counts.impressions > 0
    for name, values in (("spend", counts.spend), ("conversions", counts.conversions)):
        if 0 < (missing := np.count_nonzero(np.isnan(values[shown]))) < shown.sum():
            cautions.append(
                f"There is no figure for {name} in {missing:,} of {shown.sum():,} rows. "
                "Its total, and what is worked out from it, cover the other rows."
            )
    return cautions
