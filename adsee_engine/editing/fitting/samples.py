"""Generated faces with known codes, and what can be measured on each."""

from dataclasses import dataclass

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from adsee_engine.editing.encoder import CODE_SIZE, aligned_shape, looks
from adsee_engine.editing.generator import FaceGenerator, to_pixels
from adsee_engine.editing.preview import generated_face
from adsee_engine.faces.glasses import bridge_edge
from adsee_engine.faces.identity import identity_vector
from adsee_engine.faces.measures import mouth_gap, shape_measures
from adsee_engine.faces.skin import skin_tone
from adsee_engine.weights.device import device

_COUNT = 5000
_IDENTIFIED = 1000  # the recogniser is slow, so only the first faces get an identity vector
_TRUNCATION = 0.8  # leaves out the generator's broken extremes


@dataclass(frozen=True)
class Samples:
    w_mean: np.ndarray
    w_basis: np.ndarray
    codes: np.ndarray
    looks: np.ndarray
    shapes: np.ndarray
    measures: np.ndarray  # the named measures, then the gap between the lips
    traits: np.ndarray  # skin colour and glasses, which no direction may move
    identities: np.ndarray


def draw_samples(generator: FaceGenerator) -> Samples:
    torch.manual_seed(1)
    w = generator.network.map(torch.randn(50_000, 512).to(device())).cpu().numpy()
    w_mean = w.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(w.T))
    spread, axes = np.sqrt(variances[::-1][:CODE_SIZE]), axes[:, ::-1][:, :CODE_SIZE]
    codes = (w[:_COUNT] - w_mean) @ axes / spread
    truncated = torch.tensor(w_mean + _TRUNCATION * (w[:_COUNT] - w_mean))

    seen, shapes, measures, traits = [], [], [], []
    identities: list[np.ndarray] = []
    for batch in track(truncated.split(4), "Measuring", console=Console(stderr=True)):
        pictures = to_pixels(generator.preview(generator.every_row(batch)))
        faces = [(pixels, generated_face(pixels)) for pixels in pictures]
        seen.append(looks(faces))
        for pixels, face in faces:
            shapes.append(aligned_shape(face))
            measures.append([*shape_measures(face.points), mouth_gap(face.points)])
            traits.append([*skin_tone(pixels, face), bridge_edge(pixels, face)])
            if len(identities) < _IDENTIFIED:
                identities.append(identity_vector(pixels, face))
    basis = (axes * spread * _TRUNCATION).T
    arrays = (np.array(rows) for rows in (shapes, measures, traits, identities))
    return Samples(w_mean, basis, codes, np.concatenate(seen), *arrays)
