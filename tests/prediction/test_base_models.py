import numpy as np
import pytest
import torch

from adsee_engine.papers.contenders import BASE_MODELS
from adsee_engine.prediction.creative.networks import FIELDS, Network, fit_autoint, fit_network

WIDTHS = {name: 3 + number for number, name in enumerate(FIELDS)}
# The layer in which each model's own kind of interaction happens.
INTERACTIONS = {
    "DeepFM": "fm",
    "CCPM": "conv_layer",
    "PNN": "innerproduct",
    "WDL": "dnn",
    "MLR": "region_linear_model.0",
    "NFM": "bi_pooling",
    "AFM": "fm",
    "DCNMix": "crossnet",
    "xDeepFM": "cin",
    "AutoInt": "int_layers.2",
    "ONN": "dnn",
    "FiBiNET": "Bilinear",
    "IFM": "fm",
    "DIFM": "fm",
    "AFN": "ltl",
}


def inputs(seed, rows=32):
    random = torch.Generator().manual_seed(seed)
    return {n: torch.randn(rows, w, generator=random, dtype=float) for n, w in WIDTHS.items()}


def scrambled(kind):
    """With no weight near zero, and in double precision, so that rounding cannot pass a test."""
    network, random = Network(WIDTHS, kind=kind).double().eval(), torch.Generator().manual_seed(0)
    for values in network.parameters():
        values.data.normal_(std=0.3, generator=random)
    return network.requires_grad_(False)


@pytest.mark.parametrize("kind", BASE_MODELS)
def test_each_fields_effect_on_the_output_depends_on_the_other_fields(kind):
    """A field that took only a linear side path would add the same amount in any company."""
    network, one, other = scrambled(kind), inputs(1), inputs(2)
    for field in FIELDS:
        among_one = network(one) - network(one | {field: other[field]})
        among_other = network(other | {field: one[field]}) - network(other)
        assert (among_one - among_other).abs().max() > 1e-4, field


@pytest.mark.parametrize("kind", BASE_MODELS)
def test_each_field_reaches_the_models_own_interaction_layer(kind):
    network, one, other, seen = scrambled(kind), inputs(1), inputs(2), []
    layer = network.get_submodule(f"{kind.lower()}.{INTERACTIONS[kind]}")
    layer.register_forward_hook(lambda _layer, _given, made: seen.append(made.clone()))
    network(one)
    before = seen[-1]
    for field in FIELDS:
        network(one | {field: other[field]})
        assert (seen[-1] - before).abs().max() > 1e-4, field


@pytest.mark.parametrize("kind", BASE_MODELS)
def test_one_ad_alone_gets_the_score_that_it_gets_among_others(kind):
    network, ads = scrambled(kind), inputs(1)
    alone = network({name: values[:1] for name, values in ads.items()})
    assert alone.tolist() == pytest.approx(network(ads)[:1].tolist())


@pytest.mark.parametrize("kind", BASE_MODELS)
def test_the_seed_alone_sets_the_first_weights(kind):
    def first(seed):
        arrays = Network(WIDTHS, kind=kind, seed=seed).arrays()
        return np.concatenate(
            [v.ravel() for n, v in arrays.items() if not n.startswith(kind.lower())]
        )

    state = torch.get_rng_state()
    assert (first(1) == first(1)).all()
    assert (first(1) != first(2)).any()
    assert torch.equal(state, torch.get_rng_state())


def test_mlrs_learners_are_not_its_gates():
    network, ads = scrambled("MLR"), inputs(1)
    before = network(ads)
    learner = network.mlr.base_linear_model[0].embedding_dict["text"]
    learner.register_forward_hook(lambda _table, _given, made: made + 1)
    assert (network(ads) > before).all()


@pytest.fixture(scope="module")
def linear_truth():
    random = np.random.default_rng(0)
    blocks = {n: random.normal(size=(90, 3)).astype(np.float32) for n in ("image", "multimedia")}
    blocks["category"] = np.eye(2, dtype=np.float32)[np.arange(90) % 2]
    return blocks, blocks["multimedia"][:, 0] + random.normal(0, 0.3, 90), np.arange(90) < 30


@pytest.mark.parametrize("kind", ["MLR", "ONN", "IFM", "AFN"])
def test_models_with_routes_of_their_own_learn_a_dense_feature(kind, linear_truth):
    blocks, target, watched = linear_truth
    fitted = fit_network(kind, blocks, target, np.ones(90), watched=watched, seed=0)
    assert np.corrcoef(fitted.predict(blocks)[watched], target[watched])[0, 1] > 0.7


def test_autoint_uses_just_the_fields_that_it_is_given(linear_truth):
    blocks, target, watched = linear_truth
    extra = blocks | {"no_field": blocks["image"]}
    model = fit_autoint(extra, target, np.ones(90), watched=watched, seed=0)
    assert {name.split(".")[1] for name in model.weights if name.startswith("embed.")} == {*blocks}
    assert np.corrcoef(model.predict(blocks), target)[0, 1] > 0.7
