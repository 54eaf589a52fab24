"""Lay a page out with Blitz, an engine that has neither scripts nor a network.

Scripts would show a banner's scenes in turn. Without them the scenes lie on top of each other, so
a layer that would overprint an earlier one is left out.
"""

from dataclasses import dataclass

import numpy as np
from blitz_py import Template
from PIL import Image, ImageChops

from adsee_engine.creatives.cover import detail

MOMENTS = (60.0, 15.0, 12.0, 9.0, 7.0, 5.0, 3.5, 2.0, 1.0)  # seconds into its CSS animations
MOST_LAYERS = 80
STYLES = """
html, body { margin: 0 !important }
/* Unless the body is a group, Blitz paints its background over layers of negative z-index. */
body { opacity: 0.9999; min-width: 100vw; min-height: 100vh }
* { transition: none !important }
[data-left-out="True"] { opacity: 0 !important }
"""
OVERPRINT = 0.15  # of the smaller of two boxes


@dataclass(frozen=True)
class Ink:
    """Where a layer changes the picture."""

    box: tuple[int, int, int, int]
    pixels: int
    share: float  # of the banner

    def overprints(self, other: "Ink") -> bool:
        starts, ends = np.maximum(self.box, other.box)[:2], np.minimum(self.box, other.box)[2:]
        shared = np.maximum(ends - starts, 0).prod()
        overlap = shared > OVERPRINT * min(_area(self.box), _area(other.box))
        return overlap and not self._is_ground_for(other) and not other._is_ground_for(self)

    def _is_ground_for(self, other: "Ink") -> bool:
        is_solid = self.pixels > 0.6 * _area(self.box)
        return self.share > 0.5 or (is_solid and self.pixels > 2 * _area(other.box))


def draw(page: str, layers: list[str], size: tuple[int, int]) -> Image.Image:
    template = Template(page, width=size[0], height=size[1], css=STYLES)

    def picture(time: float) -> Image.Image:
        return Image.frombytes("RGBA", size, template.render_rgba(time=time)[2]).convert("RGB")

    def show(layer: str, shown: bool) -> None:
        template.set_attribute(layer, "data-left-out", str(not shown))

    moment = 0.0
    if "keyframes" in page:
        worths = {time: detail(picture(time)) for time in sorted(MOMENTS)}
        moment = max(MOMENTS, key=worths.__getitem__)
        template = Template(page, width=size[0], height=size[1], css=STYLES)  # time only goes on
    laid_out = template.boxes()
    layers = [layer for layer in layers if layer in laid_out][:MOST_LAYERS]
    for layer in layers:
        show(layer, False)
    before, kept = picture(moment), list[Ink]()
    for layer in layers:
        show(layer, True)
        after = picture(moment)
        changed = np.asarray(ImageChops.difference(before, after)).max(axis=2) > 8
        if box := Image.fromarray(changed).getbbox():
            ink = Ink(box, changed.sum(), changed.mean())
            is_curtain = detail(after) < detail(before) / 2
            if is_curtain or any(map(ink.overprints, kept)):
                show(layer, False)
                continue
            kept.append(ink)
        before = after
    return before


def _area(box: tuple[int, int, int, int]) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
