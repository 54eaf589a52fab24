"""Another colour for a plain background."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from adsee_engine.editing.colour.editor import FlatEditor, apart, is_muddy, toned
from adsee_engine.editing.colour.palette import GREY, chroma
from adsee_engine.editing.colour.seams import leaves_a_seam
from adsee_engine.features.layout.drawn import covered
from adsee_engine.features.layout.flat import as_colour, grown, inset, pieces
from adsee_engine.features.layout.frame import borders
from adsee_engine.features.layout.ink import distance, lab
from adsee_engine.features.layout.record import Box, Colour, Flat

_LIGHT = 72  # dark words look well from this lightness, and white ones up to _DARK
_DARK = 56
# Charcoal, warm paper, midnight and cool paper.
_NEUTRALS = (40, 43, 48), (247, 237, 214), (8, 18, 48), (218, 233, 252)


class BackdropEditor(FlatEditor):
    kind = name = "backdrop"
    missing = "It has no plain background that can be told apart cleanly."

    def find(self) -> Flat | None:
        if not self.layout.background:
            return None
        found = self.layout.background.scaled(self.layout.width, self.layout.height)
        if (photo := self.layout.photo) and self._strays_into(photo, found):
            outside = ~covered(self.layout, [photo])
            found = replace(found, mask=found.mask & outside, bare=found.bare & outside)
        faces = (face.grown(-0.2 * min(face.width, face.height)) for face in self.layout.faces)
        is_on_a_face = any(found.mask[face.slices].any() for face in faces)
        return None if is_on_a_face or leaves_a_seam(self.pixels, found, self.layout) else found

    def candidates(self) -> Iterator[Colour]:
        """The brand's own colours, then their tints and shades, and its greys last."""
        yield from (colour for colour in self.palette if chroma(colour) > 2 * GREY)
        if self.old[0] > (_DARK if self.painter.has_dark_ink else _LIGHT):
            yield from map(self._palest, self.hues)
            levels = [(24.0, 42)] + [(float(self.old[0]) + 13, 40)] * bool(self.old[0] < 78)
        else:
            now = float(self.old[0])
            levels = [
                (max(now, 22), 60),
                (max(now - 18, 20), 65),
                (20, 55),
                (11, 35),
                (34, 60),
                (28, 45),
            ]
        for lightness, most_chroma in levels:
            tones = (toned(colour, lightness, most_chroma) for colour in self.hues)
            yield from (tone for tone in tones if not is_muddy(tone) or self._is_earthy(tone))
        yield from self.palette
        if not self.brand.palette and chroma(self.flat.colour) < GREY:
            yield from _NEUTRALS

    def call(self, colour: Colour) -> float:
        """A pale tint of white is the mildest of changes."""
        return 0.28 if apart(colour, self.flat.colour) < 22 else 0.45

    def objection(self, colour: Colour, *, reverse: bool) -> str:
        new, painter = lab(np.array(colour)), self.painter
        step = abs(new[0] - self.old[0])
        if distance(new, self.old) < (11.5 if self.old[0] > _LIGHT else 18):
            return "It is too like the colour that it has."
        if step < 10 and _same_hue(new, self.old) and chroma(colour) < chroma(self.flat.colour):
            return "It is only a duller shade of the colour that it has."
        if self.flat.is_delicate and distance(new, self.old) > 22 and not _same_hue(new, self.old):
            return "A drawing on it would take on some of that colour."
        can_leap = self._has_straight_edges and (painter.is_all_words or not reverse)
        if (reverse or step > 25) and not can_leap:
            return "What stands on it was made for a background about as light as its own."
        marks = lab(painter.marks()) if painter.marks().size else np.empty((0, 3))
        is_dark_on_light = painter.has_dark_ink != reverse
        if len(marks) and step > 8 and (new[0] < _LIGHT if is_dark_on_light else new[0] > _DARK):
            return "Its words would not stand out."
        if len(marks) and not reverse and self._drowns(marks, new).mean() > 0.05:
            return "A logo or a drawing would not stand out."
        if any(self._merges(edge, new) for edge in self._neighbours):
            return "It would merge with something that stands on it."
        if self._has_matching_parts and not _same_hue(new, self.old):
            return "Parts of the design that match its old colour would be left as they are."
        return ""

    def _strays_into(self, photo: Box, flat: Flat) -> bool:
        """As it does where a framed photo has a patch of white at its edge."""
        share = flat.mask[photo.grown(-3 * flat.unit).slices].sum() / photo.area
        return 0 < share < 0.03 and all(side.is_frame for side in borders(self.pixels, photo))

    def _palest(self, colour: Colour) -> Colour:
        """The lightest of its tints that is plainly another colour than the old one."""
        clean = as_colour(np.interp(colour, (min(colour), max(colour)), (20, 235)))
        tints = [toned(clean, lightness, 15) for lightness in range(94, 85, -1)]
        return next((tint for tint in tints if apart(tint, self.flat.colour) > 13), tints[-1])

    def _is_earthy(self, colour: Colour) -> bool:
        """A rust or brown backdrop may have a deeper shade of itself."""
        return is_muddy(self.flat.colour) and bool(_same_hue(lab(np.array(colour)), self.old))

    def _drowns(self, colours: np.ndarray, new: np.ndarray) -> np.ndarray:
        before, after = (np.abs(colours[:, 0] - ground[0]) for ground in (self.old, new))
        fades = (after < 0.6 * before) & (after < 25) & (before > 12)
        return fades | (distance(colours, new) < np.minimum(0.6 * distance(colours, self.old), 18))

    def _merges(self, edge: np.ndarray, new: np.ndarray) -> bool:
        """A photo or a white page may touch a pale colour. A button must stand out from any."""
        usual = np.median(edge, axis=0)
        if (distance(edge, usual) < 10).mean() > 0.8 and distance(usual, self.old) > 7:
            return bool(
                distance(usual, new)
                < min(9 if usual[0] > 92 else 32, max(0.6 * distance(usual, self.old), 9))
            )
        is_lost = (distance(edge, new) < 12) & (distance(edge, self.old) > 18)
        return bool(is_lost.mean() > 0.12)

    @cached_property
    def _neighbours(self) -> list[np.ndarray]:
        """The CIELAB colours along the edge of each thing that it meets."""
        mask, unit = self.flat.mask, self.flat.unit
        ring = grown(mask, 4 * unit) & ~grown(mask, 2 * unit)
        return [lab(self.pixels[at][piece]) for at, piece in pieces(ring, least=60 * unit**2)]

    @cached_property
    def _has_matching_parts(self) -> bool:
        """Such as a border, a stripe or a corner that was too narrow to count as backdrop."""
        matte = self.painter.matte
        beside = grown(self.flat.mask, 6 * self.flat.unit) & ~inset(
            self.flat.mask, 2 * self.flat.unit
        )
        if self.layout.photo and self.flat.mask[self.layout.photo.slices].mean() < 0.1:
            beside[self.layout.photo.slices] = False
        beside = beside[matte.window]
        left = lab(matte.over(np.full(3, matte.level, np.float32)).clip(0, 255))[beside]
        matching = _same_hue(left, self.old) & (
            np.hypot(*left[:, 1:].T) > 0.4 * np.hypot(*self.old[1:])
        )
        return bool(matching.sum() > 0.02 * beside.sum())

    @cached_property
    def _has_straight_edges(self) -> bool:
        """Only a plain rectangle can go from light to dark with no trace of an outline."""
        flat = self.flat
        light = self.painter.matte.light
        return bool(flat.mask[flat.box.slices].mean() > 0.995 and np.ptp(light) < 25)


def _same_hue(colours: np.ndarray, other: np.ndarray) -> np.ndarray:
    """In CIELAB. Greys have none."""
    own, others = np.hypot(colours[..., 1], colours[..., 2]), np.hypot(*other[1:])
    is_alike = colours[..., 1:] @ other[1:] > 0.9 * own * others
    return is_alike & (own > GREY) & (others > GREY)
