"""Choose a better cover for a video: a frame at rest, sharp and well lit, with a face or words."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from adsee_engine.creatives.lettering import read_lines
from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.editing.variant import COVER, Changes, Variant
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.names import MEASURES
from adsee_engine.features.video.scan import Scan, Still, scan
from adsee_engine.sentences import listed

_CANDIDATES = 14  # stills whose faces and words are looked at
_JUDGED_SIDE, _FACE_SIDE = 200, 480
_CLEARLY = 0.15  # better, in a score of about 0 to 3
_ALIKE = 24  # levels between two tiny copies
_SHUT = -2.0  # standard deviations of open eyes
NO_VIDEO = "Only a video has a cover."
NONE_BETTER = "No other frame would make a clearly better cover than its first."


class _Merits(NamedTuple):
    """Each from 0 to 1, but a face with its eyes shut counts against."""

    clarity: float
    face: float
    words: float


_SAID = ("is clearer", "shows a face more plainly", "carries more of the message")


def better_cover(video: VideoFile, rejected: Sequence[Changes] = ()) -> Variant:
    """Better than its first frame, which is what shows unless a cover is given.

    Nothing here says what a cover earns, so it is an idea to test, with no predicted lift.
    """
    scanned = scan(video)
    first, times = scanned.stills[0], [str(each[COVER]) for each in rejected if COVER in each]
    refused = scanned.nearest([float(time.removesuffix(" s")) for time in times])
    unwanted = [first, *(scanned.stills[at] for at in refused)]
    clarity = _clarities(scanned)
    now = _merits(first, clarity[0])
    candidates: list[tuple[Still, _Merits]] = []
    for at in np.argsort(-clarity, kind="stable").tolist():
        still = scanned.stills[at]
        if still.seconds >= scanned.cuts_until or len(candidates) == _CANDIDATES:
            continue
        is_taken = any(abs(still.seconds - other.seconds) < 0.6 for other, _ in candidates)
        if not is_taken and not any(_is_alike(still, other) for other in unwanted):
            merits = _merits(still, clarity[at])
            if _is_alike(still, first, share=0.7):  # the same faces, whether or not both were found
                merits = merits._replace(face=min(merits.face, now.face))
            candidates.append((still, merits))
    best, merits = max(candidates, key=lambda each: sum(each[1]), default=(first, now))
    if sum(merits) < sum(now) + _CLEARLY:
        return Variant(kind=COVER, verdict="keep_original", reason=NONE_BETTER)
    gains = [
        said for said, gain in zip(_SAID, np.subtract(merits, now), strict=True) if gain > 0.04
    ]
    return Variant(
        kind=COVER,
        editor=COVER,
        changes={COVER: f"{best.seconds:.1f} s"},
        pixels=video.pixels_at(best.seconds),
        reason=f"Beside the first frame, it {listed(gains)}. Only a test can show if it helps.",
    )


def _clarities(scanned: Scan) -> np.ndarray:
    """Of each still: how sharp, how rich in tones, and how far from moving or changing scene."""
    greys = [
        cv2.cvtColor(shrunk(s.pixels, _JUDGED_SIDE), cv2.COLOR_RGB2GRAY) for s in scanned.stills
    ]
    edges = np.array([np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean() for grey in greys])
    lit = np.array([min(grey.std() / 45, grey.mean() / 70, 1) for grey in greys])
    times, (marks, changes) = np.array([s.seconds for s in scanned.stills]), scanned.motion.T
    moving = np.array([changes[np.abs(marks + 0.1 - time) < 0.2].max(initial=0) for time in times])
    return np.sqrt(edges / max(edges.max(), 1e-6)) * lit / (1 + (moving / 25) ** 2)


def _merits(still: Still, clarity: float) -> _Merits:
    """Faces and words count only as far as the frame is clear."""
    small, face = shrunk(still.pixels, _FACE_SIDE), 0.0
    if faces := find_faces(small):
        largest = max(faces, key=lambda each: each.width)
        is_shut = standard_measures(small, largest)[MEASURES.index("eyes")] < _SHUT
        face = -0.5 if is_shut else min(0.4 + 2 * largest.width / min(small.shape[:2]), 1)
    height, width = still.pixels.shape[:2]
    boxes = [line.bounds for line in read_lines(still.pixels)]
    whole = [w * h for left, _, w, h in boxes if left > 1 and left + w < width - 1]
    words = 0.6 * min(sum(whole) / (0.08 * width * height), 1)
    return _Merits(clarity, face * np.sqrt(clarity), words * clarity)


def _is_alike(one: Still, other: Still, *, share: float = 0.92) -> bool:
    """In that share of the picture, they differ by little."""
    tiny = [cv2.resize(s.pixels, (24, 24), interpolation=cv2.INTER_AREA) for s in (one, other)]
    return bool(np.quantile(cv2.absdiff(*tiny).mean(axis=2), share) < _ALIKE)
