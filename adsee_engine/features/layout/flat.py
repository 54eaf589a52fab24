"""The ways of looking at pixels by which an area of one design colour is found."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.features.layout.record import FLAT_SIDE, Colour, Flat, Words

Window = tuple[slice, slice]


class Sheet:
    """A picture at the size where a few pixels are a hairline, with a window for each line."""

    def __init__(self, pixels: np.ndarray, lines: Sequence[Words]) -> None:
        self.size = pixels.shape[1::-1]
        self.pixels = shrunk(pixels, FLAT_SIDE)
        self.values = luma_chroma(self.pixels)
        self.shape = self.pixels.shape[:2]
        scale = self.shape[1] / pixels.shape[1]
        windows = ((text, box.scaled(scale, scale).slices) for text, box in lines)
        self.lines = [(text, at) for text, at in windows if self.pixels[at].size]

    def covered(self, windows: Iterable[Window]) -> np.ndarray:
        mask = np.zeros(self.shape, bool)
        for window in windows:
            mask[window] = True
        return mask


def flat_of(
    values: np.ndarray, mask: np.ndarray, bare: np.ndarray, *, is_delicate: bool = False
) -> Flat:
    return Flat(mask, bare, as_colour(as_rgb(np.median(values[bare], axis=0))), is_delicate)


def widened(window: Window, by: int) -> Window:
    rows, columns = (slice(max(each.start - by, 0), each.stop + by) for each in window)
    return rows, columns


def run_on(start: int, end: int, over: set[int]) -> tuple[int, int]:
    """A span of rows or columns, continued to both sides for as long as they are among these."""
    while start - 1 in over:
        start -= 1
    while end in over:
        end += 1
    return start, end


_TO_LUMA_CHROMA = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
)


def luma_chroma(rgb: np.ndarray) -> np.ndarray:
    """JPEG's own space, where it blurred the chroma and kept the luma. Grey has no chroma."""
    return _transformed(rgb, _TO_LUMA_CHROMA)


def as_rgb(values: np.ndarray) -> np.ndarray:
    return _transformed(values, np.linalg.inv(_TO_LUMA_CHROMA))


def as_colour(levels: np.ndarray) -> Colour:
    red, green, blue = np.rint(levels).clip(0, 255).astype(int).tolist()
    return red, green, blue


def _transformed(values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    values = np.asarray(values, np.float32)
    rows = values.reshape(1, -1, 3)
    return cv2.transform(rows, matrix).reshape(values.shape) if values.size else values


def length(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis, which is short. That way round is four times as fast."""
    return np.sqrt(sum(np.square(vectors[..., axis]) for axis in range(vectors.shape[-1])))


def commonest(colours: np.ndarray) -> np.ndarray:
    some = colours[:: max(len(colours) // 300, 1)]
    alike = length(some[:, None] - some) < 12
    return np.median(some[alike[alike.sum(axis=1).argmax()]], axis=0)


def steepness(values: np.ndarray) -> np.ndarray:
    """How far the colours round each pixel are apart."""
    return length(cv2.morphologyEx(values, cv2.MORPH_GRADIENT, np.ones((3, 3))))


def grown(mask: np.ndarray, by: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * by + 1,) * 2)) > 0


def inset(mask: np.ndarray, by: int) -> np.ndarray:
    """The picture's edge is no edge of the mask."""
    return ~grown(~mask, by)


def thick(mask: np.ndarray, by: int) -> np.ndarray:
    """Without its parts that are at most twice this wide."""
    return grown(inset(mask, by), by)


def joined(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The pieces of the mask that hold a seed."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return (np.bincount(labels[seeds & mask], minlength=count) > 0).take(
        np.asarray(labels, np.int32)
    )


def pieces(mask: np.ndarray, *, least: int = 1) -> Iterator[tuple[Window, np.ndarray]]:
    """Each connected piece of at least so many pixels, within its own window. Largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    for label in 1 + np.argsort(-stats[1:, 4], kind="stable"):
        left, top, width, height, area = stats[label].tolist()
        if area < least:
            return
        window = np.s_[top : top + height, left : left + width]
        yield window, labels[window] == label


def filled(mask: np.ndarray) -> np.ndarray:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), outlines, -1, 1, cv2.FILLED) > 0


def hull(mask: np.ndarray) -> np.ndarray:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.convexHull(np.concatenate(outlines))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, 1) > 0


def spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(height, width, channels) values, kept where they are known and carried smoothly beyond."""
    return _spread(values * known[..., None], known.astype(np.float32))


def _spread(weighted: np.ndarray, weight: np.ndarray) -> np.ndarray:
    if weight.size == 1 or weight.min() > 0:
        return weighted / np.maximum(weight, 1e-12)[..., None]
    height, width = weight.shape
    coarse = _spread(np.atleast_3d(cv2.pyrDown(weighted)), cv2.pyrDown(weight))
    around = np.atleast_3d(cv2.pyrUp(coarse, dstsize=(width, height)))
    trust = np.minimum(4 * weight, 1)[..., None]
    return weighted * (trust / np.maximum(weight, 1e-12)[..., None]) + around * (1 - trust)
