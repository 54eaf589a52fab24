"""A video's measures, and the words on its screen. They need no torch."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np

from adsee_engine.creatives.lettering import read_lines
from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.creatives.video.file import SOUND_RATE, VideoFile
from adsee_engine.faces.find import find_faces
from adsee_engine.features.video.names import OPENING_SECONDS
from adsee_engine.features.video.scan import Scan

MEASURED_SECONDS = 180  # of sound
_SPREAD = 7  # stills that are searched for faces and words, beside the opening's
FACE_SIDE = 360  # faces are found from about an eighth of this
_FLOOR, _AUDIBLE = -70.0, -55.0  # dB below full scale
_SPAN = SOUND_RATE // 10


class VideoMeasures(NamedTuple):
    values: dict[str, float]  # by the names in SEEN; NaN for a time that never comes
    lettering: list[str]  # each line once, as they appear


def measure(video: VideoFile, scan: Scan) -> VideoMeasures:
    @cache
    def lines_in(place: int) -> list[str]:
        found = (line.text.strip() for line in read_lines(scan.stills[place].pixels))
        return [text for text in found if sum(map(str.isalnum, text)) > 1]

    def has_a_face(place: int) -> bool:
        return bool(find_faces(shrunk(scan.stills[place].pixels, FACE_SIDE)))

    searched = sorted({*scan.nearest([0, 1, 2, OPENING_SECONDS]), *scan.spread(_SPREAD)})
    with ThreadPoolExecutor(1) as beside:
        face = beside.submit(_first, scan, has_a_face, searched)
        lettering = {line.casefold(): line for place in searched for line in lines_in(place)}
        first_text = _first(scan, lambda place: bool(lines_in(place)), searched)
    sound, (times, changes) = video.sound(MEASURED_SECONDS), scan.motion.T
    levels = _levels(sound)
    values = {
        "seconds": video.seconds,
        "aspect": video.width / video.height,
        "cut_count": len(scan.cuts),
        "pace": 60 * len(scan.cuts) / scan.cuts_until,
        "opening_cuts": sum(cut <= OPENING_SECONDS for cut in scan.cuts),
        "motion": _mean(changes),
        "opening_motion": _mean(changes[times < OPENING_SECONDS]),
        "loudness": _loudness(levels),
        "opening_loudness": _loudness(_levels(sound[: round(OPENING_SECONDS * SOUND_RATE)])),
        "sound_share": _mean(levels > _AUDIBLE),
        "first_face": face.result(),
        "first_text": first_text,
    }
    return VideoMeasures(values, [*lettering.values()])


def is_audible(sound: np.ndarray) -> bool:
    """Many editors write a track of silence."""
    return bool((_levels(sound) > _AUDIBLE).any())


def _first(scan: Scan, holds: Callable[[int], bool], places: Sequence[int]) -> float:
    """The time of the first of these stills that it holds for, narrowed down among those before."""
    before = -1
    for place in places:
        if holds(place):
            while place - before > 1:
                middle = (before + place) // 2
                before, place = (before, middle) if holds(middle) else (middle, place)
            return scan.stills[place].seconds
        before = place
    return np.nan


def _levels(sound: np.ndarray) -> np.ndarray:
    """Of each tenth of a second, in dB below full scale."""
    power = np.square(sound[: len(sound) // _SPAN * _SPAN]).reshape(-1, _SPAN).mean(axis=1)
    return 10 * np.log10(np.maximum(power, 10 ** (_FLOOR / 10)))


def _loudness(levels: np.ndarray) -> float:
    """In dB over the floor, so that silence is zero."""
    if not (levels > _AUDIBLE).any():
        return 0.0
    return float(10 * np.log10(np.mean(10 ** (levels / 10))) - _FLOOR)


def _mean(values: np.ndarray) -> float:
    return float(values.sum() / max(len(values), 1))
