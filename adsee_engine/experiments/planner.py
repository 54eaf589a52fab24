"""What a test can show with the traffic that someone has, what it costs, and when it ends."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import scipy

from adsee_engine.errors import InputError
from adsee_engine.experiments import wording
from adsee_engine.experiments.estimate import ALPHA
from adsee_engine.experiments.estimators import FEWEST_UNITS
from adsee_engine.experiments.headline import KIND_OF_CHANGE, THESE_ADS
from adsee_engine.experiments.money import ORDER_VARIANCE
from adsee_engine.experiments.planning import MOST_DAYS, least
from adsee_engine.goal import METRICS, written

MOST_ADS = 100_000
USUAL_SHARE, USUAL_ADS = 0.2, 20
_QUANTILES = 40


@dataclass(frozen=True)
class DailyTraffic:
    """An account's ordinary day. The defaults are an example: the first paper's test."""

    impressions: float = 650_000
    click_rate: float = 0.02
    conversion_rate: float | None = None  # for each impression
    cost: float | None = None  # of an impression
    currency: str | None = None
    ads: int = 250
    spread: float = 2.0  # the SD of log impressions between its ads
    source: str = "an example"


@dataclass(frozen=True)
class Wish:
    """What a person says of a test. The traffic gives whatever is None."""

    lift: float = 0.05
    days: int = 14
    ads: int | None = None
    share: float | None = None  # of the traffic
    budget: float | None = None  # for the whole test
    weekly_impressions: float | None = None  # of the whole account
    daily_impressions: float | None = None  # of the median ad in one arm
    click_rate: float | None = None
    traffic_sd: float | None = None
    arm_sd: float = 0.1  # of log rates between an ad's arms, as in the paper's test
    power: float = 0.8

    def __post_init__(self) -> None:
        rate = 0.02 if self.click_rate is None else self.click_rate
        if not (-1 < self.lift < math.inf and self.lift and 0 < rate < 1 and 0 < self.power < 1):
            raise InputError(
                "The lift, CTR and power are fractions other than zero, such as 0.05, 0.02 and 0.8."
            )
        sizes = (self.ads, self.share, self.budget, self.weekly_impressions, self.daily_impressions)
        if not all(0 < size < math.inf for size in (self.days, *sizes) if size is not None):
            raise InputError("The impressions, ads, days, share and budget must be above zero.")
        if self.days > MOST_DAYS or (self.ads or 1) > MOST_ADS or (self.share or 1) > 1:
            raise InputError(
                f"A test has at most {MOST_DAYS} days, {MOST_ADS:,} ads and a share of 1."
            )
        if sum(size is not None for size in (self.share, self.budget, self.daily_impressions)) > 1:
            raise InputError("Give one of a share of traffic, a budget, or an ad's impressions.")
        if not (0 <= (self.traffic_sd or 0) <= 5 and 0 <= self.arm_sd <= 5):
            raise InputError("The two log-SDs lie between 0 and 5.")


@dataclass(frozen=True)
class Outlook:
    """A test of paired ads. More ads share the same traffic."""

    impressions: float  # a day, over all ads and both arms
    rate: float  # of results for each impression
    ads: int
    days: int
    traffic_sd: float
    arm_sd: float
    these_ads: bool = False

    def power(self, lift: float) -> float:
        """The chance that the interval excludes zero at the planned end."""
        error, freedom = self._error()
        bar = scipy.special.stdtrit(freedom, 1 - ALPHA / 2)
        return float(scipy.special.stdtr(freedom, abs(math.log1p(lift)) / error - bar))

    def smallest_lift(self, power: float) -> float | None:
        error, freedom = self._error()
        size = error * scipy.special.stdtrit(freedom, [1 - ALPHA / 2, power]).sum()
        return math.expm1(size) if size < math.log(11) else None

    def _error(self) -> tuple[float, float]:
        """Of the log ratio, and its degrees of freedom."""
        traffic = _over_median(self.traffic_sd * (self.ads > 1))
        results = (
            self.rate * self.impressions * self.days / (2 * self.ads) * traffic / traffic.mean()
        )
        noise = (1 - self.rate) * (1 / results[:, None] + 1 / results)
        weights = 1 / (noise + 2 * self.arm_sd**2 * (not self.these_ads))
        units = max(self.ads * weights.mean() ** 2 / (weights**2).mean(), 1)
        variance = 1 / (self.ads * weights.mean())
        if not self.these_ads:
            return math.sqrt(variance), max(units - 1, 1)
        return math.sqrt(variance + 2 * self.arm_sd**2 / self.days / units), max(self.days - 1, 1)


@dataclass(frozen=True)
class Reach:
    """What the test can say to one question."""

    question: str
    smallest_lift: float | None  # None if not even a tenfold one could be seen
    power: float  # for the lift that was asked about
    days: int | None  # that it needs at the same daily traffic; None for over a year


@dataclass(frozen=True)
class Needs:
    # For the widest question that the test can answer.
    power: float
    days: int | None  # with its ads
    ads: int | None  # in its days and with its traffic
    goal: str
    tested_ads: int
    impressions: int
    share: float  # of the traffic
    cost: float | None
    currency: str | None
    last_day: date  # if it starts tomorrow
    questions: list[Reach]
    summary: list[str]


def needs(wish: Wish, traffic: DailyTraffic, goal: str, today: date) -> Needs:
    """It never plans on more impressions than the traffic has."""
    is_example = traffic == DailyTraffic() and not wish.weekly_impressions
    ads = wish.ads or (traffic.ads if is_example else min(traffic.ads, USUAL_ADS))
    spread = traffic.spread if wish.traffic_sd is None else wish.traffic_sd
    whole = wish.weekly_impressions / 7 if wish.weekly_impressions else traffic.impressions
    daily = whole * (wish.share or (1 if is_example else USUAL_SHARE))
    if wish.daily_impressions:
        daily = 2 * ads * wish.daily_impressions * float(_over_median(spread * (ads > 1)).mean())
        whole = daily if is_example else whole
    if wish.budget:
        if not traffic.cost:
            raise InputError("A budget needs counts with spend. Give a share instead (--share).")
        daily = wish.budget / wish.days / traffic.cost
    too_much = "That asks for more traffic than you have, so this uses all of it."
    notes = [too_much] if daily > whole else []
    daily, rate = min(daily, whole), wish.click_rate or traffic.click_rate
    goal = goal if traffic.conversion_rate and not wish.click_rate else "ctr"
    if goal != "ctr":
        rate = (traffic.conversion_rate or 0) / (1 + ORDER_VARIANCE * (goal == "roas"))
    outlooks = {
        question: Outlook(daily, rate, ads, wish.days, spread, wish.arm_sd, question == THESE_ADS)
        for question in (THESE_ADS, KIND_OF_CHANGE)[: 1 + (ads >= FEWEST_UNITS)]
    }
    reaches = [_reach(question, outlook, wish) for question, outlook in outlooks.items()]
    general = replace(outlooks[THESE_ADS], these_ads=False)
    enough_ads = least(
        lambda count: replace(general, ads=count).power(wish.lift) >= wish.power,
        FEWEST_UNITS,
        MOST_ADS if traffic == DailyTraffic() else max(traffic.ads, ads),
    )
    total, last_day = round(daily * wish.days), today + timedelta(days=wish.days)
    cost = total * traffic.cost if traffic.cost else None
    source = "the traffic that you gave" if wish.weekly_impressions else traffic.source
    price = f", costs about {written('spend', cost, traffic.currency)}" if cost else ""
    summary = [
        f"A test of {ads:,} ad{'s' * (ads > 1)} over {wording.days(wish.days)} takes {total:,} "
        f"impressions{price}, and ends on {last_day:%d %B %Y} if it starts tomorrow. "
        + (
            "That traffic is an example. Import your counts to plan with your own."
            if is_example and not wish.daily_impressions
            else f"That is {daily / whole:.0%} of {source}." * (not is_example)
        ),
        *notes,
        *(_in_words(reach, wish, goal) for reach in reaches),
    ]
    if len(reaches) == 1:
        summary.append(f"{KIND_OF_CHANGE} That takes {FEWEST_UNITS} ads or more.")
    elif enough_ads and enough_ads > ads:
        summary[-1] += f" Or share the same traffic among {enough_ads:,} ads."
    return Needs(
        reaches[-1].power,
        reaches[-1].days,
        enough_ads,
        goal,
        ads,
        total,
        daily / whole,
        cost,
        traffic.currency,
        last_day,
        reaches,
        summary,
    )


def _over_median(sd: float) -> np.ndarray:
    """Evenly spaced ads' traffic, over the median ad's."""
    return np.exp(sd * scipy.special.ndtri((np.arange(_QUANTILES) + 0.5) / _QUANTILES))


def _reach(question: str, outlook: Outlook, wish: Wish) -> Reach:
    days = least(lambda n: replace(outlook, days=n).power(wish.lift) >= wish.power, 1, MOST_DAYS)
    return Reach(question, outlook.smallest_lift(wish.power), outlook.power(wish.lift), days)


def _in_words(reach: Reach, wish: Wish, goal: str) -> str:
    what = "conversions for the same spend" if goal == "cpa" else METRICS[goal].words
    seen = (
        f"It can see a lift in {what} of {wording.percent(reach.smallest_lift)} or more."
        if reach.smallest_lift
        else f"It is too small to see any lift in {what}."
    )
    asked = wording.percent(wish.lift)
    time = f"takes {wording.days(reach.days)}" if reach.days else "would take over a year"
    return f"{reach.question} {seen} Seeing {asked} {time} at this pace."
