"""Section 5 of the paper: how well each model ranks the impressions of ads that it never saw."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from adsee_engine.prediction.clicks.holding_out import FEWEST_ADS
from adsee_engine.prediction.clicks.log import ADVERTISER, CAMPAIGN, CREATIVE, ClickLog
from adsee_engine.prediction.clicks.precision_recall import (
    Ranking,
    areas_without_each_ad,
    equal_error_p_value,
    gain_interval,
)
from adsee_engine.prediction.clicks.tuning import BASELINE
from adsee_engine.tables.periods import day_name

LEVELS = (ADVERTISER, CAMPAIGN, CREATIVE)
FEWEST_CLICKS = 20
_FEWEST_WEIGHTY_ADS = 3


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
