"""Counts for tests of the statistics."""

from datetime import date, timedelta

import numpy as np

from adsee_engine.counts.count import Count, written_breakdown
from adsee_engine.experiments.analysis import analyse
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.planning import Plan
from adsee_engine.simulation.experiment import simulate_experiment

DAY = date(2026, 3, 1)


def count(arm, impressions, clicks, *, day=None, days=1, split=None, **fields):
    first = None if day is None else DAY + timedelta(days=day)
    breakdown_by, breakdown = written_breakdown(split or {})
    return Count(
        arm,
        first_day=first,
        last_day=first and first + timedelta(days=days - 1),
        breakdown_by=breakdown_by,
        breakdown=breakdown,
        impressions=impressions,
        clicks=clicks,
        **fields,
    )


def analysed(records, **plan):
    return analyse(records if isinstance(records, Counts) else Counts.of(records), Plan(**plan))


def compare(records, **plan):
    return analysed(records, **plan).comparisons[0]


def simulated(design, lift, runs=1, seed=0):
    random = np.random.default_rng(seed)
    return [simulate_experiment(design, lift=lift, random=random) for _ in range(runs)]
