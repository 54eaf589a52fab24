"""Section 5 of the paper: how well each model ranks the impressions of ads that it never saw."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
from scipy import sparse, special

from adsee_engine.prediction.placement.holding_out import FEWEST_ADS
from adsee_engine.prediction.placement.log import ADVERTISER, CAMPAIGN, CREATIVE, ClickLog
from adsee_engine.prediction.placement.tuning import BASELINE
from adsee_engine.tables.periods import day_name

LEVELS = (ADVERTISER, CAMPAIGN, CREATIVE)
FEWEST_CLICKS = 20
_FEWEST_WEIGHTY_ADS = 3
_MOST_GROUPS = 1000
_STEPS = 200  # of recall, for the jackknife
RECALLS = tuple(step / 50 for step in range(1, 51))


@dataclass(frozen=True)
class Result:
    """One model on one slice. All but the first two compare it with the baseline."""

    area: float
    precisions: list[float]  # at RECALLS
    gain: float | None = None
    low: float | None = None  # these three treat the ad as the unit, and need enough ads
    high: float | None = None
    p_value: float | None = None
    paper_p_value: float | None = None


@dataclass(frozen=True)
class Slice:
    ads: int
    impressions: int
    clicks: int
    results: dict[str, Result]  # by variant; empty where there are too few clicks


@dataclass(frozen=True)
class NewAds:
    """For each day of the test, the share of those running that had not run before the test."""

    days: list[str]
    shares: dict[str, list[float]]  # by level


def judge(
    learned: ClickLog, tested: ClickLog, scores: Mapping[str, np.ndarray]
) -> dict[str, Slice]:
    """`scores` has each variant's for the tested rows. A level that the log lacks has no slice."""
    new = {}
    for level in (name for name in LEVELS if name in tested.fields):
        field = tested.fields[level]
        new[f"new_{level}"] = (field.known & ~learned.fields[level].present)[field.codes]
    if CAMPAIGN in tested.fields:
        new["new_campaign_or_creative"] = new["new_campaign"] | new["new_creative"]
    return {
        name: _slice(tested[rows], {v: each[rows] for v, each in scores.items()})
        for name, rows in (new | {"all": np.ones(len(tested), bool)}).items()
    }


def _slice(log: ClickLog, scores: Mapping[str, np.ndarray]) -> Slice:
    counts = log.impressions, log.clicks
    ad, examples = log.numbered([CREATIVE])
    found = Slice(len(examples), int(log.impressions.sum()), int(log.clicks.sum()), {})
    if found.clicks < FEWEST_CLICKS:
        return found
    # A few ads with most of the clicks are worth only as much as a few ads.
    weighty = found.clicks**2 / float(np.square(np.bincount(ad, log.clicks)).sum())
    baseline = Ranking.of(scores[BASELINE], *counts)
    areas = areas_without_each_ad(baseline, ad, *counts)
    results = {BASELINE: Result(baseline.area, baseline.curve())}
    for variant in (name for name in scores if name != BASELINE):
        ranking = Ranking.of(scores[variant], *counts)
        ratio = ranking.area / baseline.area
        paper = equal_error_p_value(ranking, baseline, *counts)
        results[variant] = Result(ranking.area, ranking.curve(), ratio - 1, paper_p_value=paper)
        if found.ads >= FEWEST_ADS and weighty >= _FEWEST_WEIGHTY_ADS:
            ratios = areas_without_each_ad(ranking, ad, *counts) / areas
            low, high, p_value = gain_interval(ratio, ratios, weighty)
            results[variant] = replace(results[variant], low=low, high=high, p_value=p_value)
    return replace(found, results=results)


def new_ads_by_day(log: ClickLog, first_day: int) -> NewAds:
    late = log.day >= first_day
    days, day = np.unique(log.day[late], return_inverse=True)
    shares = {}
    for level in (name for name in LEVELS if name in log.fields):
        field = log.fields[level]
        running = np.zeros((len(days), len(field.values)), bool)
        running[day, field.codes[late]] = True
        running &= field.known
        new = (running & ~field[~late].present).sum(axis=1)
        shares[level] = (new / running.sum(axis=1).clip(min=1)).tolist()
    return NewAds([day_name(date.fromordinal(each)) for each in days.tolist()], shares)


