"""What multimedia features add for new advertisers: real pictures, with simulated clicks.

A picture's appeal follows its survey rating, which no feature was made from. In the placebo, the
same log is joined to shuffled pictures. The settings were fixed before any result was seen.
"""

import tempfile
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track
from scipy import stats

from adsee_engine.counts.options import ReadOptions
from adsee_engine.prediction.creative.splits import deal
from adsee_engine.prediction.placement.evaluation import Slice
from adsee_engine.prediction.placement.library import KnownAd, with_library
from adsee_engine.prediction.placement.log import PICTURE, ClickLog
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.prediction.placement.training import evaluate
from adsee_engine.prediction.placement.tuning import SELECTED, VARIANTS
from adsee_engine.simulation.impressions import Traffic, simulate_log
from benchmarks.prediction import web_ads

SEEDS = 20
ADVERTISERS = 125  # of four ads each, in two campaigns
APPEAL_SD = 0.4  # in log-odds: a picture rated one SD higher gets half as many clicks again
PAPER_GAIN = 0.065  # on new advertisers, with selected features

Slices = dict[str, Slice]


def run() -> dict[str, Any]:
    data = web_ads()
    appeal = APPEAL_SD * stats.zscore(np.exp(data.outcomes.target))
    real, placebo = [], []
    for seed in track(range(SEEDS), "Logs", console=Console(stderr=True)):
        log = _log(appeal, data.groups, seed)
        vectors = data.features.multimedia[list(map(int, log.fields[PICTURE].values))]
        shuffled = np.random.default_rng([seed, 1]).permutation(vectors)
        real.append(evaluate(replace(log, multimedia=vectors), seed=seed).slices)
        placebo.append(evaluate(replace(log, multimedia=shuffled), seed=seed).slices)
    gain, placebo_gain = (_gain(each, "new_advertiser", SELECTED) for each in (real, placebo))
    return {
        "simulated": True,
        "new_advertiser_gain": gain["mean"],
        "new_advertiser_gain_error": gain["standard_error"],
        "placebo_gain": placebo_gain["mean"],
        "placebo_gain_error": placebo_gain["standard_error"],
        "paper_gain": PAPER_GAIN,
        "gains": _gains(real),
        "placebo_gains": _gains(placebo),
        "significant_gains": _significant(real),
        "significant_placebo_gains": _significant(placebo),
        "seeds": SEEDS,
        "simulation": asdict(Traffic()) | {"appeal_sd": APPEAL_SD, "advertisers": ADVERTISERS},
    }


def _log(appeal: np.ndarray, copies: np.ndarray, seed: int) -> ClickLog:
    """Near-copies share an advertiser, so that a new advertiser's pictures are really new."""
    advertiser = deal(copies, ADVERTISERS, seed=seed)
    campaign = 2 * advertiser + pd.Series(advertiser).groupby(advertiser).cumcount() % 2
    names = {"ad_id": np.arange(len(appeal)), "advertiser": advertiser, "campaign": campaign}
    ads = pd.DataFrame(names).astype(str).assign(appeal=appeal)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.parquet")
        simulate_log(ads, Traffic(), last_day=date(2026, 6, 30), seed=seed).to_parquet(path)
        log = read_click_log([path], ReadOptions()).log
    return with_library(log, [KnownAd(ad_id, picture=ad_id) for ad_id in ads.ad_id])


def _gain(runs: list[Slices], name: str, variant: str) -> dict[str, float]:
    gains = np.array([slices[name].results[variant].gain for slices in runs])
    figures = {"mean": gains.mean(), "standard_error": stats.sem(gains), "sd": gains.std(ddof=1)}
    return {key: round(float(figure), 4) for key, figure in figures.items()}


def _gains(runs: list[Slices]) -> dict[str, Any]:
    return {name: {v: _gain(runs, name, v) for v in VARIANTS[1:]} for name in runs[0]}


def _significant(runs: list[Slices]) -> dict[str, Any]:
    """On new advertisers: how many of the comparisons each test calls a difference, at 5%."""
    results = [slices["new_advertiser"].results[v] for slices in runs for v in VARIANTS[1:]]
    return {
        "comparisons": len(results),
        "by_ad": sum(r.p_value is not None and r.p_value < 0.05 for r in results),
        "by_the_papers_test": sum(
            r.paper_p_value is not None and r.paper_p_value < 0.05 for r in results
        ),
    }
