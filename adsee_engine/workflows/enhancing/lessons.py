"""The measured lift along each direction, from every stored experiment."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from adsee_engine.experiments.estimate import Estimate
from adsee_engine.faces.names import MEASURES
from adsee_engine.prediction.lessons import Pairs
from adsee_engine.workflows.enhancing.edit_words import mean_changes
from db.queries.experiment_counts import tested_edits
from db.queries.features import category_key


@dataclass(frozen=True)
class Lesson:
    """The lift for one unit along a direction, as fractions, with its 95% interval."""

    category: str | None  # None for all categories together
    direction: str
    pairs: int  # that moved along it
    lift: float
    low: float
    high: float | None


def tested_pairs(connection: sa.Connection) -> Pairs:
    rows = tested_edits(connection)
    changes = [mean_changes(row.directions, row.coefficients) for row in rows]
    moved = np.array([[each.get(name, 0) for name in MEASURES] for each in changes], dtype=float)
    pairs = Pairs(
        np.array([category_key(row.category) for row in rows], dtype=object),
        moved.reshape(-1, len(MEASURES)),
        np.array([row.impressions for row in rows]).reshape(-1, 2),
        np.array([row.clicks for row in rows]).reshape(-1, 2),
    )
    return pairs[np.count_nonzero(pairs.coefficients, axis=1) > 0]


def measured_lessons(connection: sa.Connection) -> list[Lesson]:
    pairs, lessons = tested_pairs(connection), []
    for category in (None, *sorted(set(pairs.category) - {""})):
        own = pairs if category is None else pairs[pairs.category == category]
        slopes, covariance = pairs.slopes(category).posterior()
        for index, name in enumerate(MEASURES):
            if count := int(np.count_nonzero(own.coefficients[:, index])):
                interval = Estimate(slopes[index], covariance[index, index] ** 0.5).interval()
                lessons.append(
                    Lesson(category, name, count, float(np.expm1(slopes[index])), *interval)
                )
    return lessons
