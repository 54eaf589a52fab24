"""Go through a video once, within a fixed budget, and keep what the features need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from adsee_engine.creatives.creative import Pixels
from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.features.video.cuts import TINY, find_cuts, motion
from adsee_engine.features.video.names import OPENING_SECONDS

_OPENING_STEP, _LEAST_STEP = 0.5, 0.25  # seconds between stills
_LATER_STILLS = 48
_STILL_SIDE = 640  # of a square with as many pixels as a still
# Pixels that are decoded frame by frame: a minute of 1080p at 30 frames a second.
_BUDGET = 4_400_000_000
_A_FRAME = 300_000  # what any frame costs, however small, in pixels
_MOST_A_SECOND = 35  # frames that are compared


class Still(NamedTuple):
    seconds: float
    pixels: Pixels


@dataclass(frozen=True, eq=False)
class Scan:
    seconds: float
    stills: list[Still]  # in order: every half second of the opening, and evenly over the rest
    cuts: list[float]
    cuts_until: float  # where the budget ran out, or else the end
    motion: np.ndarray  # (frames, 2): a time, and how much changes in a second around it

    def nearest(self, times: Sequence[float] | np.ndarray) -> list[int]:
        """The place in `stills` for each time."""
        taken = np.array([still.seconds for still in self.stills])
        return np.abs(taken - np.reshape(times, (-1, 1))).argmin(axis=1).tolist()

    def spread(self, count: int, until: float = np.inf) -> list[int]:
        """The places of the stills in the middles of so many equal parts."""
        return self.nearest((np.arange(count) + 0.5) / count * min(until, self.seconds))

    @property
    def opening(self) -> list[Still]:
        return [still for still in self.stills if still.seconds < OPENING_SECONDS + 0.1]

    def scenes(self, most: int) -> list[int]:
        """The place of a still from each scene, and of several from a long one."""
        longest, places = max(5.0, self.seconds / most), []
        for start, end in zip([0, *self.cuts], [*self.cuts, self.seconds], strict=True):
            parts = int(np.ceil((end - start) / longest))
            middles = start + (np.arange(parts) + 0.5) / max(parts, 1) * (end - start)
            places += [at for at in self.nearest(middles) if start <= self.stills[at].seconds < end]
        places = sorted({*places}) or [0]
        kept = np.linspace(0, len(places) - 1, min(most, len(places))).round().astype(int)
        return [places[at] for at in kept]


def scan(video: VideoFile) -> Scan:
    """Past the budget, only the key frames that serve as stills are decoded."""
    scale = min(_STILL_SIDE / np.sqrt(video.width * video.height), 1)
    size = max(round(video.width * scale), 1), max(round(video.height * scale), 1)
    wanted, stills, until = _still_times(video.seconds), [], video.seconds
    times: list[float] = []
    tiny: list[Pixels] = []
    affordable = _BUDGET // (video.width * video.height + _A_FRAME)
    for number, frame in enumerate(video.frames()):
        if number == affordable:
            until = frame.seconds
            break
        if not times or frame.seconds - times[-1] > 1 / _MOST_A_SECOND:
            times.append(frame.seconds)
            tiny.append(video.pixels(frame, (TINY, TINY)))
        if wanted and frame.seconds > wanted[0] - 0.02:
            stills.append(Still(frame.seconds, video.pixels(frame, size)))
            wanted = [each for each in wanted if each - 0.02 >= frame.seconds]
    for frame in video.key_frames(wanted) if until < video.seconds else ():
        if frame.seconds >= until:
            stills.append(Still(frame.seconds, video.pixels(frame, size)))
    cuts = find_cuts(tiny, np.array(times))
    return Scan(video.seconds, stills, cuts, until, motion(tiny, np.array(times), cuts))


def _still_times(seconds: float) -> list[float]:
    step = max((seconds - OPENING_SECONDS) / _LATER_STILLS, _LEAST_STEP)
    opening = np.arange(0, OPENING_SECONDS, _OPENING_STEP)
    return [
        *opening[opening < seconds].tolist(),
        *np.arange(OPENING_SECONDS, seconds, step).tolist(),
    ]
