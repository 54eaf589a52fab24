"""Another colour for the call to action."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from adsee_engine.editing.colour.editor import FlatEditor, is_muddy, toned
from adsee_engine.editing.colour.painting import Painter
from adsee_engine.editing.colour.palette import GREY, chroma
from adsee_engine.features.layout.button import find_button, find_link
from adsee_engine.features.layout.ink import distance, lab
from adsee_engine.features.layout.record import Colour, Flat

_STANDS_OUT = 45  # CIELAB units from what is round it
_UNBRANDED = (255, 255, 255), (28, 30, 34), (10, 80, 190), (255, 200, 40)  # blue and amber last


class ButtonEditor(FlatEditor):
    kind = name = "button"
    missing = "It has no button of one colour."

    def find(self) -> Flat | None:
        return find_button(self.pixels, self.layout.lines)

    @cached_property
    def painter(self) -> Painter:
        return Painter(self.pixels, self.flat, self.layout, logos=(), is_label=True)

    def candidates(self) -> Iterator[Colour]:
        """The brand's most vivid colours, then their shades. White suits a coloured ad too."""
        hued = sorted((c for c in self.palette if chroma(c) > GREY), key=chroma, reverse=True)
        yield from hued
        greys = [colour for colour in self.palette if colour not in hued]
        is_on_colour = np.median(np.hypot(*self.surround[:, 1:].T)) > 2 * GREY
        yield from greys if is_on_colour else ()
        for lightness, least_chroma in (44, 25), (28, 25), (82, 60):
            tones = (toned(colour, lightness) for colour in self.hues)
            yield from (
                tone for tone in tones if chroma(tone) > least_chroma and not is_muddy(tone)
            )
        yield from greys
        yield from () if self.brand.palette else _UNBRANDED

    def objection(self, colour: Colour, *, reverse: bool) -> str:
        new = lab(np.array(colour))
        if distance(new, self.old) < 25:
            return "It is too like the colour that it has."
        if (
            abs(new[0] - self.old[0]) < 12
            and distance(new, self.old) < 45
            and chroma(colour) < chroma(self.flat.colour)
        ):
            return "It is only a duller shade of the colour that it has."
        around = self.surround
        stands_out = (distance(around, new) > _STANDS_OUT) & (np.abs(around[:, 0] - new[0]) > 15)
        if stands_out.mean() < 0.8:
            return "It would not stand out from what is round it."
        if new[0] < 68 if self.painter.has_dark_ink != reverse else new[0] > 62:
            return "Its words would not stand out."
        if not reverse and min(chroma(colour), self._label_chroma) > 2 * GREY > chroma(
            self.flat.colour
        ):
            return "Its coloured words were chosen for a plain button, and would clash."
        return ""

    @cached_property
    def _label_chroma(self) -> float:
        ink = self.painter.marks()
        return float(np.median(np.hypot(*lab(ink)[:, 1:].T))) if ink.size else 0.0

    def call(self, colour: Colour) -> float:
        """A grey button, or one that hardly stands out, asks for a vivid one."""
        is_dull = chroma(self.flat.colour) < GREY or self.measures(self.old)[3] < _STANDS_OUT
        return 0.3 if chroma(colour) < GREY else 0.7 if is_dull else 0.5


class LinkEditor(ButtonEditor):
    """Makes a button of a call to action that is only words."""

    def find(self) -> Flat | None:
        return None if self.layout.button else find_link(self.pixels, self.layout.lines)
