from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from adsee_engine.errors import InputError
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.prediction.placement import design as designs
from adsee_engine.prediction.placement import log as hashing
from adsee_engine.prediction.placement import pictures
from adsee_engine.prediction.placement.design import HashedMatrix
from adsee_engine.prediction.placement.fitting import Penalties, Weights, fit, loss_and_gradient
from adsee_engine.prediction.placement.log import (
    CONTEXT,
    GROUPS,
    PICTURE,
    ClickLog,
    Field,
    buckets_of,
    feature_keys,
)
from adsee_engine.prediction.placement.pictures import COMPONENT, PictureTerms, bin_keys


def random_log(groups, rows=300, seed=0):
    random = np.random.default_rng(seed)

    def field(name, group, size):
        return Field.of(name, group, list(map(str, random.integers(size, size=rows))))

    fields = {f"c{at}": field(f"c{at}", group, 2 + 3 * at) for at, group in enumerate(groups)}
    fields[PICTURE] = field(PICTURE, "", 60)
    multimedia = random.normal(size=(len(fields[PICTURE].values), len(NAMES)))
    multimedia[::7] = np.nan
    impressions = random.integers(1, 200, rows)
    clicks = random.binomial(impressions, random.beta(2, 20, rows))
    return ClickLog(fields, np.zeros(rows, np.int32), impressions, clicks, multimedia)


def some_terms(log):
    return PictureTerms.fit(log, seed=0).keeping([*NAMES[:3], COMPONENT])


def plain_matrix(log, terms, design):
    """Every feature of every row written out, as the paper lists them."""
    slots = {bucket: slot for slot, bucket in enumerate(design.buckets.tolist())}
    bins, owners = terms.indicators(log.multimedia) if terms else (None, [])
    of_bins, matrix = bin_keys(owners).tolist(), np.zeros((len(log), len(slots)))
    for row in range(len(log)):
        own = [(n, f.group, int(f.keys[f.codes[row]])) for n, f in log.fields.items() if f.group]
        keys = [key for _, _, key in own]
        keys += [a[2] + b[2] for a, b in combinations(own, 2) if a[1] != b[1]]
        if terms:
            contexts = [k for n, g, k in own if g in CONTEXT and k in terms.conjoined[n].tolist()]
            for at in bins[[log.fields[PICTURE].codes[row]]].indices:
                keys += [of_bins[at] + context for context in (0, *contexts)]
        buckets = buckets_of(np.array([key % 2**64 for key in keys], np.uint64))
        np.add.at(matrix[row], [0, *(slots[bucket] for bucket in buckets.tolist())], 1)
    return matrix


def test_a_feature_has_the_same_bucket_on_every_machine():
    keys = feature_keys("placement", ["Feed", "夏"])
    assert buckets_of(np.append(keys, keys[:1] + keys[1:])).tolist() == [5779849, 13875923, 7814204]


def test_conjunctions_collide_no_more_than_chance():
    keys = feature_keys("a", range(500))[:, None] + feature_keys("b", range(500))
    collisions = keys.size - len(np.unique(buckets_of(keys)))
    assert collisions == pytest.approx(keys.size**2 / 2 / 2**24, rel=0.1)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(list(GROUPS)), max_size=5), st.booleans(), st.sampled_from([8, 24]))
def test_the_factored_matrix_is_the_plain_one(groups, with_pictures, bits):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hashing, "BITS", bits)  # with eight, most features collide
        patch.setattr(pictures, "CONJOINED_VALUES", 4)
        log = random_log(["ad", *groups], rows=120)
        terms = some_terms(log) if with_pictures else None
        design = HashedMatrix.of(log, terms)
        matrix = plain_matrix(log, terms, design)
    random = np.random.default_rng(0)
    weights, by_row = (random.standard_normal(size, np.float32) for size in matrix.shape[::-1])
    assert len(set(design.buckets.tolist())) == len(design.buckets)
    assert design.logits(weights) == pytest.approx(matrix @ weights, abs=1e-3)
    assert design.totals(by_row) == pytest.approx(by_row @ matrix, abs=1e-3)


@pytest.mark.parametrize("penalties", [Penalties(2, 2, 2), Penalties(1, 30, 100)])
def test_the_loss_matches_scikit_learns_on_the_same_matrix(penalties):
    log = random_log(GROUPS, rows=1000)
    terms = some_terms(log)
    design = HashedMatrix.of(log, terms)
    # A column scaled by 1/√λ under a penalty of one is that column under λ.
    roots = np.sqrt(penalties.of(design)[1:].astype(float))
    matrix = sparse.csr_array(plain_matrix(log, terms, design)[:, 1:] / roots)
    matrix, clicked = sparse.vstack([matrix, matrix]), np.repeat([1, 0], len(log))
    repeats = np.r_[log.clicks, log.impressions - log.clicks]
    theirs = LogisticRegression(C=1, solver="newton-cg", tol=1e-10).fit(matrix, clicked, repeats)
    rates = theirs.predict_proba(matrix)
    best = log_loss(clicked, rates, sample_weight=repeats, normalize=False)
    best += np.square(theirs.coef_).sum() / 2

    weights = fit(design, penalties)
    loss = loss_and_gradient(design, weights)[0] + np.square(weights[1:] * roots).sum() / 2
    assert loss == pytest.approx(best, rel=1e-5)
    logits = theirs.decision_function(matrix)[: len(log)]
    assert design.logits(weights) == pytest.approx(logits, abs=0.03)


def test_shards_add_up_to_the_whole_and_so_do_equal_rows():
    log = random_log(GROUPS)
    terms = some_terms(log)
    whole = HashedMatrix.of(log, terms)
    values = np.random.default_rng(0).normal(0, 0.1, len(whole.buckets)).astype(np.float32)
    loss, gradient = loss_and_gradient(whole, values)
    halves = log.impressions // 2, np.minimum(log.clicks, log.impressions // 2)
    one = log.with_counts(*halves).summed()
    other = log.with_counts(log.impressions - halves[0], log.clicks - halves[1])
    for part in (one, other[np.arange(100)], other[np.arange(100, len(other))]):
        shard = HashedMatrix.of(part, terms)
        own = loss_and_gradient(shard, Weights(whole.buckets, values).of(shard))
        loss -= own[0]
        gradient -= Weights(shard.buckets, own[1]).of(whole)
    assert loss == pytest.approx(0, abs=0.05)
    assert gradient == pytest.approx(0, abs=0.05)


def test_ads_that_are_always_or_never_clicked_get_finite_weights():
    log = random_log(["ad"])
    huge = log.impressions * 10**9
    design = HashedMatrix.of(replace(log, impressions=huge, clicks=huge * log.fields["c0"].codes))
    logits = design.logits(fit(design, Penalties(0.25, 0.25)))
    assert np.isfinite(logits).all()
    assert ((logits > 5) == (log.fields["c0"].codes == 1)).all()


def test_a_log_too_varied_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(designs, "MOST_ENTRIES", 1000)
    with pytest.raises(InputError, match="too many different contexts"):
        HashedMatrix.of(random_log(GROUPS))
