"""Which edits a search may propose."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adsee_engine.editing.editor import FaceEditor
from adsee_engine.faces.measures import standard_measures
from adsee_engine.search.genetic import Schedule

_TOTAL = 1.3  # a face's coefficients together may be this many times the limit on each
_NATURAL = 2.5  # standard deviations; a broad grin is not made broader than this


@dataclass(frozen=True)
class Space:
    free: np.ndarray  # (faces, directions), true for each gene
    strength: float  # the limit on each coefficient, in standard deviations
    measures: np.ndarray | float = 0.0  # (faces, directions): where each face starts

    @classmethod
    def of(cls, editor: FaceEditor, strength: float, wanted: np.ndarray | bool = True) -> Self:
        measures = np.array([standard_measures(editor.pixels, face) for face in editor.faces])
        return cls(editor.allowed & wanted, strength, measures)

    @property
    def genes(self) -> int:
        return int(self.free.sum())

    def coefficients(self, genes: np.ndarray) -> np.ndarray:
        """(..., genes) as (..., faces, directions), shortened where a face changes too much."""
        values = np.zeros((*genes.shape[:-1], *self.free.shape))
        values[..., self.free] = genes
        values = self.natural(values)
        excess = np.linalg.norm(values, axis=-1, keepdims=True) / (_TOTAL * self.strength)
        return values / np.maximum(excess, 1)

    def natural(self, coefficients: np.ndarray) -> np.ndarray:
        """Cut short wherever they would take a face out of the range that faces have."""
        lowest, highest = -_NATURAL - self.measures, _NATURAL - self.measures
        return coefficients.clip(np.minimum(lowest, 0), np.maximum(highest, 0))

    def schedule(self, *, population: int, generations: int) -> Schedule:
        return Schedule(
            population,
            generations,
            limit=self.strength,
            step=self.strength / 10,
            start=self.strength,
            mutation=0.6 * self.strength,
            mutated_share=0.8,
            elite=2,
        )
