"""Hue histograms and colour harmony, of a whole picture or of one segment."""

import functools
from dataclasses import dataclass
from types import EllipsisType
from typing import Self

import numpy as np

from adsee_engine.features.multimedia.picture import Picture

_BINS = 20
_SIGNIFICANT = 0.01  # share of the pixels
_LEAST_COLOUR = 0.2  # saturation and value; below either, a pixel's hue is mostly noise
_DEGREES = np.arange(360)
# Cohen-Or et al. (2006): the centre and width of each sector, in degrees.
_TEMPLATES: dict[str, list[tuple[float, float]]] = {
    "i": [(0, 18)],
    "V": [(0, 93.6)],
    "L": [(0, 18), (90, 79.2)],
    "I": [(0, 18), (180, 18)],
    "T": [(0, 180)],
    "Y": [(0, 93.6), (180, 18)],
    "X": [(0, 93.6), (180, 93.6)],
}


def _arc(degrees: np.ndarray) -> np.ndarray:
    return np.abs((degrees + 180) % 360 - 180)


def _least_over_turns(costs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The least weighted cost as the wheel turns by whole degrees: a circular correlation."""
    sums = np.fft.irfft(np.fft.rfft(weights) * np.fft.rfft(costs).conj())
    return sums.min(axis=-1).round(9).clip(min=0)


@functools.cache
def _distances_to_templates() -> np.ndarray:
    return np.array(
        [
            np.min([_arc(_DEGREES - centre) - width / 2 for centre, width in sectors], axis=0)
            for sectors in _TEMPLATES.values()
        ]
    ).clip(min=0)


@dataclass(frozen=True, eq=False)
class Hues:
    """For each degree, its share of the pixels. Greys have no hue, so the sum may be below 1."""

    shares: np.ndarray
    saturated_shares: np.ndarray  # each pixel counted by its saturation

    @classmethod
    def of(cls, picture: Picture, region: np.ndarray | EllipsisType = ...) -> Self:
        hue, saturation = picture.hue[region], picture.saturation[region]
        coloured = np.minimum(saturation, picture.value[region]) >= _LEAST_COLOUR
        return cls(
            np.bincount(hue[coloured], minlength=360) / hue.size,
            np.bincount(hue[coloured], saturation[coloured], minlength=360) / hue.size,
        )

    @property
    def bins(self) -> np.ndarray:
        """The first bin is centred on red, so that reds are not split between two."""
        return np.roll(self.shares, 180 // _BINS).reshape(_BINS, -1).sum(axis=1)

    @property
    def significant(self) -> np.ndarray:
        return self.bins > _SIGNIFICANT

    @property
    def contrast(self) -> float:
        centres = np.flatnonzero(self.significant) * 360 / _BINS
        return _arc(centres[:, None] - centres).max(initial=0)

    @property
    def spread(self) -> float:
        """Measured from the hue that makes it least, which exists even for two opposite hues."""
        squares = _least_over_turns(_arc(_DEGREES) ** 2, self.shares)
        return np.sqrt(squares / max(self.shares.sum(), 1e-9))

    @property
    def disharmony(self) -> np.ndarray:
        """The deviation from each template at its best turn, the least first."""
        return np.sort(_least_over_turns(_distances_to_templates(), self.saturated_shares))


def hue_features(hues: Hues) -> dict[str, float]:
    best, second = hues.disharmony[:2]
    return {
        "harmony_best": best,
        "harmony_second": second,
        "hue_count": hues.significant.sum(),
        "hue_contrast": hues.contrast,
        "hue_spread": hues.spread,
    }
