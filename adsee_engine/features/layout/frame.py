"""A photo's frame: where it meets the rest of the ad."""

from typing import NamedTuple

import numpy as np

from adsee_engine.features.layout.drawn import largest_channel
from adsee_engine.features.layout.record import Box

_WIDEST_MARGIN = 24  # pixels


class Border(NamedTuple):
    """One side of a photo, along its length. All are empty at the picture's own edge."""

    jump: np.ndarray  # levels between just inside and just outside
    outside: np.ndarray  # levels between neighbours along the outside
    crossed: np.ndarray  # where something that is not the outside's colour runs over it

    @property
    def is_frame(self) -> bool:
        """The photo ends here: at an edge, or on something plain that it stands out from."""
        if not self.jump.size:
            return True
        if self.crossed.mean() > 0.04:
            return False
        edge, plain = (self.jump > 8).mean(), (self.outside < 14).mean()
        return bool((edge > 0.75 and plain > 0.85) or edge > 0.97 or (edge > 0.4 and plain > 0.95))

    @property
    def is_sharp(self) -> bool:
        """Nothing runs over it for most of its length, as a floor under a shade would."""
        return not self.jump.size or bool((self.jump > 10).mean() > 0.75)

    def is_parted_in(self, after: "Border") -> bool:
        """Whether an edit has made an edge where the photo used to run on."""
        if self.is_sharp:
            return False
        return bool(((self.jump < 8) & (after.jump > self.jump + 6)).mean() > 0.08)


def borders(pixels: np.ndarray, frame: Box) -> list[Border]:
    """Left, top, right and bottom."""
    rows, columns = frame.slices
    level, upright = pixels[:, columns], pixels[rows].transpose(1, 0, 2)
    found = []
    for lines, at, inwards in [
        (upright, frame.left, 1),
        (level, frame.top, 1),
        (upright, frame.right - 1, -1),
        (level, frame.bottom - 1, -1),
    ]:
        if not 2 < at < len(lines) - 3:
            found.append(Border(*np.empty((3, 0))))
            continue
        inner, outer = lines[at + inwards].astype(int), lines[at - 2 * inwards].astype(int)
        along = np.abs(outer - np.roll(outer, 2, axis=0)).max(axis=1)
        jump = np.abs(inner - outer).max(axis=1)
        unusual = np.abs(outer - np.median(outer, axis=0)).max(axis=1) > 30
        found.append(Border(jump, along, unusual & (jump < 12)))
    return found


def is_divided(photo: np.ndarray) -> bool:
    """Whether a straight edge runs right across it, as between two photos or beside a panel."""
    for lines in (photo, photo.transpose(1, 0, 2)):
        lines = lines[len(lines) // 12 : -len(lines) // 12].astype(np.int16)
        jumps = largest_channel(np.abs(lines[2:] - lines[:-2]))
        shares = (jumps > 14).mean(axis=1)
        beside = np.minimum(np.roll(shares, 4), np.roll(shares, -4))
        if ((shares > 0.9) & (shares > beside + 0.35)).any():
            return True
    return False


def trimmed(pixels: np.ndarray, frame: Box) -> Box:
    """Without the margins and rules that lie between a frame and the photo's own edge."""
    for _ in range(2):  # a margin on one side spoils the plainness of the next
        part = pixels[frame.slices]
        across = part.transpose(1, 0, 2)
        left, top, right, bottom = map(_margin, (across, part, across[::-1], part[::-1]))
        frame = Box.between(*np.add(frame.sides, [left, top, -right, -bottom]))
    return frame


def _margin(lines: np.ndarray) -> int:
    """How many of the first lines are each of one colour, and end at an edge."""
    lines = lines[: min(len(lines) // 5, _WIDEST_MARGIN) + 2].astype(int)
    plain = (np.abs(lines - np.median(lines, axis=1, keepdims=True)).max(axis=2) < 16).mean(axis=1)
    jumps = np.abs(np.diff(lines, axis=0)).max(axis=2)
    is_edge = ((jumps > 12).mean(axis=1) > 0.6) & np.cumprod(plain[:-1] > 0.7).astype(bool)
    ends = np.flatnonzero(is_edge)
    return int(ends[-1]) + 1 if len(ends) else 0


def snapped(pixels: np.ndarray, frame: Box, reach: int) -> Box:
    """With each side on the strongest edge within so many pixels of it."""
    rows, columns = frame.slices
    level, upright = pixels[:, columns], pixels[rows].transpose(1, 0, 2)
    sides = []
    for lines, at in zip((upright, level, upright, level), frame.sides, strict=True):
        if reach < at < len(lines) - reach:
            near = lines[at - reach - 1 : at + reach + 1].astype(int)
            sides.append(at - reach + int(np.abs(np.diff(near, axis=0)).sum(axis=(1, 2)).argmax()))
        else:
            sides.append(at)
    return Box.between(*sides)
