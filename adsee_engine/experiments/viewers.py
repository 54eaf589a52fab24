"""How much less certain a lift is when the same people see an ad again and again.

People differ in how readily they click, so an arm's click rate depends on whom it happened to get,
and showing the ad to them more often does not average that away.
"""

import numpy as np

from adsee_engine.experiments.counts import Counts, Mask, numbered, sums_by

# The variance of people's click rates, over the square of their mean. An export cannot show it.
PEOPLE_VARIANCE = 4.0
# Rows that differ in one of these reached different people. Any others may share their audience.
KINDS_OF_PEOPLE = frozenset({"age", "gender", "country", "region", "city", "language"})


def repeat_viewer_variance(counts: Counts, treated: Mask) -> float:
    """What to add to the variance of the arms' log ratio; zero where the log has no reach."""
    if not (counts.reach > 0).any():
        return 0.0
    rate = counts.clicks.sum() / counts.impressions.sum()
    # A person's click rate is at most 1, which limits how much people can differ.
    variance = min(PEOPLE_VARIANCE, max(1 / rate - 1, 0))
    known = (counts.reach > 0) & (counts.impressions > 0)
    return variance * sum(_same_person_chance(counts[known & arm]) for arm in (treated, ~treated))


def _same_person_chance(arm: Counts) -> float:
    """The chance that two of an arm's impressions went to one person.

    If activity is spread exponentially over an audience of M people, n impressions have a frequency
    of 1 + n/M, and this chance is 2/M. So a day's reach gives M as well as a month's does.
    """
    group = np.zeros(len(arm.reach), np.int64)
    for kind in sorted(KINDS_OF_PEOPLE & arm.breakdown.keys()):
        values = arm.breakdown[kind]
        group = numbered(group * len(values.names) + values.codes)[1]
    shown = arm.impressions
    repeats = np.maximum(shown / arm.reach - 1, 0)
    inverse_audience = sums_by(group, shown * repeats) / sums_by(group, shown**2)
    return float(2 * (inverse_audience * (sums_by(group, shown) / shown.sum()) ** 2).sum())
