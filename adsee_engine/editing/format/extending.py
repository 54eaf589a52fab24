"""Fill a window that reaches beyond the picture. Nothing is stretched, and nothing is made up."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.features.layout.drawn import commonest
from adsee_engine.features.layout.record import Box

_SAME = 6  # levels
_SMALL = 64


class Filling(NamedTuple):
    """A window's edges need nothing or simply go on, or else the picture's own edge will show."""

    is_carried_on: bool
    colour: np.ndarray | None = None  # that the picture then stands on; with none, on a wash

    def applied(
        self, pixels: np.ndarray, window: Box, ground: np.ndarray | None = None
    ) -> np.ndarray:
        """The window's pixels. Frames that stand on one `ground` do not flicker."""
        part, gaps = _shown(pixels, window)
        if self.is_carried_on:
            return _continued(part, gaps)
        canvas = self.ground(pixels, window) if ground is None else ground.copy()
        canvas[_place(part, gaps).slices] = part
        return canvas

    def ground(self, pixels: np.ndarray, window: Box) -> np.ndarray:
        if self.colour is not None:
            return np.full((window.height, window.width, 3), self.colour, np.uint8)
        part, gaps = _shown(pixels, window)
        return _shadowed(_wash(part, window), _place(part, gaps))

    def description(self, *, is_a_crop: bool) -> str:
        if is_a_crop:
            return "It is cropped, and nothing that matters is lost."
        if self.is_carried_on:
            return "Its background is carried on to the new edges."
        if self.colour is not None:
            return "It stands on more of its own background colour."
        return "It stands on a wash of its own colours."


def can_carry_on(pixels: np.ndarray, window: Box) -> bool:
    part, gaps = _shown(pixels, window)
    return all(_is_smooth(edge) for edge, gap in zip(_edges(part), gaps, strict=True) if gap)


def common_colour(colours: Sequence[np.ndarray | None]) -> np.ndarray | None:
    """The colour that all of them are, if there is one."""
    found = np.array([colour for colour in colours if colour is not None], int)
    is_one = len(found) == len(colours) and np.ptp(found, axis=0).max() < _SAME
    return colours[0] if is_one else None


def _place(part: np.ndarray, gaps: np.ndarray) -> Box:
    return Box(*gaps[:2].tolist(), *part.shape[1::-1])


def _shown(pixels: np.ndarray, window: Box) -> tuple[np.ndarray, np.ndarray]:
    """What lies in the window, and the gaps at its left, top, right and bottom."""
    shown = window.within(Box(0, 0, *pixels.shape[1::-1]))
    return pixels[shown.slices], np.abs(np.subtract(shown.sides, window.sides))


def _edges(part: np.ndarray) -> list[np.ndarray]:
    across = part.transpose(1, 0, 2)
    return [across[:3], part[:3], across[-3:], part[-3:]]


def _is_smooth(edge: np.ndarray) -> bool:
    """One colour or a gradient, with nothing running into it."""
    line = edge.astype(np.float32).mean(axis=0, keepdims=True)
    reach = line.shape[1] / 16
    soft = cv2.GaussianBlur(line, (0, 0), reach, borderType=cv2.BORDER_REPLICATE)
    return bool(np.percentile(np.abs(edge - soft).max(axis=2), 99) < _SAME)


def _continued(part: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Each edge's colours go on outwards, and even out so that no streak forms."""
    picture = part
    for gap in gaps[[1, 2, 3, 0]].tolist():  # each side is the top in turn
        if gap:
            line = picture[:2].astype(np.float32).mean(axis=0, keepdims=True)
            near, far = (
                cv2.GaussianBlur(line, (0, 0), line.shape[1] / n, borderType=cv2.BORDER_REPLICATE)
                for n in (60, 5)
            )
            away = np.minimum(np.arange(gap, 0, -1) / (0.06 * line.shape[1]), 1)[:, None, None]
            picture = np.vstack([np.rint(near + (far - near) * away).astype(np.uint8), picture])
        picture = np.rot90(picture)
    return np.ascontiguousarray(picture)


def ground_of_edge_words(pixels: np.ndarray, lines: Sequence[Box]) -> np.ndarray | None:
    """The flat colour behind words that touch the edge. On any other they would look cut off."""
    whole = Box(0, 0, *pixels.shape[1::-1])
    inner = whole.grown(-0.01 * min(whole[2:]))
    for box in (box.within(whole) for box in lines if 0 < box.share_in(inner) < 1):
        seen = pixels[box.slices].reshape(-1, 3)
        colour = np.array(commonest(seen))
        rim = np.vstack([edge[1] for edge in _edges(pixels)])
        own, round_it = ((np.abs(each - colour).max(axis=1) < _SAME).mean() for each in (seen, rim))
        if own > 0.3 and round_it > 0.15:
            return colour
    return None


def own_ground(pixels: np.ndarray) -> np.ndarray | None:
    """The flat colour of a whole side, if all else at the rim would end on it as a photo does.

    A shadow that fades towards an edge, or a shape that runs off it, would look cut off.
    """
    lines = [edge[1].astype(int) for edge in _edges(pixels)]
    colour = np.array(commonest(np.vstack(lines)))
    apart = [np.abs(line - colour).max(axis=1) for line in lines]
    shares = np.array([(each < _SAME).mean() for each in apart])
    is_faint = any(((each >= _SAME) & (each < 20)).mean() > 0.3 for each in apart)
    is_island = any(
        max(each[2], each[-3]) < _SAME and 0.2 < share < 0.85
        for each, share in zip(apart, shares, strict=True)
    )
    is_whole = not (is_faint or is_island) or _is_between_bars(pixels, colour)
    return colour if shares.max() > 0.9 and is_whole else None


def _is_between_bars(pixels: np.ndarray, colour: np.ndarray) -> bool:
    """Whether a rectangle fills the picture but for two opposite margins of this colour."""
    is_ground = np.abs(pixels.astype(np.int16) - colour).max(axis=2) < _SAME
    for shares in is_ground.mean(axis=0), is_ground.mean(axis=1):
        inside = shares[np.argmax(shares < 0.98) : len(shares) - np.argmax(shares[::-1] < 0.98)]
        has_bars = min(shares[:3].min(), shares[-3:].min()) >= 0.98
        if has_bars and max(inside[:3].min(), inside[-3:].min()) < 0.15:
            return True
    return False


def _wash(part: np.ndarray, window: Box) -> np.ndarray:
    """Blurred until no shape or word is left, and darkened so that the ad stands clear of it."""
    small = cv2.resize(shrunk(part, _SMALL), (_SMALL, _SMALL), interpolation=cv2.INTER_AREA)
    soft = cv2.GaussianBlur(small.astype(np.float32), (0, 0), _SMALL / 5)
    is_pale = soft.mean() > 170
    soft = 255 - 0.55 * (255 - soft) if is_pale else 0.72 * soft
    return cv2.resize(soft, window[2:], interpolation=cv2.INTER_CUBIC)


def _shadowed(wash: np.ndarray, place: Box) -> np.ndarray:
    """With the ad's shadow, and a grain of one level against banding."""
    shadow: np.ndarray = np.zeros(wash.shape[:2], np.float32)
    shadow[place.slices] = 0.3
    side = 2 * round(0.025 * min(shadow.shape)) + 1
    for _ in range(2):
        shadow = cv2.blur(shadow, (side, side))
    grain = np.random.default_rng(0).random(shadow.shape, np.float32)[..., None]
    return (wash * (1 - shadow[..., None]) + grain).clip(0, 255).astype(np.uint8)
