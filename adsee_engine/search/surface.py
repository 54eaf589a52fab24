"""A response surface: an ad's features as a smooth function of the edit's coefficients."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from adsee_engine.editing.editor import FaceEditor
from adsee_engine.faces.mesh import Face, fit_mesh, mesh_square, settle
from adsee_engine.faces.square import Square
from adsee_engine.features.face_parts import Parts, face_features, face_measures
from adsee_engine.features.record import AdFeatures
from adsee_engine.search.original import Original
from adsee_engine.search.space import Space

_CORRECTED = ("face_latents", "measures", "image")  # the last is slow, so only finalists measure it
_PROBE_FACE_WIDTH = 200  # pixels; the face networks see no more than this
_PROBE = 0.7  # share of the limit


@dataclass(frozen=True)
class Surface:
    """Each part is the original's plus [genes, genes²] @ slopes."""

    original: AdFeatures
    slopes: Parts

    def features(self, genes: np.ndarray) -> AdFeatures:
        terms = np.hstack([genes, genes**2]).astype(np.float32)
        return self.original.varied(
            **{n: getattr(self.original, n) + terms @ slopes for n, slopes in self.slopes.items()}
        )

    def corrected(self, genes: np.ndarray, exact: list[AdFeatures]) -> Self:
        """The surface tilted, as little as it takes, towards the exactly measured edits."""
        guessed = self.features(genes)
        gram = genes @ genes.T
        spread = genes.T @ np.linalg.inv(gram + 0.05 * np.diag(gram.diagonal()))
        slopes = {}
        for name, old in self.slopes.items():
            errors = np.vstack([getattr(edit, name) for edit in exact]) - getattr(guessed, name)
            tilt = (spread @ errors).astype(np.float32)
            slopes[name] = old + np.vstack([tilt, np.zeros_like(tilt)])
        return replace(self, slopes=slopes)


def probe_surface(
    editor: FaceEditor, space: Space, original: Original, *, latents: bool = True
) -> Surface:
    """Try each gene to both sides on a small copy, and fit a parabola through the three points."""
    small = editor.reduced(_PROBE_FACE_WIDTH)
    squares = [mesh_square(face.points) for face in small.faces]
    still = [_mesh_near(small.pixels, square) for square in squares]
    reach = _PROBE * space.strength

    def meshes(pictures: list[np.ndarray], coefficients: np.ndarray) -> list[list[Face]]:
        return [
            [
                _mesh_near(pixels, square) if moved else face
                for face, square, moved in zip(still, squares, values.any(axis=1), strict=True)
            ]
            for pixels, values in zip(pictures, coefficients, strict=True)
        ]

    read = partial(face_features, settings=original.settings) if latents else face_measures
    steps = [np.stack([-step, step]) for step in reach * np.eye(space.genes)]
    with ThreadPoolExecutor(1) as beside:  # fitting meshes takes as long as all the rest
        probes = []
        for coefficients in map(space.coefficients, [np.zeros((1, space.genes)), *steps]):
            pictures = [small.render(values) for values in coefficients]
            probes.append((pictures, beside.submit(meshes, pictures, coefficients)))
        centre, *sides = (read(pictures, fitted.result()) for pictures, fitted in probes)
    known = original.features
    slopes = {n: np.zeros((2 * space.genes, getattr(known, n).shape[1])) for n in _CORRECTED}
    for name in centre.keys() & slopes.keys():
        minus, plus = np.stack([side[name] for side in sides], axis=1)
        bend = (plus + minus - 2 * centre[name]) / (2 * reach**2)
        slopes[name] = np.vstack([(plus - minus) / (2 * reach), bend])
    return Surface(known, {name: values.astype(np.float32) for name, values in slopes.items()})


def _mesh_near(pixels: np.ndarray, near: Square) -> Face:
    """A rough fit would be quicker, but the search would chase its jitter."""
    return fit_mesh(pixels, settle(pixels, near, passes=1)[0])
