"""How many days and ads it takes to see a given lift."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

from adsee_engine.errors import InputError
from adsee_engine.experiments import wording
from adsee_engine.experiments.estimate import ALPHA, Estimate
from adsee_engine.experiments.headline import FEW_ADS, Headline, Method

MOST_DAYS = 365
MOST_ADS = 100_000
TRAFFIC_QUANTILES = 40


@dataclass(frozen=True)
class Plan:
    """What is fixed before a test starts."""

    control: str | None = None  # None: the arm whose name says so
    planned_days: int | None = None
    smallest_lift: float = 0.05  # a smaller difference is not worth waiting for
    random_split: bool = False
    control_share: float | None = None  # of a random split; None for an even one
    finished: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.smallest_lift <= 10:
            raise InputError("The smallest lift is a fraction above zero, such as 0.05 for 5%.")
        if self.planned_days is not None and not 1 <= self.planned_days <= MOST_DAYS:
            raise InputError(f"A test is planned for 1 to {MOST_DAYS} days.")
        if self.control_share is not None and not 0 < self.control_share < 1:
            raise InputError("The control's share is a fraction between 0 and 1, such as 0.8.")


@dataclass(frozen=True)
class Outlook:
    """What is expected of a test of paired ads. The two SDs are of logs, as in the paper's test."""

    lift: float = 0.05
    click_rate: float = 0.02
    daily_impressions: float = 200  # for the median ad in one arm
    ads: int = 250
    days: int = 14
    traffic_sd: float = 2.0
    arm_sd: float = 0.1
    power: float = 0.8

    def __post_init__(self) -> None:
        if not (self.lift > -1 and self.lift and 0 < self.click_rate < 1 and 0 < self.power < 1):
            raise InputError(
                "The lift, click rate and power are fractions other than zero, such as 0.05, "
                "0.02 and 0.8."
            )
        if not (self.daily_impressions > 0 and self.ads >= 1 and self.days >= 1):
            raise InputError("The impressions, ads and days must each be above zero.")
        if not (0 <= self.traffic_sd <= 5 and 0 <= self.arm_sd <= 5):
            raise InputError("The two log-SDs lie between 0 and 5.")


@dataclass(frozen=True)
class Needs:
    power: float  # with the outlook's own ads and days
    days: int | None  # with its ads; None if no number of days is enough
    ads: int | None  # in its days


def power_of(outlook: Outlook) -> float:
    """The chance that the headline's interval excludes zero at the planned end."""
    quantiles = scipy.special.ndtri((np.arange(TRAFFIC_QUANTILES) + 0.5) / TRAFFIC_QUANTILES)
    # One ad is the median ad, and its result is read as holding for that ad alone.
    several = outlook.ads > 1
    traffic = np.exp(outlook.traffic_sd * quantiles * several)
    clicks = outlook.click_rate * outlook.daily_impressions * outlook.days * traffic
    noise = (1 - outlook.click_rate) * (1 / clicks[:, None] + 1 / clicks[None, :])
    weights = 1 / (noise + 2 * outlook.arm_sd**2 * (1 if several else 1 / outlook.days))
    error = 1 / math.sqrt(outlook.ads * weights.mean())
    units = outlook.ads * weights.mean() ** 2 / (weights**2).mean() if several else outlook.days
    freedom, shift = max(units - 1, 1), abs(math.log1p(outlook.lift)) / error
    return float(
        scipy.special.stdtr(freedom, shift - scipy.special.stdtrit(freedom, 1 - ALPHA / 2))
    )


def needs(outlook: Outlook) -> Needs:
    return Needs(
        power_of(outlook),
        _least(lambda days: power_of(replace(outlook, days=days)) >= outlook.power, 1, MOST_DAYS),
        _least(lambda ads: power_of(replace(outlook, ads=ads)) >= outlook.power, 2, MOST_ADS),
    )


def describe_needs(outlook: Outlook, found: Needs) -> list[str]:
    ads, days = f"{outlook.ads:,} ad{'s' * (outlook.ads > 1)}", wording.days(outlook.days)
    return [
        f"{ads} over {days} would show a true {wording.percent(outlook.lift)} with a chance of "
        f"{wording.chance(found.power)}. For a chance of {outlook.power:.0%}:",
        f"With {ads}, run for {wording.days(found.days)}."
        if found.days
        else f"With {ads}, even {MOST_DAYS} days would not be enough.",
        f"In {days}, test {found.ads:,} ads."
        if found.ads
        else f"In {days}, even {MOST_ADS:,} ads would not be enough.",
        "This asks whether the kind of change works, on ads like these."
        if outlook.ads > 1
        else "This asks whether one variant wins, and says nothing of other ads.",
    ]


def more_days_needed(
    found: Headline, *, days_run: int, smallest_lift: float, alpha: float
) -> int | None:
    """Until the always-valid interval could settle it, if traffic and the lift stay as they are."""
    seen, worthwhile = abs(found.estimate.log_ratio), math.log1p(smallest_lift)
    wanted = max(seen, worthwhile - seen)

    def settles(more: int) -> bool:
        later = _projected(found, 1 + more / days_run)
        return later.always_valid_half_width(alpha) <= wanted

    return _least(settles, 1, MOST_DAYS)


def _projected(found: Headline, growth: float) -> Estimate:
    estimate, units = found.estimate, found.units
    if found.method in FEW_ADS:
        # More days bring the same people back, so what repeat viewers add does not shrink.
        variance = (estimate.error**2 - found.spread) / growth + found.spread
        freedom = (estimate.degrees_of_freedom + 1) * growth - 1
        return replace(estimate, error=math.sqrt(variance), degrees_of_freedom=freedom)
    # More traffic shrinks the chance in each ad's clicks, and not the spread between ads.
    exposure = units.impressions
    if found.method is Method.WITHIN_ADS:
        exposure = units.control_impressions * units.treatment_impressions / exposure
    clicks = exposure * units.clicks.sum() / units.impressions.sum()
    now, later = ((c / (1 + found.spread * c)).sum() for c in (clicks, clicks * growth))
    return replace(estimate, error=estimate.error * math.sqrt(now / later))


def _least(is_enough: Callable[[int], bool], fewest: int, most: int) -> int | None:
    found = fewest + bisect_left(range(fewest, most + 1), True, key=is_enough)
    return found if found <= most else None
