"""Made-up libraries in which it is known what goes with click rate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from adsee_engine.experiments.pooled import holm
from adsee_engine.features.multimedia.names import FEATURES, NAMES
from adsee_engine.performance.associations import Evidence
from adsee_engine.performance.insights import Insights
from adsee_engine.prediction.creative.splits import near_copies

LIBRARIES = {
    "independent ads": {},
    "few ads": {"pictures": 25},
    "few clicks": {"traffic": 30},
    "copies": {"pictures": 60, "copies": 6},
    "small campaigns": {"campaign_size": 4},
    "large campaigns": {"campaign_size": 50},
}


def library(
    seed, *, effect=lambda values: 0, pictures=200, copies=1, campaign_size=1, traffic=5000
):
    """A campaign has its own look and its own audience. Copies share their picture's luck."""
    random = np.random.default_rng(seed)
    picture = np.repeat(np.arange(pictures), copies)
    campaign = picture // campaign_size
    own, shared = random.normal(size=(2, pictures, len(NAMES) + 1))
    drawn = (own[picture] + shared[campaign]) / np.sqrt(2)
    values, luck = drawn[:, 1:], 0.5 * drawn[:, 0]
    values[:, 40:] = np.exp(values[:, 40:]).round()  # skewed counts
    impressions = np.ceil(traffic * random.lognormal(0, 1.5, len(picture)))
    clicks = random.binomial(impressions.astype(int), 0.01 * np.exp(luck + effect(values)))
    evidence = Evidence.of(impressions, clicks, campaign.astype(str).astype(object), picture)
    return Insights(np.arange(len(picture)).astype(str), values, picture, evidence)


@pytest.mark.parametrize("kind", LIBRARIES)
def test_noise_gives_a_finding_no_more_often_than_the_level(kind):
    found = [library(seed, **LIBRARIES[kind]).findings for seed in range(40)]
    assert sum(findings[0].clear for findings in found) <= 4  # 2 expected at a level of 5%


@pytest.mark.parametrize("kind", LIBRARIES)
def test_on_noise_about_one_score_in_twenty_is_beyond_two(kind):
    libraries = [library(seed, **LIBRARIES[kind]) for seed in range(30)]
    scores = np.concatenate([each.evidence.z_scores(each.values.T[:40]) for each in libraries])
    assert 0.01 < (np.abs(scores) > 1.96).mean() < 0.065


@pytest.mark.parametrize("kind", ["independent ads", "few clicks", "copies", "small campaigns"])
def test_intervals_cover_the_true_rate(kind):
    truth, covered = 0.01 * np.exp(0.5**2 / 2), []
    for seed in range(40):
        insights = library(seed, **LIBRARIES[kind])
        rates = [each.rate for each in insights.bins(FEATURES[0])]
        covered += [rate.low <= truth <= rate.high for rate in rates if rate.high is not None]
    assert len(covered) > 180 and 0.9 < np.mean(covered) < 0.995


def test_real_patterns_come_first_with_their_shapes():
    insights = library(
        0, pictures=1000, effect=lambda v: 0.3 * v[:, 3] - 0.2 * v[:, 5] - 0.2 * v[:, 7] ** 2
    )
    clear = [(found.feature.name, found.shape) for found in insights.findings if found.clear]
    assert clear[0] == (NAMES[3], "rises")
    assert set(clear[1:]) == {(NAMES[5], "falls"), (NAMES[7], "peaks")}
    bins = insights.bins(FEATURES[3])
    assert bins[0].rate.high < bins[-1].rate.low and sum(b.rate.ads for b in bins) == 1000
    assert all(b.least <= insights.values[int(ad), 3] <= b.most for b in bins for ad in b.examples)
    assert insights.benchmarks[0].low > np.quantile(insights.values[:, 3], 0.4)


def test_a_cluster_that_earns_more_is_listed_first():
    def effect(values):
        values[:60, :30] += 4
        return np.arange(len(values)) < 60

    first, *_, last = library(0, effect=effect).clusters
    assert first.clear and first.rate.low > last.rate.high
    assert all(int(ad) < 60 for ad in first.examples) and all(high for _, high in first.traits)


def test_one_lucky_click_does_not_make_a_best_ad():
    impressions, clicks = np.r_[2.0, [10_000] * 29], np.r_[1.0, np.arange(29) * 10]
    ads = np.arange(30)
    evidence = Evidence.of(impressions, clicks, np.full(30, "", dtype=object), ads)
    assert Insights(ads, np.zeros((30, len(NAMES))), ads, evidence).best.tolist() == [
        *range(29, 23, -1)
    ]


@given(st.data())
def test_any_counts_give_finite_ordered_results(data):
    column = st.lists(st.sampled_from([0, 1, 2, 50, 10**9]), min_size=10, max_size=10)
    shown, clicks, campaign, copies, feature = (np.array(data.draw(column)) for _ in range(5))
    evidence = Evidence.of(shown + 1.0, 1.0 * clicks, campaign.astype(str).astype(object), copies)
    values = np.zeros((10, len(NAMES)))
    values[:, 0] = feature
    insights = Insights(np.arange(10), values, np.unique(copies, return_inverse=True)[1], evidence)
    assert all(0 <= finding.p_value <= 1 for finding in insights.findings)
    for rate in (each.rate for each in insights.bins(FEATURES[0])):
        assert 0 <= (rate.low or 0) <= rate.rate <= (rate.high or rate.rate) < np.inf


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("pictures", [50, 1000])
def test_near_copies_are_grouped_but_a_shared_layout_is_not_enough(pictures):
    random, truth = np.random.default_rng(0), np.repeat(np.arange(pictures), 3)
    layouts = random.normal(0, 1 / 8, (pictures, 64))[truth // 2]
    images = random.normal(size=(pictures, 63))[truth] + random.normal(0, 0.2, (len(truth), 63))
    groups = near_copies(layouts + random.normal(0, 0.01, layouts.shape), images)
    assert adjusted_rand_score(truth, groups) > 0.98
