"""Give a video another format by the rules for pictures: one window, which suits every frame."""

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from adsee_engine import limits
from adsee_engine.creatives.cover import BLANK, detail
from adsee_engine.creatives.lettering import read_lines
from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.creatives.video.file import Frame, VideoFile
from adsee_engine.creatives.video.writing import rewritten
from adsee_engine.editing.format.resize import Placing, format_variant, placed
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.picture.framing import head_of
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.find import find_faces
from adsee_engine.features.layout.find import find_layout
from adsee_engine.features.layout.record import Box, Layout
from adsee_engine.features.video.measures import FACE_SIDE
from adsee_engine.features.video.scan import Scan, scan
from adsee_engine.platforms.formats import Format

_LAID_OUT = 10  # stills. The rest are searched only for words and heads


class ResizedVideo(NamedTuple):
    variant: Variant
    data: bytes  # an MP4
    size: tuple[int, int]
    content: Box  # where its words, logos and subjects now are
    notes: list[str]
    is_new: bool  # or it shows just what the original did


def resized_video(video: VideoFile, shape: Format, brand: Brand | None = None) -> ResizedVideo:
    """It is never enlarged, and keeps its sound and its timing."""
    if video.seconds > limits.MAX_RESIZED_SECONDS:
        raise EditRefusedError(
            f"A video can be given another format up to the limit of {limits.MAX_RESIZED_SECONDS} "
            f"seconds, and this one has {video.seconds:,.0f}. Cut it first."
        )
    scanned = scan(video)
    _check_whole(video)
    place, small = _placed(video, scanned, shape, brand or Brand()), scanned.stills[0].pixels
    scale = min(video.width / small.shape[1], shape.best_width / place.window.width)
    width = 2 * int(scale * place.window.width / 2 + 1e-6)
    size = width, 2 * round(width / shape.ratio / 2)
    data = rewritten(video, size, _drawing(video, scanned, place, scale, size))
    _check_whole(video)
    notes, is_new = place.notes(shape, width), place.window != Box(0, 0, *small.shape[1::-1])
    return ResizedVideo(
        format_variant(shape, notes), data, size, place.content_at(scale), notes, is_new
    )


def _check_whole(video: VideoFile) -> None:
    if video.damaged:
        raise EditRefusedError("The video is damaged or cut short. Start from a whole copy.")


def _placed(video: VideoFile, scanned: Scan, shape: Format, brand: Brand) -> Placing:
    """In the stills' pixels. A blank frame has nothing to keep, but has edges like any other."""
    stills = [still.pixels for still in scanned.stills]
    shown = [at for at, pixels in enumerate(stills) if detail(Image.fromarray(pixels)) >= BLANK]
    scenes = {
        *scanned.scenes(_LAID_OUT - 2),
        *scanned.nearest([video.cover_seconds, video.seconds]),
    }
    chosen = sorted(scenes.intersection(shown)) or shown[:1] or [0]
    seen: list[tuple[np.ndarray, Layout]] = [(stills[at], find_layout(stills[at])) for at in chosen]
    whole = seen[0][1].whole
    kept = brand.never_change_boxes(whole.width, whole.height)
    kept += [
        box.within(whole)
        for at in shown
        if at not in chosen
        for box in _words_and_heads(stills[at])
    ]
    others = [pixels for at, pixels in enumerate(stills) if at not in chosen]
    return placed(seen, shape, kept, size=(video.width, video.height), others=others)


def _words_and_heads(pixels: np.ndarray) -> list[Box]:
    small = shrunk(pixels, FACE_SIDE)
    scale = pixels.shape[1] / small.shape[1]
    heads = [head_of(Box(*face.box).scaled(scale, scale)) for face in find_faces(small)]
    return [*heads, *(Box(*line.bounds) for line in read_lines(pixels))]


def _drawing(
    video: VideoFile, scanned: Scan, place: Placing, scale: float, size: tuple[int, int]
) -> Callable[[Frame], np.ndarray]:
    """A wash is that of the scene, and changes only at a cut."""
    whole = Box(0, 0, *scanned.stills[0].pixels.shape[1::-1]).scaled(scale, scale)
    frame, window = (box.scaled(scale, scale) for box in (place.frame, place.window))
    # Rounding must open no gap beside a picture that reached the window's edge.
    room = np.subtract(frame[2:], size)
    inside = np.clip(window[:2], room.clip(max=0), room.clip(min=0))
    corner = np.where(np.abs(inside - window[:2]) <= scale + 1, inside, window[:2])
    window, starts = Box(int(corner[0]), int(corner[1]), *size), [0, *scanned.cuts, video.seconds]

    @lru_cache(maxsize=1)
    def ground(scene: int) -> np.ndarray | None:
        if place.filling.is_carried_on:
            return None
        [middle] = scanned.nearest([(starts[scene] + starts[scene + 1]) / 2])
        pixels = np.asarray(Image.fromarray(scanned.stills[middle].pixels).resize(whole[2:]))
        return place.filling.ground(pixels[frame.slices], window)

    def draw(shown: Frame) -> np.ndarray:
        pixels = video.pixels(shown, whole[2:])[frame.slices]
        scene = bisect_right(scanned.cuts, shown.seconds + 1e-3)
        return place.filling.applied(pixels, window, ground(scene))

    return draw
