"""torch's `meta` device stands in for a GPU: it has no values, but tensors can be left off it."""

import copy

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from adsee_engine.editing.generator.generator import PreviewHead, face_generator
from adsee_engine.papers.contenders import BASE_MODELS
from adsee_engine.prediction.creative.networks import Network

MAY_MIX = (torch.ops.aten.index.Tensor, torch.ops.aten.copy_.default)


class OneDevice(TorchDispatchMode):
    def __torch_dispatch__(self, operation, _types, arguments=(), options=None):
        tensors = [each for each in tree_leaves((arguments, options)) if torch.is_tensor(each)]
        places = {tensor.device for tensor in tensors if tensor.ndim}
        assert len(places) < 2 or operation in MAY_MIX, f"{operation} mixes devices"
        return operation(*arguments, **(options or {}))


def test_a_tensor_left_behind_is_noticed():
    with pytest.raises(AssertionError, match="mixes"), OneDevice():
        torch.ones(2, 2, device="meta") @ torch.ones(2, 2)


@pytest.mark.parametrize("kind", BASE_MODELS)
def test_every_base_model_moves_whole(kind):
    widths = {"category": 3, "objects": 5, "image": 7, "text": 4}
    network = Network(widths, kind=kind).to("meta")
    with OneDevice():
        assert network({n: torch.ones(6, w, device="meta") for n, w in widths.items()}).is_meta


def test_the_generator_and_its_preview_move_whole():
    network = copy.deepcopy(face_generator().network).to("meta")
    with OneDevice():
        w = network.map(torch.ones(2, 512, device="meta"))
        w_plus = w[:, None].repeat(1, network.rows, 1)
        features = network.coarse(w_plus)
        assert network(w_plus).shape == (2, 3, 1024, 1024)
    head = PreviewHead(features.shape[1]).to("meta")
    with OneDevice():
        assert head(features, w).shape == (2, 3, 256, 256)
