"""What is on stage at a given moment, with every clip left to play and no script run."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from adsee_engine.creatives.flash.bits import (
    IDENTITY,
    NO_TINT,
    Bits,
    DamagedError,
    Matrix,
    Tint,
    within,
)
from adsee_engine.creatives.flash.movie import BUTTONS, PLACE, REMOVE, ROOT, Movie, Tag

DEEPEST_CLIP = 24


class Placed(NamedTuple):
    """A character at one depth of its parent."""

    character: int
    since: int = 0  # the parent's frame on which it came
    matrix: Matrix = IDENTITY
    tint: Tint = NO_TINT
    masks_to: int = 0  # the last depth that it masks, if it is a mask


class Shown(NamedTuple):
    """A shape, text or picture, as it lies on the stage."""

    character: int
    matrix: Matrix
    tint: Tint
    masks: tuple[tuple["Shown", ...], ...]


class Timeline:
    def __init__(self, movie: Movie) -> None:
        self._movie = movie
        self._reached: dict[int, tuple[int, dict[int, Placed]]] = {}  # by clip: frame and depths
        self._button = cache(self._read_button)

    def at(self, tick: int) -> tuple[Shown, ...]:
        """From back to front, in pixels."""
        left, _, top, _ = self._movie.stage
        stage = within((0.05, 0, 0, 0.05, 0, 0), (1, 0, 0, 1, -left, -top))
        return tuple(self._shown(Shown(ROOT, stage, NO_TINT, ()), tick, 0))

    def _shown(self, whole: Shown, tick: int, level: int) -> Iterator[Shown]:
        self._movie.budget.spend(8 + level + sum(len(mask) + 1 for mask in whole.masks))
        tag = self._movie.characters.get(whole.character)
        if frames := self._movie.timelines.get(whole.character):
            frame = tick % len(frames)
            depths = self._depths(whole.character, frame)
        elif tag and tag.code in BUTTONS:
            depths = self._button(whole.character)
        else:
            yield whole
            return
        masks: list[tuple[int, tuple[Shown, ...]]] = []
        for depth, placed in sorted(depths.items()) if level < DEEPEST_CLIP else ():
            masks = [(last, mask) for last, mask in masks if depth <= last]
            matrix, age = within(whole.matrix, placed.matrix), tick - placed.since
            if placed.masks_to:
                self._movie.budget.spend(len(masks))
                parts = self._shown(Shown(placed.character, matrix, NO_TINT, ()), age, level + 1)
                masks.append((placed.masks_to, tuple(part._replace(masks=()) for part in parts)))
            else:
                over = (*whole.masks, *(mask for _, mask in masks))
                part = Shown(placed.character, matrix, _tinted(whole.tint, placed.tint), over)
                yield from self._shown(part, age, level + 1)

    def _depths(self, clip: int, frame: int) -> dict[int, Placed]:
        reached, depths = self._reached.get(clip, (-1, {}))
        if reached > frame:
            reached, depths = -1, {}
        self._movie.budget.spend((frame - reached + len(depths)) / 4)
        for number in range(reached + 1, frame + 1):
            for tag in self._movie.timelines[clip][number]:
                with suppress(DamagedError):
                    _change(depths, self._movie.read(tag), tag, number)
        self._reached[clip] = frame, depths
        return depths

    def _read_button(self, character: int) -> dict[int, Placed]:
        """As it looks before the pointer comes."""
        tag, depths = self._movie.characters[character], {}
        bits, newer = self._movie.read(tag), tag.code == BUTTONS[1]
        with suppress(DamagedError):
            bits.take(3 if newer else 0)
            while flags := bits.number(1):
                part, depth, matrix = bits.number(), bits.number(), bits.matrix()
                placed = Placed(part, 0, matrix, bits.tint() if newer else NO_TINT)
                if flags & 0x01:
                    depths[depth] = placed
                if flags & 0x10:  # filters follow, whose lengths are not known here
                    break
                bits.take(1 if flags & 0x20 else 0)
        return depths


def _change(depths: dict[int, Placed], bits: Bits, tag: Tag, frame: int) -> None:
    if tag.code in REMOVE:
        bits.take(2 if tag.code == REMOVE[0] else 0)
        depths.pop(bits.number(), None)
        return
    if tag.code == PLACE[0]:
        character, depth = bits.number(), bits.number()
        depths[depth] = Placed(character, frame, bits.matrix())
        return
    flags, depth = bits.number(2 if tag.code == PLACE[2] else 1), bits.number()
    if flags & 0x0800:
        bits.string()  # a class
    before = depths.get(depth) if flags & 0x01 else None
    character, since, matrix, tint, masks_to = before or Placed(0)
    if flags & 0x02:
        character, since = bits.number(), frame
    matrix = bits.matrix() if flags & 0x04 else matrix
    tint = bits.tint() if flags & 0x08 else tint
    if flags & 0x40:
        bits.take(2 if flags & 0x10 else 0)  # a morph's progress
        if flags & 0x20:
            bits.string()  # a name
        masks_to = bits.number()
    if before or flags & 0x02:
        depths[depth] = Placed(character, since, matrix, tint, masks_to)


def _tinted(outer: Tint, inner: Tint) -> Tint:
    if inner is NO_TINT:
        return outer
    factors = (outer[n] * inner[n] for n in range(4))
    return *factors, *(outer[n] * inner[n + 4] + outer[n + 4] for n in range(4))
