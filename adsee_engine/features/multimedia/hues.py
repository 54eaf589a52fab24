"""Hue histograms and colour harmony, of the whole picture and of its largest segment."""

import functools
from dataclasses import dataclass
from types import EllipsisType
from typing import Self

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.features.multimedia.tones import Picture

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
_SIDE = 128
_LEAST_SHARE = 0.05
_ALIKE = 6  # the most that neighbours in one segment differ in any of red, green and blue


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


def find_segments(picture: Picture) -> list[np.ndarray]:
    """A mask for each segment that covers 5% of the picture, the largest first."""
    smooth = cv2.bilateralFilter(shrunk(picture.rgb, _SIDE), 5, 40, 3).astype(np.int16)
    height, width = smooth.shape[:2]
    # Pixels sit at the even places of a doubled grid, and the links between them at the odd ones.
    grid = np.zeros((2 * height - 1, 2 * width - 1), dtype=np.uint8)
    grid[::2, ::2] = 1
    grid[1::2, ::2] = np.abs(np.diff(smooth, axis=0)).max(axis=-1) <= _ALIKE
    grid[::2, 1::2] = np.abs(np.diff(smooth, axis=1)).max(axis=-1) <= _ALIKE
    small = cv2.connectedComponents(grid, connectivity=4)[1][::2, ::2]
    labels = cv2.resize(small, picture.grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    shares = np.bincount(labels.ravel()) / labels.size
    large = np.flatnonzero(shares >= _LEAST_SHARE)
    return [labels == label for label in large[np.argsort(-shares[large], kind="stable")]]


def segment_features(picture: Picture, whole: Hues) -> dict[str, float]:
    masks = find_segments(picture)
    shares = [mask.mean() for mask in masks] or [0.0]
    hues = [Hues.of(picture, mask) for mask in masks] or [Hues(np.zeros(360), np.zeros(360))]
    lightness = [picture.lightness[mask].mean() for mask in masks] or [0.0]
    counts = [segment.significant.sum() for segment in hues]
    largest, two = hues[0], len(masks) > 1
    best_two = largest.disharmony[:2]
    return {
        "segment_count": len(masks),
        "segment_size_contrast": np.ptp(shares),
        "largest_segment_share": shares[0],
        "largest_segment_hue_rank": _hue_rank(largest, whole),
        "second_segment_share": shares[1] if two else 0,
        "second_segment_hue_rank": _hue_rank(hues[1], whole) if two else 0,
        "largest_segment_image_hues": (largest.significant & whole.significant).sum(),
        "largest_segment_hue_count": counts[0],
        "segment_hue_count_max": max(counts),
        "segment_hue_count_contrast": np.ptp(counts),
        "largest_segment_hue_contrast": largest.contrast,
        "segment_hue_contrast_sd": float(np.std([segment.contrast for segment in hues])),
        "largest_segment_harmony_best": best_two[0],
        "largest_segment_harmony_best_two": best_two.mean(),
        "largest_segment_lightness": lightness[0],
        "segment_lightness_sd": float(np.std(lightness)),
        "segment_lightness_contrast": np.ptp(lightness),
    }


def _hue_rank(segment: Hues, whole: Hues) -> int:
    """1 when the segment's main hue is the picture's commonest; 0 when it is mostly grey."""
    if segment.shares.sum() < 0.5:
        return 0
    return 1 + int((whole.bins > whole.bins[segment.bins.argmax()]).sum())
