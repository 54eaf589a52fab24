"""What lies over or beside a face and must not bend: text, graphics, hands and other faces."""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from adsee_engine.creatives.lettering import read_lines
from adsee_engine.editing.face.canvas import SIZE, Canvas, hull_mask
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import to_lab
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.square import Square, square_along
from adsee_engine.weights.tflite import anchor_centres, run_tflite

_LEVEL_LINE, _SLANTED_LINE = 0.8, 1.6  # least lengths, in eye distances
_DIGITS_AND_LETTERS = 2  # fewer than this is usually an eye or a tooth, misread
_PALM_SIZE, _HAND_SIZE = 192, 224
_ANCHORS = anchor_centres([(24, 2), (12, 6)])
# Chains of the 21 points: the palm's edge, then the thumb and each finger.
HAND_BONES = [[0, 1, 5, 9, 13, 17, 0], *([*range(first, first + 4)] for first in range(1, 21, 4))]


def find_coverings(
    pixels: np.ndarray, canvas: Canvas, others: Sequence[Face]
) -> dict[str, np.ndarray]:
    """A mask on the canvas for each kind that is present, keyed by its name in a message."""
    crop = canvas.square.crop(pixels, SIZE)
    outlines = [canvas.square.to_crop(other.points[at.OVAL], SIZE) for other in others]
    masks = {
        "a hand": _hands(pixels, canvas),
        "text": _text(crop),
        "a graphic or an object": _graphics(crop, canvas),
        "dark glasses": _dark_glasses(crop, canvas),
        "another face": _union([hull_mask(outline) for outline in outlines]),
    }
    return {name: mask for name, mask in masks.items() if mask.any()}


def layout_edges(pixels: np.ndarray, alpha: np.ndarray | None, canvas: Canvas) -> np.ndarray:
    """Beside the face: long straight lines, such as a photo's frame, and a cut-out's edge."""
    crop = canvas.square.crop(pixels, SIZE)
    on_face, masks = hull_mask(canvas.outline(1.0)), []
    for channel in (crop[..., 0], crop[..., 2]):  # an edge may show in red or in blue alone
        found = cv2.createLineSegmentDetector().detect(channel.copy())[0]
        for ends in () if found is None else found.reshape(-1, 2, 2):
            x, y = ends.mean(axis=0).astype(int).clip(0, SIZE - 1)
            if on_face[y, x]:
                continue
            length = np.hypot(*(ends[1] - ends[0])) / canvas.eye_distance
            run = np.abs(np.diff(canvas.square.to_picture(ends, SIZE), axis=0))
            # A level or upright line is layout, and goes on even where it is hard to see.
            if length > _LEVEL_LINE and run.min() < 0.006 * run.max():
                masks.append(hull_mask(3 * ends - 2 * ends[::-1], margin=1))
            elif length > _SLANTED_LINE:
                masks.append(hull_mask(ends, margin=1))
    masks = [_union(masks) * (1 - on_face)]
    if alpha is not None:
        masks.append((canvas.square.crop(alpha, SIZE) < 250).astype(np.uint8))
    return _union(masks)


def _union(masks: Sequence[np.ndarray]) -> np.ndarray:
    return functools.reduce(np.maximum, masks, np.zeros((SIZE, SIZE), dtype=np.uint8))


def _hands(pixels: np.ndarray, canvas: Canvas) -> np.ndarray:
    around = Square(canvas.square.centre, canvas.square.half_axis * 1.8)
    parts = []
    for hand in find_hands(pixels, around):
        points = canvas.square.to_crop(hand, SIZE)
        finger = 0.14 * float(np.hypot(*(points[9] - points[0])))
        parts += [hull_mask(points[bone], margin=finger) for bone in HAND_BONES]
    return _union(parts)


def _text(crop: np.ndarray) -> np.ndarray:
    lines = read_lines(crop, side=SIZE)
    legible = [n for n in lines if sum(map(str.isalnum, n.text)) >= _DIGITS_AND_LETTERS]
    return _union([hull_mask(line.box) for line in legible])


