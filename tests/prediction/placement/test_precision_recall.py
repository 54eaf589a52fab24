import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score

from adsee_engine.prediction.placement.evaluation import (
    RECALLS,
    Ranking,
    areas_without_each_ad,
    equal_error_p_value,
    gain_interval,
)


def some_counts(rows, seed=0):
    random = np.random.default_rng(seed)
    rates, impressions = random.beta(2, 12, rows), random.integers(500, 3000, rows)
    return rates, impressions, random.binomial(impressions, rates)


def one_by_one(impressions, clicks):
    return np.concatenate([np.arange(n) < c for n, c in zip(impressions, clicks, strict=True)])


def test_the_area_is_what_breaking_ties_at_random_gives():
    scores, impressions, clicks = some_counts(6)
    each, clicked = np.repeat(scores, impressions), one_by_one(impressions, clicks)
    noise = np.random.default_rng(0).normal(0, 1e-9, (30, len(each)))
    broken = np.mean([average_precision_score(clicked, each + row) for row in noise])
    assert Ranking.of(scores, impressions, clicks).area == pytest.approx(broken, rel=0.01)
    assert average_precision_score(clicked, each) != pytest.approx(broken, rel=0.01)


@given(st.lists(st.tuples(st.integers(1, 50), st.integers(0, 50)), min_size=1, max_size=8))
def test_splitting_a_tier_in_proportion_changes_nothing(tiers):
    clicks, misses = np.array(tiers).T
    whole = Ranking.of(-np.arange(len(tiers)), 2 * (clicks + misses), 2 * clicks)
    split = Ranking.of(-np.arange(2 * len(tiers)), *np.repeat([clicks + misses, clicks], 2, axis=1))
    assert split.area == pytest.approx(whole.area)
    assert split.curve() == pytest.approx(whole.curve())


def test_the_curve_of_two_tiers_by_hand():
    curve = Ranking.of(np.array([1.0, 2.0]), np.array([1000, 100]), np.array([50, 50])).curve()
    precision = dict(zip(RECALLS, curve, strict=True))
    assert [precision[r] for r in (0.1, 0.5, 0.6, 1.0)] == pytest.approx(
        [0.5, 0.5, 0.2, 100 / 1100]
    )


def test_the_papers_test_is_a_paired_t_test_at_the_equal_error_point():
    rates, impressions, clicks = some_counts(60)
    noisy = rates + np.random.default_rng(1).normal(0, 0.01, 60)
    one, other = (Ranking.of(scores, impressions, clicks) for scores in (rates, noisy))
    clicked = one_by_one(impressions, clicks)
    called = [np.repeat(ranking.called_clicks(), impressions) for ranking in (one, other)]
    assert called[0][~clicked].mean() == pytest.approx(1 - called[0][clicked].mean(), abs=0.03)
    expected = stats.ttest_rel(*(1.0 * (each == clicked) for each in called)).pvalue
    assert np.log(equal_error_p_value(one, other, impressions, clicks)) == pytest.approx(
        np.log(expected)
    )
    assert equal_error_p_value(one, one, impressions, clicks) == 1


def test_of_two_equally_good_models_the_test_by_ad_rarely_picks_one_and_the_papers_mostly_does():
    by_ad, by_impression = [], []
    for seed in range(400):
        rates, *counts = some_counts(80, seed)
        noise = np.random.default_rng([seed, 1]).normal(0, 0.1, (2, 80))
        one, other = (Ranking.of(rates + each, *counts) for each in noise)
        areas = [areas_without_each_ad(r, np.arange(80), *counts) for r in (one, other)]
        low, high, p_value = gain_interval(one.area / other.area, areas[0] / areas[1], 50)
        assert (p_value < 0.05) == (low > 0 or high < 0)
        by_ad.append(p_value < 0.05)
        by_impression.append(equal_error_p_value(one, other, *counts) < 0.05)
    assert np.mean(by_ad) < 0.1 < 0.7 < np.mean(by_impression)
