"""Another hue for a backdrop or a button that is not flat.

Each pixel stays as light as it was, so shading and patterns are kept, and words stay as legible.
"""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from adsee_engine.editing.colour.editor import Choice, ColourEditor, toned
from adsee_engine.editing.colour.names import in_words
from adsee_engine.editing.colour.palette import CLEAN_COLOURS, chroma
from adsee_engine.features.layout.flat import as_rgb, grown, luma_chroma
from adsee_engine.features.layout.ink import LINEAR, LUMINANCE, distance, lab, luminance
from adsee_engine.features.layout.keyed import Key, chroma_of, keyed_backdrop, keyed_button
from adsee_engine.features.layout.record import Colour, Flat

_LEAST_TURN, _BEST_TURN = 30, 55  # degrees. Much more, and a gradient's far end is left behind
_FARTHEST = 96  # levels of chroma
_LEVEL_EDGES = (LINEAR[1:] + LINEAR[:-1]) / 2


class HueEditor(ColourEditor):
    missing = "It has none with a hue of its own."
    garish = 75.0  # chroma

    @property
    @abstractmethod
    def key(self) -> Key | None: ...

    def find(self) -> Flat | None:
        return self.key.flat if self.key else None

    def candidates(self) -> Iterator[Colour]:
        """The brand's hues, or with no brand to keep to, those near its own."""
        hues = self.hues if self.brand.palette else CLEAN_COLOURS
        yield from sorted(hues, key=lambda each: abs(self._turn(each) - _BEST_TURN))

    def choice(self, colour: Colour) -> Choice | str:
        strength = chroma(self.flat.colour)
        shade = toned(colour, float(self.old[0]), np.clip(1.15 * strength, 25, self.garish))
        new = lab(np.array(shade))
        is_tan = 44 < np.angle(complex(*new[1:]), deg=True) < 130 and new[0] < 80
        if self._turn(shade) < _LEAST_TURN or distance(new, self.old) < 18:
            reason = "It is too like the colour that it has."
        elif is_tan or chroma(shade) < min(0.6 * strength, 30):
            reason = "At the same lightness, that hue would look dull."
        elif self._leap(shade) > _FARTHEST:
            reason = "Its own colour is so strong that a fringe of it would be left."
        elif self._loses(new).mean() > 0.02:
            reason = "It would merge with something that stands on it or beside it."
        else:
            note = f"The {self.kind} is shaded, so it takes the hue and stays as light as it was."
            return Choice(shade, self.sizes_of(shade), partial(self._turned, shade), note)
        return f"The {self.kind} cannot be {in_words(colour)}. {reason}"

    def call(self, colour: Colour) -> float:
        return 0.35

    def _turn(self, colour: Colour) -> float:
        new, old = chroma_of(luma_chroma(np.array([colour, self.flat.colour])))
        return abs(float(np.angle(new / old, deg=True)))

    def _leap(self, colour: Colour) -> float:
        new, old = chroma_of(luma_chroma(np.array([colour, self.flat.colour])))
        return float(min(abs(old), abs(new - old)))

    def _loses(self, new: np.ndarray) -> np.ndarray:
        before, after = (distance(self._neighbours, each) for each in (self.old, new))
        return after < np.minimum(0.7 * before, 35)

    @cached_property
    def _neighbours(self) -> np.ndarray:
        """The CIELAB colours of its words, and of what it meets."""
        flat = self.flat
        near = grown(flat.mask, 6 * flat.unit) & ~grown(flat.bare, 2 * flat.unit)
        return lab(self.pixels[near] if near.any() else self.pixels[0])

    def _turned(self, colour: Colour) -> np.ndarray:
        assert self.key
        old, new = luma_chroma(np.array([self.flat.colour, colour]))
        keyed = self.key.chroma != 0
        values, share = luma_chroma(self.pixels[keyed]), self.key.chroma[keyed] / chroma_of(old)
        moved = share * chroma_of(new - old)
        values += np.column_stack([abs(share) * (new - old)[0], moved.real, moved.imag])
        light = LINEAR[np.rint(as_rgb(values)).clip(0, 255).astype(np.uint8)]
        was, now = luminance(self.pixels[keyed])[:, None], light @ LUMINANCE[:, None]
        darker, lighter = light * was / (now + 1e-9), 1 - (1 - light) * (1 - was) / (1 - now + 1e-6)
        result = self.pixels.copy()
        result[keyed] = np.searchsorted(_LEVEL_EDGES, np.where(now > was, darker, lighter))
        return result


class BackdropHueEditor(HueEditor):
    kind = name = "backdrop"
    garish = 45.0

    @cached_property
    def key(self) -> Key | None:
        return keyed_backdrop(self.pixels, self.layout)


class ButtonHueEditor(HueEditor):
    kind = name = "button"

    @cached_property
    def key(self) -> Key | None:
        return keyed_button(self.pixels, self.layout)
