import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import floats

from adsee_engine.search.genetic import PAPER, PAPER_LIGHT, evolve
from adsee_engine.search.space import Space

PEAK = np.array([0.5, -0.3, 0.0, 0.8, -0.9])


def hill(genes):
    return -np.square(genes - np.resize(PEAK, genes.shape[1])).sum(axis=1)


def test_the_search_finds_a_peak_and_repeats_with_its_seed():
    settings = Space(np.ones((1, 5), bool), 1.0).schedule(population=40, generations=11)
    first, again, other = (evolve(hill, 5, settings, seed=seed) for seed in (1, 1, 2))
    assert first.genes[0] == pytest.approx(PEAK, abs=0.21)
    assert np.array_equal(first.genes, again.genes)
    assert not np.array_equal(first.genes, other.genes)


def test_one_gene_is_enough():
    settings = Space(np.ones((1, 1), bool), 1.0).schedule(population=40, generations=7)
    assert evolve(hill, 1, settings, seed=0).genes[0] == pytest.approx([0.5])


@pytest.mark.parametrize("settings", [PAPER, PAPER_LIGHT])
def test_the_papers_settings_keep_their_budget_and_grid_and_improve(settings):
    batches = []
    tried = evolve(lambda genes: batches.append(genes) or hill(genes), 20, settings, seed=0)
    assert len(batches) == settings.generations
    assert len(batches[0]) == settings.population
    assert len(tried.genes) == sum(map(len, batches)) <= settings.population * settings.generations
    assert np.abs(batches[0]).max() <= settings.start
    assert tried.genes / settings.step == pytest.approx(np.round(tried.genes / settings.step))
    assert tried.scores[0] > hill(batches[0]).max()


@given(arrays(bool, (3, 5)), arrays(float, 15, elements=floats(-1, 1)), floats(0.1, 2))
def test_genes_reach_only_what_is_free_and_stay_subtle(free, values, strength):
    space = Space(free, strength)
    coefficients = space.coefficients(strength * values[: space.genes])
    assert not coefficients[~free].any()
    assert np.linalg.norm(coefficients, axis=1).max() <= 1.3 * strength + 1e-9


def test_a_face_is_not_pushed_past_the_natural_range():
    space = Space(np.ones((1, 3), bool), 1.0, np.array([[2.2, 3.0, 3.0]]))
    assert space.coefficients(np.array([1.0, 1, -1]))[0] == pytest.approx([0.3, 0, -1])
