"""What a reader should know about the traffic, conversions and money behind a result."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from adsee_engine.experiments import wording
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.estimate import Estimate
from adsee_engine.experiments.headline import Headline, headline
from adsee_engine.experiments.planned_days import PlannedDays
from adsee_engine.experiments.pooled import Balance
from adsee_engine.experiments.strata import AD, DAY, has_uneven_periods

NOT_RANDOM = (
    "Traffic is not recorded as split at random. The platform may have shown the arms to "
    "different people, which no test can rule out, and the imbalance check is skipped."
)
NOTABLE_SHARE = 0.05  # of impressions; a small ad often misses a day in one arm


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
        kinds = wording.listed([kind.replace("_", " ") for kind in found.strata] or [AD])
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
            f"no spend or costs. The logs hold spend of {wording.listed(amounts)}."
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


class Conversions(NamedTuple):
    estimate: Estimate
    control: float
    treatment: float

    def fall_despite(self, clicks: Estimate) -> bool:
        return clicks.log_ratio > 0 > self.estimate.log_ratio

    def describe_fall(self) -> str:
        before, after = (
            f"{total:,.2f}".rstrip("0").rstrip(".") for total in (self.control, self.treatment)
        )
        fall = (
            f"conversions fall from {before} to {after}"
            if self.treatment < self.control
            else f"conversions per impression fall, with {before} and {after} in unequal traffic"
        )
        doubt = "" if self.estimate.interval().excludes_zero else ", which may be chance"
        return f"The click rate rises while {fall}{doubt}."

    def warning(self) -> str:
        interval = self.estimate.interval()
        return (
            f"More clicks, but fewer conversions: {wording.percent(self.estimate.lift)} per "
            f"impression ({wording.span(*interval)})."
            + ("" if interval.excludes_zero else " This may be chance.")
        )


def conversions_of(counts: Counts, treatment: str) -> Conversions | None:
    """Compared as clicks are, over the rows that give a figure. `counts` holds two arms."""
    known = counts[~np.isnan(counts.conversions)]
    found = headline(replace(known, clicks=np.maximum(known.conversions, 0)), treatment)
    if found is None:
        return None
    treated = known.arm.equals(treatment)
    totals = (float(known.conversions[arm].sum()) for arm in (~treated, treated))
    return Conversions(found.estimate, *totals)
