"""Why a creative has its action, in one sentence."""

import math
from datetime import date, timedelta
from typing import Any

from adsee_engine.goal import Goal, written
from adsee_engine.performance.periods import day_name

LABELS = {
    "pause": "Pause",
    "refresh": "Refresh",
    "scale": "Scale",
    "keep": "Keep",
    "too_early": "Too early",
    "stopped": "Stopped",
}
# What the money at stake is, for each action that has some.
STAKES = {"pause": "wasted", "refresh": "at risk", "scale": "spent"}


def reason(row: Any, goal: Goal, currency: str, last: date | None) -> str:
    """`row` is one of `actions`. `last` is the day that they are as of, if counts are dated."""
    if not row.running:
        if last and row.idle_days >= 0:
            return f"It has not run since {day_name(last - timedelta(days=row.idle_days))}."
        return "It has not run lately."
    if row.action == "refresh":
        return wear(row, currency, last)
    if math.isnan(row.rate):
        if goal.outlay == "spend" and not row.weekly_spend:
            return f"It has no spend on record, so its {goal.label} cannot be judged."
        return f"Its whole campaign has recorded no {goal.result}: check that it is tracked."
    if row.action == "too_early":
        if row.young:
            days = f"{row.days_run:.0f} day{'s' * (row.days_run != 1)}"
            return f"It has run for only {days}, and conversions arrive late."
        needs = "had too few impressions" if goal.metric == "ctr" else "spent too little"
        return f"It has {needs} for its {goal.label} to mean much."
    standing = _standing(row, goal, currency)
    if row.action == "keep":
        return f"{standing}: no clear case for a change."
    if math.isnan(row.at_stake):
        return (
            f"{standing}, so it deserves {'more' if row.action == 'scale' else 'no more'} traffic."
        )
    stake = f"{rough_money(row.at_stake, currency)}{' a week' * (row.days_run > 0)}"
    if row.action == "scale":
        return f"{standing}, so it deserves more than its {stake}."
    return f"{standing}, so it wastes about {stake}."


def _standing(row: Any, goal: Goal, currency: str) -> str:
    def value(rate: float) -> str:
        if goal.metric == "cpa":
            return goal.written(_rough(1 / rate, 3) if rate else None, currency)
        return goal.written(rate)

    peers = "the rest of the account" if row.alone else "comparable ads"
    has_peers = not (row.by_target or math.isnan(row.usual))
    if has_peers and not row.had:
        due = _rough(row.due, 2)
        if goal.metric == "roas":
            return f"It has had no revenue, where {peers} make {value(row.usual)} times their spend"
        return f"It has had no {goal.result}, where {peers} would have had about {due:,.0f}"
    against = [f"{value(row.usual)} for {peers}"] if has_peers else []
    if not math.isnan(row.target):
        against.append(f"a target of {goal.written(goal.target, currency)}")
    beside = f" against {' and '.join(against)}" if against else ", with no ad to compare"
    return f"Heading for a {goal.label} of {value(row.rate)}{beside}"


def wear(row: Any, currency: str, last: date | None) -> str:
    """Of a fatigued creative."""
    since = f" since {day_name(last - timedelta(days=row.days_falling - 1))}" if last else ""
    said = f"Its CTR has fallen {row.fall:.0%} against your other ads{since}"
    if row.frequency > 0:
        earlier = f"{row.earlier_frequency:.1f}"
        moved = row.earlier_frequency > 0 and earlier != f"{row.frequency:.1f}"
        said += f", at a frequency of {row.frequency:.1f}" + f" (it was {earlier})" * moved
    if row.action == "refresh" and row.at_stake > 0:
        said += f", which puts about {rough_money(row.at_stake, currency)} a week at risk"
    return f"{said}."


def rough_money(amount: float, currency: str) -> str:
    """A forecast has no more digits than it deserves.

    >>> rough_money(418_733.2, "KRW"), rough_money(47.3, "")
    ('KRW 420,000', '47')
    """
    return written("spend", _rough(amount, 2), currency).removesuffix(".00")


def _rough(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
