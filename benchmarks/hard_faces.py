"""Faces that are hard to edit: tiny, huge, tilted, turned, or behind glasses."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.glasses import wears_glasses
from adsee_engine.faces.measures import shape_measures
from adsee_engine.faces.square import Square
from tests.real_data import data_folder

_EACH = 4
_WIDTHS = (64, 110, 700, 1500)
_TILTS = (-40, -20, 25, 45)


def hard_faces(portraits: Sequence[np.ndarray]) -> Iterator[tuple[str, list[np.ndarray]]]:
    found = [(pixels, find_faces(pixels)[0]) for pixels in portraits]
    for offset, width in enumerate(_WIDTHS):
        some = found[offset :: len(found) // _EACH][:_EACH]
        yield f"{width} px", [_scaled(pixels, width / face.width) for pixels, face in some]
    tilted = zip(portraits[_EACH::_EACH], _TILTS, strict=False)
    yield (
        "tilted",
        [np.array(Image.fromarray(p).rotate(a, Image.Resampling.BICUBIC)) for p, a in tilted],
    )
    yield "glasses", [pixels for pixels, face in found if wears_glasses(pixels, face)][:_EACH]
    yield "turned", _most_turned()


def _scaled(pixels: np.ndarray, scale: float) -> np.ndarray:
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(pixels, None, None, scale, scale, method)


def _most_turned() -> list[np.ndarray]:
    """Cut out of the scenes, at their own size."""
    turned = []
    for path in sorted(data_folder("faces").glob("scene_*.jpg")):
        pixels = decode(path.read_bytes(), name=path.name).pixels
        for face in find_faces(pixels):
            if face.width > _WIDTHS[0]:
                crop = Square(face.centre, np.array([face.width, 0])).crop(
                    pixels, round(2 * face.width)
                )
                turned.append((abs(shape_measures(face.points)[4]), crop))
    return [crop for _, crop in sorted(turned, key=lambda pair: -pair[0])[: 2 * _EACH]]
