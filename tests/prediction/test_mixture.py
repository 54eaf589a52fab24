import numpy as np
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from adsee_engine.prediction.bins import Mixture


def test_separate_looks_become_components_whatever_their_units():
    random, truth = np.random.default_rng(0), np.arange(300) % 3
    values = (8 * np.eye(3)[truth] + random.normal(size=(300, 3))) * [1, 1000, 0.001]
    assert adjusted_rand_score(truth, Mixture.fit(values, 3).assign(values)) == 1


def test_a_row_goes_to_its_most_probable_component():
    values = np.random.default_rng(0).uniform(size=(200, 4))
    mixture = Mixture.fit(values)
    standard = ((values - mixture.centre) / mixture.scale)[:, None]
    logs = stats.norm.logpdf(standard, mixture.means, np.sqrt(mixture.variances)).sum(axis=-1)
    assert len(mixture) == 10
    assert (mixture.assign(values) == (logs + np.log(mixture.weights)).argmax(axis=1)).all()


def test_copies_of_one_picture_make_one_component_and_a_missing_row_none():
    values = np.r_[np.ones((100, 2)), [[np.nan, np.nan]]]
    assert Mixture.fit(values).assign(values).tolist() == [0] * 100 + [-1]
