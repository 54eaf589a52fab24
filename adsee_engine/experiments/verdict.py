"""One verdict in plain words."""

from dataclasses import dataclass, replace
from enum import StrEnum

from adsee_engine.experiments import wording
from adsee_engine.experiments.cautions import Conversions
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.estimate import ALPHA
from adsee_engine.experiments.headline import Headline
from adsee_engine.experiments.planned_days import PlannedDays
from adsee_engine.experiments.planning import Plan, more_days_needed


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
    low: float | None = None  # the interval that it rests on
    high: float | None = None
    more_days: int | None = None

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
) -> Verdict:
    """`found` is the two arms' headline over the timeline's counted days."""
    days_run = timeline.days_run_by(control, treatment)
    ended = plan.finished or bool(days_run and plan.planned_days and days_run >= plan.planned_days)
    if found is None:
        missing = _what_is_missing(timeline.counted, control, treatment)
        when = " in the planned days" if timeline.later else ""
        return Verdict(Outcome.NO_COMPARISON, "No comparison", f"{missing}{when}.")
    basis = "At the planned end"
    if days_run and plan.planned_days and (timeline.later or days_run > plan.planned_days):
        which = "planned" if days_run == plan.planned_days else "first"
        basis = f"Over the {which} {wording.days(days_run)}"
    interval = found.estimate.interval(alpha) if ended else found.always_valid_interval(alpha)
    basis = basis if ended else "Allowing for a look every day"
    basis += ", and corrected for several arms" * (alpha < ALPHA)
    limits = f"{basis}, the lift in click rate is {wording.span(*interval)}."
    if interval.high is None and interval.low <= -1:
        limits = "There is too little data to put limits on the lift."
    if interval.excludes_zero:
        outcome = Outcome.BETTER if interval.low > 0 else Outcome.WORSE
        return Verdict(outcome, f'"{treatment}" is {outcome} than "{control}"', limits, *interval)
    if interval.reach <= plan.smallest_lift or (ended and interval.reach < 1):
        title = f"No difference larger than {interval.reach:,.1%}"
        return Verdict(Outcome.NO_DIFFERENCE, title, limits, *interval)
    if ended:
        return Verdict(Outcome.NO_COMPARISON, "Too little data to compare", limits, *interval)
    more_days, advice = _time_to_go(found, days_run, plan, alpha)
    title = (
        f"Keep running about {wording.days(more_days, 'more ')}" if more_days else "Keep running"
    )
    return Verdict(Outcome.KEEP_RUNNING, title, f"{limits} {advice}".strip(), *interval, more_days)


def despite_fewer_conversions(said: Verdict, conversions: Conversions) -> Verdict:
    title = said.title
    if said.outcome is Outcome.BETTER and conversions.estimate.interval().excludes_zero:
        title += " for clicks, but worse for conversions"
    return replace(said, title=title, reason=f"{said.reason} {conversions.describe_fall()}")


def _what_is_missing(counts: Counts, control: str, treatment: str) -> str:
    for arm in (treatment, control):
        if not counts.impressions[counts.arm.equals(arm)].any():
            return f'"{arm}" has had no traffic'
    return "There are no clicks to compare"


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
