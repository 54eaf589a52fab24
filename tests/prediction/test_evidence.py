import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.prediction.creative.outcomes import Outcomes
from adsee_engine.prediction.creative.ridge import fit_ridge
from adsee_engine.prediction.creative.training import quality
from adsee_engine.prediction.effects.history import fit_uncertainty
from tests.prediction import made_up


def smile_effect(posterior):
    return posterior.ridge.coefficients["measures"][0], np.sqrt(posterior.covariance[0, 0])


def test_targeting_is_not_mistaken_for_taste():
    """Smiling ads ran in high-click campaigns, before an audience that does not care."""
    campaign, level = made_up.campaigns(300), np.arange(300) % 10 / 5 - 1
    measures = made_up.features(300).measures
    measures[:, 0] += level
    blocks, scores = {"measures": measures}, []
    for seed in range(100):
        outcomes = made_up.outcomes(0.5 * level, campaign, seed=seed)
        effect, error = smile_effect(fit_uncertainty(blocks, outcomes))
        scores.append(effect / error)
    pooled = fit_ridge(blocks, outcomes.target, outcomes.weights(), prior_sd={"measures": 0.15})
    naive, error = smile_effect(pooled)
    assert naive / error > 4
    assert abs(np.mean(scores)) < 0.3
    assert 0.8 < np.std(scores) < 1.2


def test_a_mix_of_placements_is_not_mistaken_for_taste():
    """Every ad ran in both placements, but smiling ads mostly in the better one."""
    random = np.random.default_rng(0)
    measures = made_up.features(300).measures
    in_feed = 1 / (1 + np.exp(-measures[:, 0]))
    impressions = np.ceil(20_000 * np.concatenate([in_feed, 1 - in_feed])).astype(int)
    rates = np.repeat([0.04, 0.01], 300) * np.tile(random.lognormal(0, 0.2, 300), 2)
    outcomes = Outcomes.from_counts(
        ad=np.tile(np.arange(300), 2),
        stratum=np.repeat(["feed", "sidebar"], 300),
        impressions=impressions,
        clicks=random.binomial(impressions, rates),
        campaign=made_up.campaigns(300, 1),
    )
    assert np.corrcoef(measures[:, 0], outcomes.target)[0, 1] > 0.6
    effect, _ = smile_effect(fit_uncertainty({"measures": measures}, outcomes))
    assert abs(effect) < 0.03


def test_an_ad_that_ran_alone_teaches_the_judge_nothing():
    measures = made_up.features(40).measures
    outcomes = made_up.outcomes(0.3 * measures[:, 0], made_up.campaigns(40, 40))
    posterior = fit_uncertainty({"measures": measures}, outcomes)
    assert smile_effect(posterior) == pytest.approx((0, 0.15), abs=1e-3)


def test_each_block_gets_its_own_penalty():
    random = np.random.default_rng(0)
    blocks = {"signal": random.normal(size=(200, 3)), "noise": random.normal(size=(200, 300))}
    target = 5 + blocks["signal"] @ [1, -1, 0.5] + random.normal(size=200)
    ridge = fit_ridge(blocks, target, np.ones(200)).ridge
    assert ridge.coefficients["signal"] == pytest.approx([1, -1, 0.5], abs=0.2)
    assert np.abs(ridge.coefficients["noise"]).max() < 0.05
    assert ridge.intercept == pytest.approx(5, abs=0.2)


@given(st.lists(st.tuples(st.integers(1, 10**9), st.floats(0, 2)), min_size=2, max_size=20))
def test_any_counts_give_finite_targets_and_more_traffic_never_weighs_less(rows):
    impressions = np.array([row[0] for row in rows])
    outcomes = Outcomes.from_counts(
        ad=np.arange(len(rows)),
        stratum=np.zeros(len(rows)),
        impressions=impressions,
        clicks=(impressions * [row[1] for row in rows]).astype(int),
        campaign=made_up.campaigns(len(rows)),
    )
    assert (np.isfinite(outcomes.target) & (outcomes.target <= 0)).all()
    assert (np.diff(outcomes.weights()[impressions.argsort()]) >= -1e-12).all()


def test_quality_matches_figures_worked_out_on_paper():
    found = quality(np.array([0.01, 0.02, 0.04]), np.array([0.02, 0.01, 0.04]))
    ndcg = (4 + 1 / np.log2(3) + 2 / 2) / (4 + 2 / np.log2(3) + 1 / 2)
    expected = (0.02 / 3, 0.5, ndcg, ndcg, 0.5, 1 / 3, 11 / 14)
    assert tuple(vars(found).values()) == pytest.approx(expected)
