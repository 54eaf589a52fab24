"""Divide a picture into connected areas of like colour, and measure the large ones."""

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.features.multimedia.hues import Hues
from adsee_engine.features.multimedia.picture import Picture

_SIDE = 128
_LEAST_SHARE = 0.05
_ALIKE = 6  # the most that neighbours in one segment differ in any of red, green and blue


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
