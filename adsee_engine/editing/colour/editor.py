"""What the backdrop and button editors share: a few colours to choose from, known by sizes."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import cv2
import numpy as np

from adsee_engine.editing.colour.names import hex_of, in_words
from adsee_engine.editing.colour.painting import Painter
from adsee_engine.editing.colour.palette import GREY, accents, chroma, design_colours
from adsee_engine.editing.editor import Control, Idea
from adsee_engine.editing.picture import guard
from adsee_engine.editing.picture.base import PictureEditor
from adsee_engine.editing.picture.guard import NOTICED
from adsee_engine.editing.variant import RECOLOURED, Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.layout.flat import as_colour, grown
from adsee_engine.features.layout.ink import distance, lab
from adsee_engine.features.layout.record import Colour, Flat

MOST_CHOICES = 8
_SIZE_ONE = 80.0  # CIELAB units
_WARM = np.array([0.5, 0.866])  # orange, in a* and b*


class Choice(NamedTuple):
    colour: Colour
    sizes: np.ndarray
    paint: Callable[[], np.ndarray]
    note: str = ""


class ColourEditor(PictureEditor):
    """Sizes say how a colour differs from the old one. Any sizes give the nearest of `choices`."""

    missing: str  # why an ad without this part is refused

    @abstractmethod
    def find(self) -> Flat | None:
        """The part that it recolours."""

    @abstractmethod
    def candidates(self) -> Iterator[Colour]:
        """The best first."""

    @abstractmethod
    def choice(self, colour: Colour) -> Choice | str:
        """Or why a designer would not put it there."""

    @cached_property
    def flat(self) -> Flat:
        if (found := self.find()) is None:
            raise EditRefusedError(self.missing)
        touched = self.pixels ^ (found.bare[..., None] * np.uint8(128))
        if self.brand.broken_by(self.pixels, touched):
            raise EditRefusedError(f"Its {self.kind} is locked, or marked “never change”.")
        if self.alpha is not None and self.alpha[found.bare].mean() < 250:
            raise EditRefusedError(f"Its {self.kind} is transparent.")
        return found

    @cached_property
    def old(self) -> np.ndarray:
        """In CIELAB."""
        return lab(np.array(self.flat.colour))

    @cached_property
    def palette(self) -> Sequence[Colour]:
        """The brand's, or else the picture's own."""
        return self.brand.palette or design_colours(self.pixels)

    @cached_property
    def hues(self) -> list[Colour]:
        """What to make tints and shades of. An ad in black and white lends its photo's."""
        hued = [colour for colour in self.palette if chroma(colour) > GREY]
        return hued if hued or self.brand.palette else accents(self.pixels)

    @cached_property
    def choices(self) -> list[Choice]:
        """The colours that this ad can take, the best first."""
        found: list[Choice] = []
        for colour in self.candidates() if not self._obstacle else ():
            is_new = all(apart(colour, each.colour) > 6 for each in found)
            if is_new and isinstance(choice := self.choice(colour), Choice):
                found.append(choice)
            if len(found) == MOST_CHOICES:
                break
        return found

    @cached_property
    def controls(self) -> Sequence[Control]:  # type: ignore[override]
        none = f"No colour of the palette suits its {self.kind} and keeps its words legible."
        refusal = "" if self.choices else self._obstacle or none
        names = (f"{self.kind}_{name}" for name in RECOLOURED[self.kind])
        return [Control(name, low=-1, high=1, refusal=refusal) for name in names]

    def ideas(self) -> list[Idea]:
        harmless = (each for each in self.choices if not self._is_weaker(each.colour))
        return [Idea(each.sizes, self.call(each.colour)) for each in harmless]

    def _is_weaker(self, colour: Colour) -> bool:
        """A button that stands out less in colour, and no more in lightness, is likely to hurt."""
        if "prominence" not in RECOLOURED[self.kind]:
            return False
        new, around = lab(np.array(colour)), np.median(self.surround[:, 0])
        lost = self.measures(self.old)[-1] - self.measures(new)[-1]
        return bool(lost > NOTICED and abs(new[0] - around) < abs(self.old[0] - around) + NOTICED)

    def options(self) -> list[np.ndarray]:
        return [each.sizes for each in self.choices]

    @property
    def change_names(self) -> Sequence[str]:
        return (self.kind, *self.names)

    def call(self, colour: Colour) -> float:
        return 0.45

    def sizes_for(self, colour: Colour) -> np.ndarray:
        """Of a person's own colour, which joins the choices if it suits the ad."""
        offered = (each for each in self.choices if each.colour == colour)
        choice = self._obstacle or next(offered, None) or self.choice(colour)
        if isinstance(choice, str):
            raise EditRefusedError(choice)
        self.choices = [choice, *(each for each in self.choices if each.colour != colour)]
        for stale in ("controls", "allowed"):
            vars(self).pop(stale, None)
        return choice.sizes

    def render(self, sizes: np.ndarray) -> np.ndarray:
        if not (self.choices and np.any(sizes)):
            return self.pixels
        return self._nearest(sizes).paint()

    def variant(self, sizes: np.ndarray, pixels: np.ndarray) -> Variant:
        choice = self._nearest(sizes)
        made = super().variant(choice.sizes, pixels)
        return replace(made, changes={self.kind: hex_of(choice.colour), **made.changes})

    def notes(self, asked: np.ndarray, variant: Variant) -> list[str]:
        return [note] if (note := self._nearest(asked).note) else []

    def measures(self, colour: np.ndarray) -> list[float]:
        """Of a CIELAB colour, in the order of the controls."""
        own = [colour[0], colour[1:] @ _WARM, np.hypot(*colour[1:])]
        if len(own) == len(RECOLOURED[self.kind]):
            return own
        return [*own, float(np.median(distance(self.surround, colour)))]

    @cached_property
    def surround(self) -> np.ndarray:
        """The CIELAB colours just outside it, or beyond its outline if that is all that it has."""
        mask, unit = self.flat.mask, self.flat.unit
        inner, middle, outer = (grown(mask, by * unit) for by in (2, 5, 8))
        near, beyond = lab(self.pixels[middle & ~inner]), lab(self.pixels[outer & ~middle])
        return beyond if np.median(distance(beyond, self.old)) < NOTICED else near

    @cached_property
    def _obstacle(self) -> str:
        try:
            is_small = self.flat.mask.mean() < guard.LEAST_VISIBLE or not self.flat.bare.any()
        except EditRefusedError as error:
            return str(error)
        return f"Its {self.kind} is too small to notice in a feed." if is_small else ""

    def sizes_of(self, colour: Colour) -> np.ndarray:
        moved = np.subtract(self.measures(lab(np.array(colour))), self.measures(self.old))
        return np.asarray((moved / _SIZE_ONE).clip(-1, 1).astype(float).round(3))

    def _nearest(self, sizes: np.ndarray) -> Choice:
        return min(self.choices, key=lambda each: np.square(each.sizes - np.ravel(sizes)).sum())


