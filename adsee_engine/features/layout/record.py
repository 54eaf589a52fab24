"""An ad's layout, as it is used and as it is stored."""

import io
import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import cv2
import numpy as np

Colour = tuple[int, int, int]  # sRGB
FLAT_SIDE = 800  # flat areas are found on a copy with at most the pixels of this square


class Box(NamedTuple):
    """In whole pixels. `right` and `bottom` are the first column and row outside it."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        left, top, right, bottom = (round(float(side)) for side in (left, top, right, bottom))
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @classmethod
    def around(cls, *boxes: "Box") -> "Box":
        sides = np.array([box.sides for box in boxes])
        return cls.between(*sides[:, :2].min(axis=0), *sides[:, 2:].max(axis=0))

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def sides(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.right, self.bottom

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """`pixels[box.slices]` is the part of it that lies in the picture."""
        left, top, right, bottom = (max(side, 0) for side in self.sides)
        return slice(top, bottom), slice(left, right)

    def grown(self, margin: float) -> "Box":
        return Box.between(*np.add(self.sides, [-margin, -margin, margin, margin]))

    def within(self, other: "Box") -> "Box":
        """What the two share, which has no area if they do not meet."""
        low, high = np.maximum(self.sides, other.sides), np.minimum(self.sides, other.sides)
        return Box.between(*low[:2], *high[2:])

    def share_in(self, other: "Box") -> float:
        return self.within(other).area / max(self.area, 1)

    def moved(self, across: int, down: int) -> "Box":
        return self._replace(left=self.left + across, top=self.top + down)

    def scaled(self, across: float, down: float) -> "Box":
        return Box.between(*np.multiply(self.sides, [across, down, across, down]))


class Words(NamedTuple):
    """One line. `ink.lettering_in` gives its ink and its contrast."""

    text: str
    box: Box


class Button(NamedTuple):
    box: Box
    colour: Colour


@dataclass(frozen=True, eq=False)
class Subject:
    box: Box  # generous: it also holds whatever else draws the eye
    matte: np.ndarray  # bytes over the whole picture, maybe smaller than it: see Layout.spread
    clean: bool = False  # whether the matte's edge can be trusted, and not only its place


@dataclass(frozen=True, eq=False)
class Flat:
    """An area of one design colour."""

    mask: np.ndarray  # the area, with the lettering and line art on it
    bare: np.ndarray  # where nothing covers it, though a shadow may fall there
    colour: Colour
    is_delicate: bool = False  # what stands on it would show a great change of colour

    @property
    def unit(self) -> int:
        """Pixels to one of those in which it was found."""
        return max(round(np.sqrt(self.mask.size) / FLAT_SIDE), 1)

    @property
    def box(self) -> Box:
        return Box(*cv2.boundingRect(self.mask.view(np.uint8)))

    def scaled(self, width: int, height: int) -> "Flat":
        masks = (each.view(np.uint8) * 255 for each in (self.mask, self.bare))
        mask, bare = (cv2.resize(each, (width, height)) > 127 for each in masks)
        return replace(self, mask=mask, bare=bare)


@dataclass(frozen=True, eq=False)
class Layout:
    width: int
    height: int
    lines: tuple[Words, ...] = ()
    logos: tuple[Box, ...] = ()  # and other drawn marks, such as icons and print too small to read
    button: Button | None = None
    faces: tuple[Box, ...] = ()
    subject: Subject | None = None
    photo: Box | None = None  # the largest; words and logos may lie over it
    background: Flat | None = None  # at the size at which it was found

    @property
    def whole(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def marks(self) -> tuple[Box, ...]:
        """Everything that a designer put on the picture: words, logos and the button."""
        button = (self.button.box,) if self.button else ()
        return (*(line.box for line in self.lines), *self.logos, *button)

    @property
    def overlaid(self) -> tuple[Box, ...]:
        """The marks over the photo, except those on its subject, such as a pack's label."""
        over = [box for box in self.marks if self.photo and box.share_in(self.photo) > 0.3]
        if not (over and self.subject):
            return tuple(over)
        matte = self.spread(self.subject.matte)
        return tuple(box for box in over if matte[box.slices].mean() < 0.7)

    def spread(self, mask: np.ndarray) -> np.ndarray:
        """One of its masks at the picture's size, from 0 to 1."""
        return cv2.resize(mask.astype(np.float32) / 255, (self.width, self.height))

    def scaled(self, width: int, height: int) -> "Layout":
        """Of the same picture at another size."""
        by = width / self.width, height / self.height
        return Layout(
            width,
            height,
            tuple(Words(text, box.scaled(*by)) for text, box in self.lines),
            tuple(box.scaled(*by) for box in self.logos),
            self.button and Button(self.button.box.scaled(*by), self.button.colour),
            tuple(box.scaled(*by) for box in self.faces),
            self.subject and replace(self.subject, box=self.subject.box.scaled(*by)),
            self.photo and self.photo.scaled(*by),
            self.background,
        )

    def to_bytes(self) -> bytes:
        facts = dict(vars(self))
        arrays: dict[str, Any] = {}
        if self.subject:
            facts["subject"] = self.subject.box, self.subject.clean
            arrays["subject"] = self.subject.matte
        if plain := self.background:
            facts["background"] = plain.colour, plain.is_delicate
            arrays |= {"background": plain.mask, "bare": plain.bare}
        arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Layout":
        stored = np.load(io.BytesIO(data))
        facts = json.loads(stored["facts"].tobytes())
        button, subject, plain = facts["button"], facts["subject"], facts["background"]
        return cls(
            facts["width"],
            facts["height"],
            tuple(Words(text, Box(*box)) for text, box in facts["lines"]),
            tuple(Box(*box) for box in facts["logos"]),
            button and Button(Box(*button[0]), tuple(button[1])),
            tuple(Box(*box) for box in facts["faces"]),
            subject and Subject(Box(*subject[0]), stored["subject"], subject[1]),
            facts["photo"] and Box(*facts["photo"]),
            plain and Flat(stored["background"], stored["bare"], tuple(plain[0]), plain[1]),
        )
