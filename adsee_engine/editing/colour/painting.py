"""Put another colour behind what stands on a flat area, and keep its words legible."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adsee_engine.editing.colour.matte import Matte
from adsee_engine.editing.picture.guard import LEAST_CONTRAST
from adsee_engine.features.layout.button import invites
from adsee_engine.features.layout.corners import badges
from adsee_engine.features.layout.flat import Window, hull, luma_chroma
from adsee_engine.features.layout.ink import contrast, lettering_in, luminance
from adsee_engine.features.layout.record import Box, Colour, Flat, Layout

_DEEPER = np.array([0, 0.04, 0.08, 0.12, 0.16, 0.22, 0.3, 0.4, 0.5])  # of the way to black or white
_DEEPEST_COLOURED = 0.16
_BLACK, _WHITE = np.full(3, 12.0), np.full(3, 255.0)
Plan = list[
    tuple[Window, float, np.ndarray]
]  # for a line, its ink's step in luma and what to add to it


@dataclass(frozen=True, eq=False)
class _Line:
    window: Window  # in the matte
    core: tuple[np.ndarray, ...]  # rows and columns of its fullest ink
    ground: tuple[np.ndarray, ...]
    needs: float  # contrast
    deepest: float


class Painter:
    """Grey words may be deepened, or reversed out in white or black. A logo stays as it is."""

    def __init__(
        self,
        pixels: np.ndarray,
        flat: Flat,
        layout: Layout,
        logos: Sequence[Box],
        *,
        is_label: bool = False,
    ) -> None:
        """A button's label may be reversed out whatever its colour."""
        self._pixels, self._old = pixels, np.array(flat.colour, np.float32)
        self.matte = matte = Matte.of(pixels, flat)
        top, left = (each.start for each in matte.window)
        written, is_logo, self._kept, self._badges = np.zeros((4, *flat.mask.shape), bool)
        for box in logos:
            is_logo[box.slices] = True
        for box in badges(pixels, layout.whole):  # the ad network's, and no part of the design
            self._badges[box.slices] = True
        self._lines = []
        for text, box in layout.lines:
            found = lettering_in(pixels, box)
            if found is None:
                continue
            is_badge = self._badges[box.slices].mean() > 0.5
            if not is_label and (
                is_badge or flat.bare[found.box.slices][found.ground].mean() < 0.02
            ):
                # Letters on a button or a badge are no holes, whatever their colour.
                self._kept[found.box.slices] |= hull(found.ground)
                continue
            if flat.mask[found.box.slices][found.core].mean() < 0.5:
                self._kept[found.box.slices] |= found.ground & ~flat.mask[found.box.slices]
                continue
            written[box.grown(2).slices] = True
            own = found.box._replace(left=found.box.left - left, top=found.box.top - top)
            core, ground = (
                _places(part, own, matte.ink.shape) for part in (found.core, found.ground)
            )
            if core[0].size and ground[0].size and np.median(matte.alpha[ground]) > 0.5:
                is_grey = matte.neutral[core].mean() > 0.8
                deepest = _DEEPER[-1] if is_grey else _DEEPEST_COLOURED
                is_name = not is_grey and " " not in text.strip()
                is_wordmark = is_name and is_logo[box.grown(box.height / 2).slices].any()
                is_in_logo = is_wordmark or is_logo[box.slices].mean() > 0.5
                if (is_in_logo and not invites(text)) or found.core.mean() > 0.45:
                    deepest = 0  # the last is a button, in a box that is too large for its words
                needs = min(LEAST_CONTRAST, found.contrast(pixels))
                self._lines.append(_Line(own.grown(2).slices, core, ground, needs, deepest))

        old = luma_chroma(self._old)[0]
        depth = (
            (luma_chroma(matte.over(self._old) - matte.ground(self._old))[..., :1])
            * matte.ink[..., None]
        )
        self.has_dark_ink = bool(depth.sum() < 0)
        self._depth = (depth / (-max(old, 1) if self.has_dark_ink else max(255 - old, 1))).clip(
            0, 1
        )
        self._marks = matte.ink & (matte.alpha[..., 0] < 0.5)
        plain = matte.neutral & (self._depth[..., 0] > 0.1) & ~is_logo[matte.window]
        self.can_reverse = (
            bool(self._lines) and (self._marks & ~plain).sum() <= 0.004 * self._marks.sum()
        )
        if is_label and self._lines and not self.can_reverse:
            fullest = np.percentile(self._depth[self._lines[0].core], 60)
            self._depth, self.can_reverse = (
                (self._depth / max(fullest, 0.1)).clip(max=1),
                fullest > 0.3,
            )
        inked = matte.ink & (matte.alpha[..., 0] < 0.92)
        self.is_all_words = (inked & ~written[matte.window]).sum() <= 0.04 * inked.sum()

    def plan(self, colour: Colour, *, reverse: bool) -> Plan | None:
        """None if some line would be harder to read, however it was deepened."""
        new, plan = np.array(colour, np.float32), []
        for line in self._lines:
            ink, ground = (
                _middling(self._painted(new, reverse, at).clip(0, 255))
                for at in (line.core, line.ground)
            )
            step = luma_chroma(ink - ground)[0]
            more = _DEEPER[line.deepest >= _DEEPER, None] * ((255 if step > 0 else 0) - ink)
            for added in more:
                if contrast(np.rint(ink + added), np.rint(ground)) >= line.needs * (
                    1.03 if added.any() else 1
                ):
                    plan += [(line.window, float(step), added)] if added.any() else []
                    break
            else:
                return None
        return plan

    def paint(self, colour: Colour, plan: Plan, *, reverse: bool) -> np.ndarray:
        matte, new = self.matte, np.array(colour, np.float32)
        painted = self._painted(new, reverse, np.s_[:, :])
        deepening = np.zeros_like(painted)
        for at, step, added in plan:
            inked = luma_chroma(painted[at] - matte.ground(new, at))[..., :1] / (step or 1)
            more = inked.clip(0, 1) * matte.ink[at][..., None] * added
            deepening[at] = np.where(np.abs(more) > np.abs(deepening[at]), more, deepening[at])
        painted += deepening
        result = self._pixels.copy()
        result[matte.window] = np.rint(painted).clip(0, 255)
        kept = self._kept | self._badges if reverse else self._kept
        result[kept] = self._pixels[kept]
        return result

    def marks(self) -> np.ndarray:
        """The colours of some of the fullest ink, whether or not it was read as words."""
        seen = self._pixels[self.matte.window][self._marks]
        return seen[:: max(len(seen) // 1000, 1)]

    def _painted(self, new: np.ndarray, reverse: bool, at: tuple) -> np.ndarray:
        matte = self.matte
        painted = matte.over(new, at)
        if reverse:
            ground, ink = matte.ground(new, at), matte.ink[at]
            # Light strokes on a dark ground look thinner than dark ones on a light ground.
            depth = self._depth[at][ink] ** (0.8 if self.has_dark_ink else 1)
            pole = _WHITE if self.has_dark_ink else _BLACK
            painted[ink] = ground[ink] + depth * (pole - ground[ink])
        return painted


def _middling(colours: np.ndarray) -> np.ndarray:
    return np.asarray(colours[np.argsort(luminance(colours))[len(colours) // 2]])


def _places(part: np.ndarray, box: Box, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Some of the part's rows and columns, once its box is laid on an array of this shape."""
    places = np.argwhere(part) + np.array([box.top, box.left])
    places = places[((places >= 0) & (places < shape)).all(axis=1)]
    return tuple(places[:: max(len(places) // 400, 1)].T)
