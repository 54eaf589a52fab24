"""Find an ad's plain background: the whole ad's, or a panel of text beside a photo.

Only one that can be recoloured cleanly counts. Where something in doubt stands on white, the
backdrop ends in a straight line before it, or else can take only a pale tint.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from adsee_engine.features.layout.flat import (
    Sheet,
    filled,
    flat_of,
    grown,
    joined,
    pieces,
    steepness,
    thick,
)
from adsee_engine.features.layout.flood import CALM, CRISP, NOISE, Scene, scenes
from adsee_engine.features.layout.record import Box, Flat, Words
from adsee_engine.features.layout.things import Things, find_things

LEAST_SHARE = 0.06  # of the picture


def find_backdrop(pixels: np.ndarray, lines: Sequence[Words]) -> Flat | None:
    """The largest that carries words or a subject. A margin round the ad carries neither."""
    sheet = Sheet(pixels, lines)
    if min(sheet.shape) < 16:
        return None
    found = map(_backdrop, scenes(sheet))
    return max(filter(None, found), key=lambda flat: flat.mask.sum(), default=None)


def _backdrop(scene: Scene) -> Flat | None:
    apart, ground, words, is_paper = scene.apart, scene.ground, scene.words, scene.is_paper
    things = find_things(scene)
    area = thick(scene.frame & ~things.solid & ~things.doubtful, 2)
    has_subject = things.subjects.mean() > 0.03
    area = _panels(joined(area, ground & ((words | scene.seeds) if has_subject else words)))
    is_doubted = (things.doubtful & grown(area, 2)).any()
    if is_doubted:
        strip = _cut_before(area, things, apart, words) if is_paper else np.zeros_like(area)
        if strip.any():
            area, has_subject, is_doubted = strip, False, False
        elif not _ends_clearly(scene, area, things.doubtful):
            return None
    if is_paper and not (has_subject or is_doubted):
        area = _without_spurs(area, words)
    area = _without_lone_margin(area, scene.values)
    is_sparse = area.sum() < 0.22 * Box(*cv2.boundingRect(area.view(np.uint8))).area
    is_margin = is_sparse or (words & area).sum() <= max(
        0.03 * area.sum(), 0.25 * (words | scene.labels).sum()
    )
    if (ground & area).mean() < LEAST_SHARE or (is_margin and not has_subject):
        return None

    is_plain = ground | (scene.slope < 2 * CALM) if is_paper else apart < NOISE
    texture = thick(area & ~is_plain & ~grown(apart > CRISP, 3) & ~words, 1).sum() / area.sum()
    drawn = thick(area & scene.covered & (apart > CRISP), 1).sum() / area.sum()
    if texture > (0.12 if has_subject else 0.02) or drawn > 0.14:
        return None
    if not is_paper and _leaves_traces(scene, area):
        return None
    is_delicate = is_doubted or drawn > 0.06 or (things.drawings & area).any()
    return flat_of(scene.values, area, ground & area, is_delicate=bool(is_delicate))


def _ends_clearly(scene: Scene, area: np.ndarray, things: np.ndarray) -> bool:
    """Whether a pale tint can go round these things, and neither into them nor miss a hole."""
    soft = cv2.dilate(scene.apart, np.ones((5, 5)))[things & grown(area, 1)] < 1.5 * CRISP
    holes = thick(things & (scene.apart < NOISE), 1)
    is_pale = scene.values[scene.seeds][:, 0].mean() > 200
    return bool(is_pale and soft.sum() < 0.15 * soft.size and holes.sum() < 0.1 * things.sum())


def _panels(area: np.ndarray) -> np.ndarray:
    """Its largest piece, and others that are rectangles. One of another shape is in a photo."""
    kept = np.zeros_like(area)
    for number, (at, piece) in enumerate(pieces(area)):
        if not number or filled(piece).mean() > 0.97:
            kept[at] |= piece
    return kept


def _without_spurs(area: np.ndarray, words: np.ndarray) -> np.ndarray:
    """A narrow part that sticks out, and not from beside the words, is the white of a photo."""
    for _ in range(4):  # each side is the top in turn
        area, words = np.rot90(area).copy(), np.rot90(words)
        breadth, written = area.sum(axis=1), area & words
        start = np.argmax((breadth > 0.4 * breadth.max()) | written.any(axis=1))
        seam = area[:start].any(axis=0)
        is_by_words = (written[start : start + 12].any(axis=0) & seam).sum() > 0.1 * seam.sum()
        is_margin = breadth[0] >= 0.9 * seam.sum()  # as wide all the way to the picture's edge
        if not (is_by_words or is_margin):
            area[:start] = False
    return area


def _without_lone_margin(area: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A page's margins beside an ad both change, or neither does."""
    inner = values[2:-2, :, 0]
    is_blank = np.abs(inner - np.median(inner[:, 1])).max(axis=0) < NOISE
    left, right = (1 + int(np.argmin(each[1:])) for each in (is_blank, is_blank[::-1]))
    if min(left, right) < 8 or area[:, left // 2].any() == area[:, -right // 2].any():
        return area
    width = max(left, right) if abs(left - right) < 12 else min(left, right)  # the ad is centred
    kept = area.copy()
    kept[:, :width] = kept[:, -width:] = False
    return kept


def _leaves_traces(scene: Scene, area: np.ndarray) -> bool:
    """Whether some of the old colour would be left beside the new. White alone may be."""
    beside = grown(area, 4) & ~grown(area, 1)
    is_soft = cv2.dilate(steepness(scene.values), np.ones((5, 5)))[beside] < CRISP
    return bool(
        (scene.apart[beside] < CRISP).sum() > 0.04 * beside.sum()
        or is_soft.sum() > 0.4 * beside.sum()
    )


def _cut_before(
    area: np.ndarray, things: Things, apart: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """The strip of the area, along one of its sides, that has most words and nothing in doubt."""
    best, most = np.zeros_like(area), 0.65 * (words & area).sum()
    doubtful = things.doubtful & grown(area, 8)
    marked = things.solid | area & ((apart > CRISP) | thick(apart > NOISE, 2))
    for turns in range(4):  # each side is the bottom in turn
        own, doubt, marks, text = (np.rot90(m, turns) for m in (area, doubtful, marked, words))
        start = np.flatnonzero(doubt.any(axis=1))[-1] + 1
        is_used = marks[start:].sum(axis=1) > 2
        if doubt[max(start - 3, 0)].mean() < 0.3:  # no photo's edge, so it is cut in the first gap
            gaps = np.split(np.arange(len(is_used)), np.flatnonzero(np.diff(is_used)) + 1)
            gap = next((gap for gap in gaps if len(gap) >= 6 and not is_used[gap[0]]), None)
            if gap is None:
                continue
            start += gap[len(gap) // 4]
        strip = own.copy()
        strip[:start] = False
        if (count := (strip & text).sum()) > most:
            best, most = np.ascontiguousarray(np.rot90(strip, -turns)), count
    return best