@dataclass(frozen=True)
class Ranking:
    """Rows in tiers of equal score, the highest first."""

    tier: np.ndarray  # of each row
    impressions: np.ndarray  # of each tier
    clicks: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, impressions: np.ndarray, clicks: np.ndarray) -> Self:
        tier = np.unique(-scores, return_inverse=True)[1]
        return cls(tier, np.bincount(tier, impressions), np.bincount(tier, clicks))

    @property
    def area(self) -> float:
        return float(area_under(self.impressions, self.clicks))

    def curve(self) -> list[float]:
        """Precision at each of RECALLS."""
        shown, clicked = (np.r_[0, np.cumsum(each)] for each in (self.impressions, self.clicks))
        wanted = np.array(RECALLS) * clicked[-1]
        tier = np.searchsorted(clicked, wanted) - 1
        beyond = (wanted - clicked[tier]) * self.impressions[tier] / self.clicks[tier]
        return (wanted / (shown[tier] + beyond)).tolist()

    def called_clicks(self) -> np.ndarray:
        """The rows above the threshold at which misses and false alarms are equally common."""
        false_alarms = np.cumsum(self.impressions - self.clicks)
        missed = 1 - np.cumsum(self.clicks) / self.clicks.sum()
        return self.tier <= np.abs(false_alarms / max(false_alarms[-1], 1) - missed).argmin()


def area_under(impressions: np.ndarray, clicks: np.ndarray) -> np.ndarray:
    """For tiers along the last axis, with each tier's clicks spread evenly through it.

    The usual step curve takes the precision at a tier's end. That would mark down the baseline,
    which gives all new ads one score, against any model that merely breaks the ties.
    """
    shown, clicked = (np.cumsum(each, axis=-1) - each for each in (impressions, clicks))
    rate = clicks / np.maximum(impressions, 1)
    growth = np.log1p(impressions / np.maximum(shown, 1))
    areas = rate * (clicks + (clicked - rate * shown) * growth)
    return areas.sum(axis=-1) / np.maximum(clicks.sum(axis=-1), 1)


def areas_without_each_ad(
    ranking: Ranking, ad: np.ndarray, impressions: np.ndarray, clicks: np.ndarray
) -> np.ndarray:
    """For a jackknife; a bootstrap understates the luck of the few ads at the top.

    Where there are many ads, several are left out at a time.
    """
    recall = np.cumsum(ranking.clicks) / ranking.clicks.sum()
    step = (np.sqrt(recall) * _STEPS).astype(np.int32)[ranking.tier]  # finer near the top
    shown, clicked = (
        sparse.coo_array((counts, (ad % _MOST_GROUPS, step))).toarray()
        for counts in (impressions, clicks)
    )
    return area_under(shown.sum(axis=0) - shown, clicked.sum(axis=0) - clicked)


def gain_interval(ratio: float, without_each: np.ndarray, ads: float) -> tuple[float, float, float]:
    """The 95% interval of a ratio of areas, less one, and the p-value of no difference."""
    error = float(np.log(without_each).std() * np.sqrt(len(without_each) - 1))
    margin = special.stdtrit(ads - 1, 0.975) * error
    low, high = np.expm1(np.log(ratio) + np.array([-margin, margin])).tolist()
    return low, high, _two_sided(np.log(ratio), error, ads - 1)


def equal_error_p_value(
    one: Ranking, other: Ranking, impressions: np.ndarray, clicks: np.ndarray
) -> float:
    """The paper's paired t-test of who is right about each impression, as if all were unrelated."""
    differs = one.called_clicks().astype(np.int64) - other.called_clicks()
    count = float(impressions.sum())
    mean = float(differs @ (2 * clicks - impressions)) / count
    variance = (float(np.abs(differs) @ impressions) - count * mean**2) / (count - 1)
    return _two_sided(mean, np.sqrt(max(variance, 0) / count), count - 1)


def _two_sided(estimate: float, error: float, freedom: float) -> float:
    return float(2 * special.stdtr(freedom, -abs(estimate) / max(error, 1e-9)))
