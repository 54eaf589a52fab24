import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from adsee_engine.prediction.bins import Bins


def squares_within(values, labels):
    return sum(values[labels == k].var() * (labels == k).sum() for k in set(labels))


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=12))
def test_no_other_cuts_are_tighter(numbers):
    values, distinct = np.array(numbers, dtype=float), sorted(set(numbers))
    bins = Bins.fit(values, 3)
    labels = bins.assign(values)
    assert set(labels) == set(range(len(bins))) and len(bins) == min(3, len(distinct))
    tried = itertools.combinations(distinct[:-1], len(bins) - 1)
    least = min(squares_within(values, np.searchsorted(cuts, values)) for cuts in tried)
    assert squares_within(values, labels) == pytest.approx(least)


def test_many_values_are_binned_as_tightly_as_by_scikit_learn():
    values = np.random.default_rng(0).beta(2, 5, 5000)
    theirs = KMeans(5, n_init=3, random_state=0).fit(values[:, None]).inertia_
    assert squares_within(values, Bins.fit(values).assign(values)) < 1.03 * theirs


def test_an_outlier_gets_no_bin_but_a_rare_flag_does():
    values = np.r_[np.linspace(0, 1, 999), 1e6]
    assert np.bincount(Bins.fit(values).assign(values)).min() > 150
    assert Bins.fit(values > 2).assign(np.array([0, 1, np.nan])).tolist() == [0, 1, -1]
    assert len(Bins.fit(np.full(3, np.nan))) == 1
