import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.papers.contenders import (
    CONTENDERS,
    MEASURES,
    QUESTIONS,
    REFERENCES,
    interval,
    standings,
)

MODELS = QUESTIONS["base_models"]
LUCK = np.array([0.1, -0.1, 0.2, -0.2, 0.0])
JITTER = np.array([0.01, -0.01, -0.01, 0.0, 0.01])


def scores(**values):
    return {key: [dict.fromkeys(MEASURES, v) for v in each] for key, each in values.items()}


def places(found):
    return {row.contender: row.place for row in found.rows}


def test_every_contender_answers_some_question():
    asked = {key for question in QUESTIONS.values() for key in question.contenders}
    assert asked | set(REFERENCES) == set(CONTENDERS)
    assert len(MODELS.contenders) == 15


def test_the_interval_is_the_corrected_t():
    found = interval(np.array([1.0, 2, 3, 4, 5]))
    assert (found.mean, found.high - 3) == pytest.approx((3, 2.7764 * (2.5 * 0.45) ** 0.5), 1e-4)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=20), st.integers(1, 50))
def test_more_seeds_cannot_close_an_interval(values, repeats):
    found = interval(np.repeat(values, repeats))
    assert found.high - found.mean >= 0.97 * np.std(values) - 1e-12
    within = interval(np.array(values), (0, 1))
    assert 0 <= within.low <= within.mean <= within.high <= 1


def test_a_steady_gap_shows_though_the_intervals_overlap():
    table = scores(
        afm=0.4 + LUCK,
        pnn=0.39 - LUCK,
        mlr=0.35 + LUCK + JITTER,
        ridge=0.45 + LUCK + JITTER,
        category_mean=0 * LUCK,
    )
    found = standings(MODELS, table)
    assert list(places(found).values()) == ["best", "level", "behind", "ahead", "behind"]
    assert found.rows[2].measures["spearman"].high > found.rows[0].measures["spearman"].mean
    assert "1 of the other 2 cannot be told apart" in found.verdict
    assert "clearly loses to ridge regression, and clearly beats the category" in found.verdict
    assert standings(MODELS, table, "mae").rows[0].contender == "mlr"


def test_equal_models_are_seldom_told_apart():
    random, behind = np.random.default_rng(0), []
    for _ in range(20):
        table = scores(**{key: random.normal(0.3, 0.05, 15) for key in MODELS.contenders})
        behind += [row.place == "behind" for row in standings(MODELS, table).rows[1:]]
    assert np.mean(behind) < 0.05


def test_the_verdict_is_plain_when_there_is_nothing_to_choose():
    assert "These 2 cannot be told apart" in standings(MODELS, scores(afm=LUCK, pnn=LUCK)).verdict
    assert standings(MODELS, scores(ridge=LUCK)).rows == []