def _graphics(crop: np.ndarray, canvas: Canvas) -> np.ndarray:
    """Patches that start on the face and cannot be skin or hair: by hue, or by a flat fill."""
    unit = canvas.eye_distance
    skin = hull_mask(canvas.outline(0.9))
    for part in (at.OUTER_LIPS, at.LEFT_EYE + at.LEFT_BROW, at.RIGHT_EYE + at.RIGHT_BROW):
        skin[hull_mask(canvas.points[part], margin=0.1 * unit) > 0] = 0
    if not skin.any():
        return skin
    lab = to_lab(crop)
    usual = np.median(lab[skin > 0], axis=0)
    # Skin, hair and shadow lie near the line from grey through the skin's own colour.
    along = np.clip(lab[..., 1:] @ usual[1:] / (usual[1:] @ usual[1:] + 1), 0, 1.6)
    off_hue = np.linalg.norm(lab[..., 1:] - along[..., None] * usual[1:], axis=-1) > 22
    grey = lab[..., 0].copy()
    level = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) < 0.5
    flat = cv2.dilate(level.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    flat &= np.linalg.norm(lab - usual, axis=-1) > 30
    _, patches = cv2.connectedComponents((off_hue | flat).astype(np.uint8))
    on_skin = np.bincount(patches[skin > 0])
    covering = np.flatnonzero(on_skin[1:] > 0.02 * unit**2) + 1
    return cv2.dilate(np.isin(patches, covering).astype(np.uint8), np.ones((5, 5), np.uint8))


def _dark_glasses(crop: np.ndarray, canvas: Canvas) -> np.ndarray:
    """The eyes, when even their brightest parts are far darker than the cheeks."""
    margin = 0.06 * canvas.eye_distance
    eyes = _union([hull_mask(canvas.points[e], margin=margin) for e in (at.LEFT_EYE, at.RIGHT_EYE)])
    lightness = to_lab(crop)[..., 0].copy()
    cheeks = np.median(canvas.at_points(lightness)[[205, 425, 207, 427, at.NOSE_TIP]])
    return eyes * np.uint8(np.quantile(lightness[eyes > 0], 0.8) < 0.5 * cheeks)


def find_hands(pixels: np.ndarray, within: Square) -> list[np.ndarray]:
    """The (21, 2) picture points of up to two hands."""
    crop = within.crop(pixels, _PALM_SIZE, border=cv2.BORDER_CONSTANT) / np.float32(255)
    scores, flat = run_tflite("palm_detection_lite", crop, ["Identity_1", "Identity"])
    rows = flat.reshape(-1, 9, 2)  # centre, size, then seven key points from the wrist
    centres = rows[:, 0] + _ANCHORS * _PALM_SIZE
    hands = []
    for _ in range(2):
        best = int(scores.argmax())
        if scores[best] < -1:
            break
        palm = float(rows[best, 1].max())
        scores[np.hypot(*(centres - centres[best]).T) < palm] = -np.inf
        centre, wrist, knuckle = within.to_picture(
            rows[best, [0, 2, 4]] + _ANCHORS[best] * _PALM_SIZE, _PALM_SIZE
        )
        up = (knuckle - wrist) / (np.hypot(*(knuckle - wrist)) + 1e-6)
        palm *= within.side / _PALM_SIZE
        square = square_along(centre + up * palm / 2, np.array([-up[1], up[0]]), 2.6 * palm)
        values = square.crop(pixels, _HAND_SIZE, border=cv2.BORDER_CONSTANT) / np.float32(255)
        points, presence = run_tflite("hand_landmark_lite", values, ["Identity", "Identity_1"])
        if presence[0] > 0.6:
            hands.append(square.to_picture(points.reshape(-1, 3)[:, :2], _HAND_SIZE))
    return hands
