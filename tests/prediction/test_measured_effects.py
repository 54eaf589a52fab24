import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import integers

from adsee_engine.faces.names import MEASURES
from adsee_engine.prediction.effects.tests import WIDE_SD, Pair, measured_slopes

SLOPES = np.array([0.08, 0, 0, -0.04, 0, 0, 0, 0])


def tested(count, seed, *, extra_for_hats=0.0):
    """One direction in each pair, with very uneven traffic. Light is never tried."""
    random = np.random.default_rng(seed)
    moved = np.eye(len(MEASURES))[random.integers(7, size=count)] * random.choice(
        [-1, 1], (count, 1)
    )
    category = random.choice(["shoes", "hats"], count).astype(object)
    change = moved @ SLOPES + extra_for_hats * moved[:, 0] * (category == "hats")
    logs = random.normal(0, 0.5, (count, 1)) + random.normal(0, 0.06, (count, 2))
    logs[:, 1] += change
    impressions = np.ceil(random.lognormal(np.log(20_000), 1, (count, 2))).astype(int)
    sizes = [dict(zip(MEASURES, row, strict=True)) for row in moved]
    clicks = random.binomial(impressions, 0.02 * np.exp(logs))
    return list(map(Pair, category, sizes, impressions, clicks))


tested.__test__ = False


def test_the_intervals_hold_the_true_slopes_and_are_no_wider_than_they_need_be():
    found = [measured_slopes(tested(140, seed), MEASURES).posterior() for seed in range(100)]
    errors = np.array([(mean - SLOPES) / np.sqrt(spread.diagonal()) for mean, spread in found])
    assert np.mean(np.abs(errors[:, :7]) < 1.96) > 0.93
    assert errors[:, :7].std() > 0.6


def test_a_category_follows_its_own_tests_and_an_untested_one_borrows():
    pairs = tested(3000, 0, extra_for_hats=0.1)
    shoes, hats, new = (
        measured_slopes(pairs, MEASURES, name).posterior()[0][0]
        for name in ("shoes", "hats", "new")
    )
    assert (shoes, new, hats) == pytest.approx((0.08, 0.13, 0.18), abs=0.025)


@given(integers(0, 40), integers(0, 1000))
def test_an_untried_direction_stays_unknown(count, seed):
    pairs = tested(count, seed)
    mean, spread = measured_slopes(pairs, MEASURES, "hats").posterior()
    assert (mean[-1], spread[-1, -1]) == pytest.approx((0, WIDE_SD**2))
