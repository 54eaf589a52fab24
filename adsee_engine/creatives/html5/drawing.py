"""Lay a page out with Blitz, an engine that has neither scripts nor a network.

Scripts would show a banner's scenes in turn. Without them the scenes lie on top of each other, so
a layer that would overprint an earlier one is left out.

This runs in a process of its own: a zip comes in, and a line of JSON and pixels go out.
"""

import json
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath

import numpy as np
from blitz_py import Template
from PIL import Image, ImageChops

from adsee_engine.creatives import cover
from adsee_engine.creatives.creative import PICTURE_SUFFIXES, RichMedia
from adsee_engine.creatives.html5.bundle import BannerFiles, from_zip
from adsee_engine.creatives.html5.finding import BACKUP
from adsee_engine.creatives.html5.page import Page
from adsee_engine.creatives.images import UnreadableImageError, open_image
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_DRAWING_BYTES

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
        worths = {time: cover.detail(picture(time)) for time in sorted(MOMENTS)}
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
            is_curtain = cover.detail(after) < cover.detail(before) / 2
            if is_curtain or any(map(ink.overprints, kept)):
                show(layer, False)
                continue
            kept.append(ink)
        before = after
    return before


def _area(box: tuple[int, int, int, int]) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def read_banner(data: bytes, name: str) -> tuple[Image.Image, RichMedia]:
    bundle = from_zip(data, name=name)
    page, sizes = Page(bundle, name=name), _picture_sizes(bundle, name)
    largest = max(sizes, key=lambda file: sizes[file][0] * sizes[file][1], default=None)
    backups = [file for file in sizes if BACKUP.search(PurePosixPath(file).stem)]
    if (size := page.size() or next((sizes[file] for file in backups), None)) is None:
        raise InputError(
            f"{name} does not say how large it is. Add a line such as "
            '<meta name="ad.size" content="width=300,height=250"> to its page.'
        )
    cover.check_size(size, name=name)
    made_of = page.made_of()
    for file in backups:
        if abs(sizes[file][0] * size[1] / (sizes[file][1] * size[0]) - 1) < 0.02:
            ground = Image.new("RGB", size, "white")
            return cover.laid_over(ground, _picture(bundle, file, name)), made_of
    versions, layers = page.to_draw()
    spare = _picture(bundle, largest, name) if largest else None
    _limit("RLIMIT_NOFILE", 0)  # from here on, no file or socket can be opened
    picture = max((draw(version, layers, size) for version in versions), key=cover.detail)
    if spare and cover.detail(picture) < cover.BLANK:  # its scripts draw everything
        picture = cover.laid_over(picture, spare)
    return picture, made_of


def _picture_sizes(bundle: BannerFiles, name: str) -> dict[str, tuple[int, int]]:
    sizes = {}
    for file, data in bundle.files.items():
        if file.lower().endswith(PICTURE_SUFFIXES):
            with suppress(UnreadableImageError), open_image(data, name=f"{name}: {file}") as image:
                image.load()
                sizes[file] = image.size
    return sizes


def _picture(bundle: BannerFiles, file: str, name: str) -> Image.Image:
    with open_image(bundle.files[file], name=f"{name}: {file}") as image:
        return image.convert("RGBA")


def _limit(kind: str, most: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits
        import resource

        resource.setrlimit(getattr(resource, kind), (most, most))


def main() -> None:
    _limit("RLIMIT_CORE", 0)
    _limit("RLIMIT_DATA", MAX_DRAWING_BYTES)
    name = json.loads(sys.stdin.buffer.readline())
    try:
        picture, made_of = read_banner(sys.stdin.buffer.read(), name)
        answer, pixels = {"size": picture.size, "made_of": asdict(made_of)}, picture.tobytes()
    except InputError as error:
        answer, pixels = {"refusal": str(error)}, b""
    sys.stdout.buffer.write(b"\0" + json.dumps(answer).encode() + b"\n" + pixels)


if __name__ == "__main__":
    main()
