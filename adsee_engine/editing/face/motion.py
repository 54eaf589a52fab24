"""How one real face moves along each named direction.

An actor, the generator or anatomy, says how the points move in each expression. Pose, gaze and
light are geometry, and the same for both: pose turns the real mesh, which cannot reshape the face.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from adsee_engine.editing.face.canvas import (
    GRID,
    SIZE,
    Canvas,
    distance_from,
    fill_light,
    hull_mask,
    smoothstep,
)
from adsee_engine.editing.face.eyes import gaze_motions, lid_shift
from adsee_engine.editing.face.rig import Motion, stretch
from adsee_engine.faces import points as at
from adsee_engine.faces.glasses import wears_glasses
from adsee_engine.faces.measures import UNITS, head_frame, shape_measures
from adsee_engine.faces.mesh import Face

_EXPRESSIONS = ("smile", "eyes", "brow")
_SMOOTH_ENOUGH = 0.36  # stretch for one unit
# A warp uncovers no more teeth or iris, so lips and lids read as moving less than they do.
_GAIN = {"smile": 1.07, "eyes": 1.35, "brow": 1.25}
_SMOOTHING = {"smile": 0.035, "eyes": 0.016, "brow": 0.05, "pitch": 0.1, "yaw": 0.12}
_NO_FLOW = np.zeros((SIZE, SIZE, 2), dtype=np.float32)
_NO_SHADING = _NO_FLOW[..., 0]


@dataclass(frozen=True)
class Expressions:
    """The (468, 2) moves of a face's points on its canvas, for about one unit of each."""

    smile: np.ndarray
    eyes: np.ndarray  # only the lids' own points count
    brow: np.ndarray
    folds: np.ndarray  # the smile's shading
    rigid_teeth: bool  # or else they follow the lips, which may then part a little


class Actor(Protocol):
    name: str

    def takes(self, pixels: np.ndarray, face: Face, canvas: Canvas) -> Iterator[Expressions]:
        """The best first. Raises EditRefusedError for a face that it cannot act."""


def face_motions(
    pixels: np.ndarray, face: Face, canvas: Canvas, actor: Actor
) -> dict[str, Motion | None]:
    """None for a direction that this face cannot take."""
    glasses, region = wears_glasses(pixels, face), canvas.region()

    def flows(shifts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        spread = canvas.spread(np.hstack(list(shifts.values())), beyond=np.zeros(1))
        found = {}
        for name, rough in zip(shifts, np.split(spread, len(shifts), axis=-1), strict=True):
            flow = canvas.blur(rough, _SMOOTHING[name])
            found[name] = (with_rigid_frame(canvas, flow, name) if glasses else flow) * region[
                ..., None
            ]
        return found

    motions: dict[str, Motion | None] = dict.fromkeys(_EXPRESSIONS)
    for take in actor.takes(pixels, face, canvas):
        for name, flow in flows(_expression_shifts(canvas, take, glasses=glasses)).items():
            if _roughness(motions[name]) > _SMOOTH_ENOUGH:
                again = _expression(canvas, name, flow, take)
                motions[name] = min(motions[name], again, key=_roughness)
        if max(map(_roughness, motions.values())) <= _SMOOTH_ENOUGH:
            break
    turns = {"pitch": _turn(canvas, "pitch", (0, -1)), "yaw": _turn(canvas, "yaw", (1, 0))}
    motions |= {name: Motion(flow, flow, _NO_SHADING) for name, flow in flows(turns).items()}
    motions |= gaze_motions(canvas, face, glasses=glasses)
    return motions | {"light": Motion(_NO_FLOW, _NO_FLOW, fill_light(pixels, canvas))}


def shifted(canvas: Canvas, shift: np.ndarray) -> np.ndarray:
    return canvas.points + np.pad(shift, ((0, 0), (0, 1)))


def moved_by(canvas: Canvas, shift: np.ndarray) -> dict[str, float]:
    """What a shift of the points does to each expression's measure, in units."""
    moved = shape_measures(shifted(canvas, shift)) - shape_measures(canvas.points)
    return {name: float(moved[index]) / UNITS[name] for index, name in enumerate(_EXPRESSIONS)}


def _roughness(motion: Motion | None) -> float:
    return stretch(motion.flow) if motion else np.inf


def _expression_shifts(
    canvas: Canvas, take: Expressions, *, glasses: bool
) -> dict[str, np.ndarray]:
    x, y, _ = head_frame(canvas.points).T
    brows = smoothstep((-y - 0.08) / 0.14) * smoothstep((1.15 - np.abs(x)) / 0.35)
    brows[at.LEFT_EYE + at.RIGHT_EYE] = 0
    lids = lid_shift(canvas, take.eyes, glasses=glasses)
    return {"smile": take.smile, "eyes": lids, "brow": take.brow * brows[:, None]}


def _expression(canvas: Canvas, name: str, flow: np.ndarray, take: Expressions) -> Motion | None:
    """The flow, scaled to move its own measure by one unit."""
    moved = moved_by(canvas, canvas.at_points(flow))[name] / _GAIN[name]
    if moved < 0.15:
        return None
    flow = flow / moved
    if name != "smile":
        return Motion(flow, _NO_FLOW, _NO_SHADING)
    behind = flow * (GRID[..., 1:] > canvas.points[at.NOSE_BASE, 1])
    if take.rigid_teeth:
        # The lips slide over the front teeth. Near the corners nothing lies behind them to
        # uncover, so the back teeth rise with the lips, and the dark corner widens.
        left, right = canvas.points[at.MOUTH_CORNERS, 0]
        along = np.abs(2 * GRID[..., :1] - left - right) / (right - left)
        behind *= smoothstep((along - [0.5, 0.25]) / [0.45, 0.4])
    return Motion(flow, behind, take.folds)


def _turn(canvas: Canvas, name: str, towards: tuple[int, int]) -> np.ndarray:
    """A turn about an axis in the plane of the outline, so that the outline barely moves."""
    nearness = canvas.points[at.OVAL, 2].mean() - canvas.points[:, 2]
    nearness = np.maximum(nearness, 0.25 * nearness)  # the ears and the hair behind stay put
    return np.outer(nearness * np.radians(UNITS[name]), towards)


def with_rigid_frame(canvas: Canvas, flow: np.ndarray, direction: str) -> np.ndarray:
    """The direction's flow, with the whole front of the frame moving as one."""
    if direction in ("eyes", "yaw"):  # lids move within a lens, and a turn only foreshortens it
        return flow
    unit, corners = canvas.eye_distance, canvas.points[[33, 263], :2]
    ends = corners + 0.2 * (corners - corners[::-1])
    frame = hull_mask(np.vstack([ends + np.array([0, drop * unit]) for drop in (-0.25, 0.35)]))
    held = 1 - smoothstep(distance_from(frame) / unit / 0.45)[..., None]
    if direction != "brow":
        return flow * (1 - held) + held * flow[frame > 0].mean(axis=0)
    # The upper rim lies on the brows, so the frame rides up with them, and the eyes stay behind.
    eyes = hull_mask(canvas.points[at.LEFT_EYE]) | hull_mask(canvas.points[at.RIGHT_EYE])
    clear = smoothstep(distance_from(eyes) / unit / 0.15)[..., None]
    ride = canvas.at_points(flow)[at.LEFT_BROW + at.RIGHT_BROW].mean(axis=0)
    return flow * (1 - held) + held * clear * ride
