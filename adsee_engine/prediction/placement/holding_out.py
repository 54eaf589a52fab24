"""Divide a log into what a model learns from and what it is judged on."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from adsee_engine.counts.days import NO_DAY
from adsee_engine.prediction.creative.splits import deal
from adsee_engine.prediction.placement.log import ADVERTISER, CAMPAIGN, CREATIVE, ClickLog
from adsee_engine.tables.periods import day_name

FEWEST_ADS = 10  # to judge a model on
_TEST_PARTS = 5  # the paper tests on one week in five
_FOLDS = 3
_FEWEST_GROUPS = 15
_WARM_SHARE = 0.2
_MISSES_PER_CLICK = 10


@dataclass(frozen=True)
class Split:
    tested: np.ndarray  # masks of rows
    learned: np.ndarray
    first_test_day: int | None
    note: str  # how it was made, for the report


def split_by_time(log: ClickLog, *, seed: int) -> Split | None:
    """The last fifth of the days is the test. Where that has few new ads, some are made new.

    None where the log has neither several days nor enough ads.
    """
    dated = log.day != NO_DAY
    days = np.unique(log.day[dated])
    by_time = len(days) > 1 and 2 * log.impressions[dated].sum() > log.impressions.sum()
    first = int(days[-max(round(len(days) / _TEST_PARTS), 1)]) if by_time else None
    late = np.zeros(len(log), bool) if first is None else log.day >= first
    creative = log.fields[CREATIVE]
    new = creative[late].present & ~creative[~late].present
    enough_ads = creative.count >= _TEST_PARTS * FEWEST_ADS // 2
    if first is not None:
        day = day_name(date.fromordinal(first))
        note = f"It learned from the days before {day} and was tested on the rest."
        if new.sum() >= FEWEST_ADS or not enough_ads:
            return Split(late, ~late, first, note)
        level, withheld = _dealt(log, _TEST_PARTS, seed=seed)
        note += f" As few ads were new by then, a fifth of the {level}s were kept from it too."
        return Split(late, ~late & (withheld != 0), first, note)
    if not enough_ads:
        return None
    level, withheld = _dealt(log, _TEST_PARTS, seed=seed)
    note = (
        "The log has no run of days to split, so it was tested on a fifth of the "
        f"{level}s, chosen at random, and learned from the rest."
    )
    return Split(withheld == 0, withheld != 0, None, note)


@dataclass(frozen=True)
class Fold:
    learned: ClickLog
    warm: ClickLog  # other impressions of the same ads
    cold: ClickLog  # other ads, of which none weighs more than the median one


def tuning_folds(log: ClickLog, *, seed: int) -> list[Fold]:
    """Each holds out a third of the ads whole, and a fifth of the others' impressions."""
    random, creative = np.random.default_rng(seed), log.fields[CREATIVE]
    enough_ads = creative.count >= FEWEST_ADS
    parts = _dealt(log, _FOLDS, seed=seed)[1] if enough_ads else np.full(len(log), -1)
    traffic = creative.sums(log.impressions)
    weight = np.minimum(np.median(traffic[traffic > 0]) / traffic[creative.codes], 1)
    folds = []
    for fold in range(_FOLDS):
        seen, cold = log[parts != fold], weight * (parts == fold)
        clicks = random.binomial(seen.clicks, _WARM_SHARE)
        shown = clicks + random.binomial(seen.impressions - seen.clicks, _WARM_SHARE)
        folds.append(
            Fold(
                seen.with_counts(seen.impressions - shown, seen.clicks - clicks),
                seen.with_counts(shown, clicks),
                log.with_counts(cold * log.impressions, cold * log.clicks),
            )
        )
    return folds


def _dealt(log: ClickLog, parts: int, *, seed: int) -> tuple[str, np.ndarray]:
    """Each row's part. Creatives go together by advertiser or campaign, where there are enough."""
    creative = log.fields[CREATIVE]
    level = next(
        (
            n
            for n in (ADVERTISER, CAMPAIGN)
            if n in log.fields and log.fields[n].count >= _FEWEST_GROUPS
        ),
        CREATIVE,
    )
    owner = log.fields[level][log.main_rows(CREATIVE)]
    groups = np.where(owner.known[owner.codes], owner.codes, -1 - np.arange(len(owner.codes)))
    part_of = np.zeros(len(creative.values), np.int8)
    part_of[creative.present] = deal(groups, parts, seed=seed)
    return level, part_of[creative.codes]


def thinned(log: ClickLog, most_rows: int, *, seed: int) -> ClickLog:
    """A long log with every click but fewer misses.

    A logistic model of it differs only in its intercept, and is nearly as well determined.
    """
    misses = log.impressions - log.clicks
    share = _MISSES_PER_CLICK * log.clicks.sum() / max(misses.sum(), 1)
    if len(log) <= most_rows or not 0 < share < 1:
        return log
    shown = log.clicks + np.random.default_rng(seed).binomial(misses, share)
    if 2 * np.count_nonzero(shown) > len(log):  # its rows are large, and would all stay
        return log
    return log.with_counts(shown, log.clicks)
