"""A whole editor, to show how little a new one needs."""

import numpy as np

from adsee_engine.editing.editor import Control, Editor
from adsee_engine.errors import EditRefusedError


class Tint(Editor):
    kind = name = "tint"
    controls = (Control("warmth"), Control("green", high=0.5))

    def render(self, sizes):
        warmth, green = 12 * sizes
        return (self.pixels + np.array([warmth, green, -warmth])).clip(0, 255).astype(np.uint8)

    def apply(self, sizes):
        if self.pixels.mean() > 250:
            raise EditRefusedError("A white picture takes no tint.")
        return super().apply(sizes)
