"""What edits do: the lift predicted for them, the directions that win, and what tests measured."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.workflows.enhancing.edit_words import mean_changes
from adsee_engine.workflows.enhancing.lessons import Lesson, measured_lessons
from adsee_engine.workflows.learning.starting import require_model
from db.queries.effects import editable_sample, searched_ads, trials_in_use
from db.queries.experiment_counts import tested_edits
from db.queries.features import category_key
from db.queries.models import active_model

TRIAL_ADS = 20
_BINS = 30


@dataclass(frozen=True)
class Spread:
    """How one predicted figure is spread over some ads."""

    name: str
    ads: int
    mean: float
    quantiles: list[float]  # at 5, 25, 50, 75 and 95%

    @classmethod
    def of(cls, name: str, values: list[float]) -> "Spread":
        quantiles = np.percentile(values, [5, 25, 50, 75, 95]).tolist()
        return cls(name, len(values), fmean(values), quantiles)


@dataclass(frozen=True)
class Effects:
    predicted: Spread | None  # lift, with 0 for an ad whose original was kept
    histogram: list[tuple[float, int]]  # each bin's middle, and its ads
    by_category: list[Spread]
    coefficients: list[Spread]  # by direction, among the edits that were proposed
    one_at_a_time: list[Spread]  # lift by direction
    best_sizes: dict[str, float]  # the mean coefficient that each of those searches chose
    measured: list[Lesson]
    simulated: bool  # the predictions
    measured_simulated: bool


def effects(connection: sa.Connection) -> Effects:
    searched, trials = searched_ads(connection), trials_in_use(connection)
    model, lifts = active_model(connection), [ad.predicted_lift for ad in searched]
    counts, edges = np.histogram(lifts, _BINS)
    changes = (mean_changes(ad.directions, ad.coefficients) for ad in searched)
    sizes = _spreads((trial.direction, trial.coefficient) for trial in trials)
    return Effects(
        Spread.of("all", lifts) if lifts else None,
        list(zip(((edges[1:] + edges[:-1]) / 2).tolist(), counts.tolist(), strict=True)),
        _spreads((category_key(ad.category), ad.predicted_lift) for ad in searched if ad.category),
        _spreads(change for each in changes for change in each.items()),
        _spreads((trial.direction, trial.predicted_lift) for trial in trials),
        {spread.name: spread.mean for spread in sizes},
        measured_lessons(connection),
        any(ad.simulated for ad in searched) or bool(model and model.simulated),
        any(edit.simulated for edit in tested_edits(connection)),
    )


def trial_ads(connection: sa.Connection, count: int = TRIAL_ADS) -> list[str]:
    """The items for a `trials` job."""
    require_model(connection)
    if ad_ids := editable_sample(connection, count):
        return ad_ids
    raise InputError("No ad has a face that can be edited.")


def _spreads(named: Iterable[tuple[str, float]]) -> list[Spread]:
    groups = defaultdict(list)
    for name, value in named:
        groups[name].append(value)
    return sorted((Spread.of(*group) for group in groups.items()), key=lambda each: -each.mean)
