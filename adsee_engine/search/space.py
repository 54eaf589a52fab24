"""Which edits a search may propose."""

from dataclasses import dataclass

import numpy as np

from adsee_engine.search.genetic import Settings

_TOTAL = 1.3  # a face's coefficients together may be this many times the limit on each


@dataclass(frozen=True)
class Space:
    free: np.ndarray  # (faces, directions), true for each gene
    strength: float  # the limit on each coefficient, in standard deviations

    @property
    def genes(self) -> int:
        return int(self.free.sum())

    def coefficients(self, genes: np.ndarray) -> np.ndarray:
        """(..., genes) as (..., faces, directions), shortened where a face changes too much."""
        values = np.zeros((*genes.shape[:-1], *self.free.shape))
        values[..., self.free] = genes
        excess = np.linalg.norm(values, axis=-1, keepdims=True) / (_TOTAL * self.strength)
        return values / np.maximum(excess, 1)

    def settings(self, *, population: int, generations: int) -> Settings:
        return Settings(
            population,
            generations,
            limit=self.strength,
            step=self.strength / 10,
            start=self.strength,
            mutation=0.6 * self.strength,
            mutated_share=0.8,
            elite=2,
        )
