"""Find an ad's layout from its pixels."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from adsee_engine.creatives.lettering import read_lines
from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.faces.find import find_faces
from adsee_engine.features.layout.backdrop import find_backdrop
from adsee_engine.features.layout.button import find_button
from adsee_engine.features.layout.drawn import find_logos, find_small_print
from adsee_engine.features.layout.frame import snapped
from adsee_engine.features.layout.photo import find_photo
from adsee_engine.features.layout.record import Box, Button, Layout, Words
from adsee_engine.features.layout.subject import find_subject

_SIDE = 640  # of a square with as many pixels as are looked at


def find_layout(
    pixels: np.ndarray, lines: Sequence[Words] | None = None, faces: Sequence[Box] | None = None
) -> Layout:
    """Lines and faces that are already known spare much of the time."""
    whole = Box(0, 0, *pixels.shape[1::-1])
    with ThreadPoolExecutor(1) as beside:
        reading = beside.submit(_lines_in, pixels, lines)
        backdrop = beside.submit(lambda: find_backdrop(pixels, reading.result()))
        if faces is None:
            faces = [Box(*face.box) for face in find_faces(pixels)]
        faces = tuple(box.within(whole) for box in faces if box.share_in(whole))
        found = _with_parts(pixels, Layout(*whole[2:], reading.result(), faces=faces))
    return replace(found, background=backdrop.result())


def _lines_in(pixels: np.ndarray, known: Sequence[Words] | None) -> tuple[Words, ...]:
    whole = Box(0, 0, *pixels.shape[1::-1])
    if known is None:
        known = [Words(line.text, Box(*line.bounds)) for line in read_lines(pixels)]
    return tuple(Words(text, box.within(whole)) for text, box in known if box.share_in(whole))


def _with_parts(pixels: np.ndarray, known: Layout) -> Layout:
    """Its button, photo, subject and logos, which are looked for on a smaller copy."""
    small = shrunk(pixels, _SIDE)
    found = known.scaled(*small.shape[1::-1])
    if button := find_button(small, found.lines):
        found = replace(found, button=Button(button.box, button.colour))
    found = replace(found, photo=find_photo(small, found))
    found = replace(found, subject=find_subject(small, found))
    found = replace(found, logos=find_logos(small, found) + find_small_print(small, found))
    found = found.scaled(known.width, known.height)
    photo = found.photo and snapped(pixels, found.photo, round(known.width / small.shape[1]))
    return replace(found, lines=known.lines, faces=known.faces, photo=photo)
