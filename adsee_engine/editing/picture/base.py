"""What the picture editors share: a layout, a brand, ideas to propose, and one guard."""

import itertools
from functools import cached_property

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.editor import Control, Editor
from adsee_engine.editing.picture import guard
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.layout.ink import lettering_in
from adsee_engine.features.layout.record import Box, Layout
from adsee_engine.features.multimedia.tones import looks_of
from adsee_engine.features.record import FACE_MEASURES, Parts
from adsee_engine.settings import Settings

_FARTHEST = 0.9  # of a control, for a search; the rest is for a person's own eye


class PictureEditor(Editor):
    """An ad that it cannot edit gets controls with a refusal, and no ideas."""

    def __init__(
        self, creative: Creative, settings: Settings, layout: Layout, brand: Brand | None = None
    ) -> None:
        """The creative may be a smaller copy of the layout's picture, for drafts."""
        super().__init__(creative, settings)
        self.alpha, self.brand = creative.alpha, brand or Brand()
        self.layout = layout.scaled(creative.width, creative.height)
        self.never_change = self.brand.never_change_boxes(creative.width, creative.height)
        if controls := self.allows():
            self.controls = controls

    def allows(self) -> list[Control]:
        """Its controls for this ad, unless it sets them itself."""
        return []

    def options(self) -> list[np.ndarray]:
        """What evidence chooses among: its ideas, and one or two controls at their limits."""
        ends = [sorted({0, c.low, c.high}) if not c.refusal else [0] for c in self.controls]
        limits = np.clip([*itertools.product(*ends)], -_FARTHEST, _FARTHEST)
        return [idea.sizes for idea in self.ideas()] + [
            np.trunc(100 * sizes) / 100 for sizes in limits if 0 < np.count_nonzero(sizes) <= 2
        ]

    def features_of(self, sizes: np.ndarray, pixels: np.ndarray) -> Parts:
        """The measures that these sizes move. The rest are missing, before and after alike."""
        measures = np.full((1, len(FACE_MEASURES)), np.nan, np.float32)
        if faces := self.layout.faces:
            largest = max((self.placed(face, sizes) or face).area for face in faces)
            measures[0, -1] = np.log10(largest / self.layout.whole.area) + 1
        looks = self._looks if pixels is self.pixels else looks_of(pixels)
        return {"multimedia": looks[None], "measures": measures}

    @cached_property
    def _looks(self) -> np.ndarray:
        return looks_of(self.pixels)

    def placed(self, box: Box, sizes: np.ndarray) -> Box | None:
        """Where these sizes put a part of the picture, or None if they cut it."""
        return box

    @cached_property
    def locked(self) -> np.ndarray:
        """The pixels that have a locked colour."""
        return guard.in_colours(self.pixels, self.brand.locked)

    def apply(self, sizes: np.ndarray) -> Variant:
        asked = np.asarray(sizes, float).ravel()
        low, high = np.transpose([(control.low, control.high) for control in self.controls])
        sizes = asked.clip(low, high) * self.allowed
        if not sizes.any():
            raise EditRefusedError(self.refusal(asked != 0) or "Nothing would change.")
        pixels = self.render(sizes)
        if self.alpha is not None:
            pixels = np.where(self.alpha[..., None] > 0, pixels, self.pixels)
        if fault := self.fault(sizes, pixels):
            raise EditRefusedError(fault)
        return self.variant(sizes, pixels)

    def fault(self, sizes: np.ndarray, pixels: np.ndarray) -> str:
        """Why this result may not be shown, if there is a reason."""
        if broken := self.brand.broken_by(self.pixels, pixels, kind=self.kind):
            return broken
        if any(self.placed(box, sizes) is None for box in (*self.layout.marks, *self.layout.faces)):
            return "It would cut a word, a logo or a face."
        for text, box in self.layout.lines:
            if self.placed(box, sizes) == box and not self._stays_legible(box, pixels):
                return f"“{text}” would be harder to read."
        if guard.visible_share(self.pixels, pixels) < guard.LEAST_VISIBLE:
            return "The change would be too slight to notice in a feed."
        return ""

    def _stays_legible(self, box: Box, pixels: np.ndarray) -> bool:
        if np.array_equal(pixels[box.slices], self.pixels[box.slices]):
            return True
        found = lettering_in(self.pixels, box)
        return not found or guard.keeps_contrast(*map(found.contrast, (self.pixels, pixels)))
