"""Hard cuts, and the motion between them, from a tiny copy of each frame.

A cut changes much of the picture at once, and far more than the frames around it do. So a wipe, a
dissolve or a fast pan is none, and nor is a caption that appears.
"""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from adsee_engine.creatives.creative import Pixels

TINY = 64  # pixels a side, whatever the video's shape
_LEAST_STEP, _OVER_NEIGHBOURS = 12.0, 1.5  # levels out of 255, beyond so many times theirs
_LEAST_CHANGED, _CHANGED_FROM = 1 / 3, 10  # a share of the picture, and levels
_USUAL_CONTRAST = 40.0  # steps in a dimmer scene count for more, up to double
_NEAR, _ONE_CUT = 0.18, 0.25  # seconds
_LEAST_LIVE = 0.4


def find_cuts(frames: Sequence[Pixels], times: np.ndarray) -> list[float]:
    """The time of each new shot's first frame."""
    if len(frames) < 2:
        return []
    live = _live_share(frames)
    steps = np.array([_step(*pair) for pair in pairwise(frames)]) / live
    near = float(np.clip(2.1 * np.median(np.diff(times)), _NEAR, 2.5 * _NEAR))

    def differ(before: int, after: int, usual: float) -> bool:
        pair = frames[before], frames[after]
        gain = np.clip(_USUAL_CONTRAST / (np.std(pair) + 1), 1, 2)
        changed = cv2.blur(cv2.absdiff(*pair).mean(axis=2), (5, 5)) * gain > _CHANGED_FROM
        is_sudden = (_step(*pair) / live - _OVER_NEIGHBOURS * usual) * gain > _LEAST_STEP
        return bool(is_sudden and changed.mean() / live > _LEAST_CHANGED)

    bursts: list[list[tuple[int, float]]] = []
    for at in np.flatnonzero(steps > _LEAST_STEP / 2).tolist():
        first, last = np.searchsorted(times[1:], times[at + 1] + np.array([-near, near]))
        # The second largest, since the largest may be the other end of a flash.
        usual = sorted([0, 0, *steps[first:at], *steps[at + 1 : last]])[-2]
        if differ(at, at + 1, usual):
            if not bursts or times[at + 1] - times[bursts[-1][-1][0] + 1] > _ONE_CUT:
                bursts.append([])
            bursts[-1].append((at, usual))
    # After a flash that leads nowhere, the picture is as it was.
    lasting = (
        burst[0][0] for burst in bursts if differ(burst[0][0], burst[-1][0] + 1, burst[0][1])
    )
    return [round(float(times[at + 1]), 3) for at in lasting]


def motion(frames: Sequence[Pixels], times: np.ndarray, cuts: Sequence[float]) -> np.ndarray:
    """Rows of a time and the mean change over the next fifth of a second, in levels out of 255.

    That is the same at any frame rate. Spans with a cut in them are left out.
    """
    marks = np.arange(0, times[-1] if len(times) else 0, 0.2)
    places = np.searchsorted(times, marks + 1e-3, side="right").clip(min=1) - 1
    shots = np.searchsorted(cuts, times[places] + 1e-3)
    rows = [
        (marks[n], _step(frames[places[n]], frames[places[n + 1]]))
        for n in np.flatnonzero(np.diff(shots) == 0)
    ]
    return np.reshape(rows, (-1, 2))


def _step(before: Pixels, after: Pixels) -> float:
    return cv2.norm(before, after, cv2.NORM_L1) / before.size


def _live_share(frames: Sequence[Pixels]) -> float:
    """Of the picture, without any black bars above and below it or at its sides."""
    is_black = np.max(frames[:: 1 + len(frames) // 200], axis=(0, 3)) < _CHANGED_FROM
    across, down = (1 - is_black.all(axis=axis).mean() for axis in (0, 1))
    return max(float(across * down), _LEAST_LIVE)
