"""Face to latent in one step: ridge regression from ResNet-18 features and the face's shape.

A face's code is its w in whitened principal components, so each has unit spread among faces.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from adsee_engine.faces.align import ffhq_square
from adsee_engine.faces.mesh import Face, Pictured
from adsee_engine.features.embeddings import face_inputs
from adsee_engine.weights.batches import batched
from adsee_engine.weights.networks import resnet

CODE_SIZE = 200


@dataclass(frozen=True)
class Encoder:
    w_mean: np.ndarray  # (512,)
    w_basis: np.ndarray  # (200, 512), from a code to w
    looks_mean: np.ndarray
    looks_weights: np.ndarray
    shape_mean: np.ndarray
    shape_weights: np.ndarray
    shape_correction: np.ndarray  # from a shape error to the smallest code change that mends it

    def w(self, codes: np.ndarray) -> np.ndarray:
        return self.w_mean + codes @ self.w_basis

    def codes(self, faces: Sequence[Pictured]) -> np.ndarray:
        """(faces, 200), for each (picture, face)."""
        shapes = np.stack([aligned_shape(face) for _, face in faces])
        codes = (looks(faces) - self.looks_mean) @ self.looks_weights
        return (codes + (shapes - self.shape_mean) @ self.shape_weights).astype(np.float32)


def aligned_shape(face: Face) -> np.ndarray:
    """The mesh's (x, y) in the aligned crop, as shares of its side: (936,)."""
    return ffhq_square(face).to_crop(face.points[:, :2], 1).ravel()


@torch.inference_mode()
def looks(faces: Sequence[Pictured]) -> np.ndarray:
    """What each (picture, face) looks like: coarse colours, and features from three depths."""
    network = resnet()

    def look(batch: Sequence[Pictured]) -> torch.Tensor:
        inputs = face_inputs(batch)
        stages = network(inputs, output_hidden_states=True).hidden_states
        maps = [(inputs, 8), (stages[2], 1), (stages[3], 2), (stages[4], 1)]
        pooled = [functional.adaptive_avg_pool2d(values, side).flatten(1) for values, side in maps]
        return torch.cat(pooled, dim=1)

    return batched(look, faces, on_cpu=16).cpu().numpy()