class FlatEditor(ColourEditor):
    """Of a part in one colour, which can be taken out whole, so that any other may go in."""

    @abstractmethod
    def objection(self, colour: Colour, *, reverse: bool) -> str:
        """Besides the words' contrast. To `reverse` turns dark words white, or light ones black."""

    @cached_property
    def painter(self) -> Painter:
        return Painter(self.pixels, self.flat, self.layout, self.layout.logos)

    def choice(self, colour: Colour) -> Choice | str:
        reason = "Its words would be harder to read."
        for reverse in (False, True)[: 1 + self.painter.can_reverse]:
            if (plan := self.painter.plan(colour, reverse=reverse)) is None:
                continue
            if not (reason := self.objection(colour, reverse=reverse)):
                paint = partial(self.painter.paint, colour, plan, reverse=reverse)
                note = "Its words are reversed out, to stay legible." * reverse
                return Choice(colour, self.sizes_of(colour), paint, note)
        return f"The {self.kind} cannot be {in_words(colour)}. {reason}"


def apart(one: Colour, other: Colour) -> float:
    return float(distance(*lab(np.array([one, other]))))


def is_muddy(colour: Colour) -> bool:
    """Orange and yellow turn brown and olive as they darken."""
    lightness, green_red, blue_yellow = lab(np.array(colour))
    hue = np.degrees(np.arctan2(blue_yellow, green_red))
    return bool(44 < hue < 130 and chroma(colour) > GREY and lightness < min(hue * 0.8, 75))


def toned(colour: Colour, lightness: float, most_chroma: float = np.inf) -> Colour:
    """A tint or shade, with the hue that a designer's colour picker would show."""
    hue, _, saturation = cv2.cvtColor(np.array([[colour]], np.float32) / 255, cv2.COLOR_RGB2HLS)[
        0, 0
    ]
    levels, strengths = np.meshgrid(np.linspace(0, 1, 256), np.linspace(1, 0.2, 17) * saturation)
    grid = np.dstack([np.full_like(levels, hue), levels, strengths]).astype(np.float32)
    options = 255 * cv2.cvtColor(grid, cv2.COLOR_HLS2RGB)
    seen = lab(options)
    rows = np.arange(len(seen)), np.abs(seen[..., 0] - lightness).argmin(axis=1)
    fits = np.hypot(*seen[rows][:, 1:].T) <= most_chroma
    return as_colour(options[rows][fits.argmax() if fits.any() else -1])
