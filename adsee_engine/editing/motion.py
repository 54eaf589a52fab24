"""How one real face moves along each named direction.

The generator acts out each expression on the face's inversion. The change in its mesh is carried
to the same points of the real mesh, so it lands on the real lips and lids even where the
inversion's sit elsewhere. Pose is a rotation of the real mesh, which cannot reshape the face.
"""

import cv2
import numpy as np
import torch
from scipy.spatial import KDTree

from adsee_engine.editing.acting import EXPRESSIONS, Acted, act_out, average_face_acting, folds
from adsee_engine.editing.canvas import Canvas, hull_mask, smoothstep
from adsee_engine.editing.directions import LIPS_APART, measure_spreads
from adsee_engine.editing.transfer import Motion, stretch
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import MEASURES, head_axes, head_frame, mouth_gap, raw_measures

_SMOOTH_ENOUGH = 0.36  # stretch for one standard deviation
# A warp uncovers no more teeth or iris, so lips and lids read as moving less than they do.
_GAIN = {"smile": 1.15, "eyes": 1.25}
_CURL = 0.04  # eye distances for each standard deviation of smile
_CLOSING = np.array([0, 1.2])  # across and down; lids close further than they can open
_GAP_CHANGE = 0.14  # share of the real gap between the lips, for each standard deviation of smile
_SMOOTHING = {"smile": 0.035, "eyes": 0.016, "brow": 0.05, "pitch": 0.1, "yaw": 0.12}


def face_motions(
    canvas: Canvas, w_plus: torch.Tensor, *, glasses: bool
) -> dict[str, Motion | None]:
    """None for a direction that the generator could not act out for this face."""
    motions = _motions(canvas, act_out(w_plus), glasses=glasses)
    # An inversion may have put on dark glasses, or be at the end of its range already.
    if rough := [name for name in EXPRESSIONS if _roughness(motions[name]) > _SMOOTH_ENOUGH]:
        typical = _motions(canvas, average_face_acting(), glasses=glasses)
        motions |= {name: min(motions[name], typical[name], key=_roughness) for name in rough}
    return motions


def scaled(name: str, motion: Motion, value: float) -> Motion:
    """The motion for `value` standard deviations along the direction."""
    # Lids that close cover the iris, so it must not narrow as it widened when they opened.
    axes = _CLOSING if name == "eyes" and value < 0 else np.ones(2)
    return Motion(motion.flow * (value * axes).astype(np.float32), motion.shading * float(value))


def _roughness(motion: Motion | None) -> float:
    return stretch(motion.flow) if motion else np.inf


def _motions(canvas: Canvas, acted: dict[str, Acted], *, glasses: bool) -> dict[str, Motion | None]:
    x, y, _ = head_frame(canvas.points).T
    lower_face = smoothstep((y - 0.25) / 0.45)
    brows = smoothstep((-y - 0.08) / 0.14) * smoothstep((1.15 - np.abs(x)) / 0.35)
    brows[at.LEFT_EYE + at.RIGHT_EYE] = 0
    smile = _keep_teeth(canvas, acted["smile"].shift(canvas), acted[LIPS_APART].shift(canvas))
    shifts = {
        "smile": smile * lower_face[:, None] + _curl(canvas) * _moved(canvas, smile)[0],
        "eyes": _lids(canvas, acted["eyes"].shift(canvas), reach=0.1 if glasses else 0.17),
        "brow": acted["brow"].shift(canvas) * brows[:, None],
        "pitch": _turn(canvas, towards=(0, -1)),
        "yaw": _turn(canvas, towards=(1, 0)),
    }
    flows = canvas.spread(np.hstack([shifts[name] for name in MEASURES]), beyond=np.zeros(1))
    region = canvas.region()
    motions: dict[str, Motion | None] = {}
    for index, name in enumerate(MEASURES):
        flow = canvas.blur(flows[..., 2 * index : 2 * index + 2], _SMOOTHING[name])
        if glasses and name in ("smile", "pitch"):  # a sideways turn only foreshortens them
            flow = _with_rigid_glasses(canvas, flow)
        flow *= region[..., None]
        moved = _moved(canvas, canvas.at_points(flow))[index]
        moved /= _GAIN.get(name, 1)
        shading = folds(canvas, acted[name]) if name == "smile" else np.zeros_like(region)
        motions[name] = Motion(flow / float(moved), shading) if moved > 0.15 else None
    return motions


def _shifted(canvas: Canvas, shift: np.ndarray) -> np.ndarray:
    return canvas.points + np.pad(shift, ((0, 0), (0, 1)))


def _moved(canvas: Canvas, shift: np.ndarray) -> np.ndarray:
    """What a shift does to each measure, in standard deviations."""
    moved = (raw_measures(_shifted(canvas, shift)) - raw_measures(canvas.points))[:3]
    # A flat shift has no depth for the pose measures to read; `_turn` is one unit by design.
    return np.append(moved / measure_spreads()[:3], [1.0, 1.0])


def _keep_teeth(canvas: Canvas, smile: np.ndarray, lips_apart: np.ndarray) -> np.ndarray:
    """The smile, with the lips parting only as far as the photo's own teeth can follow."""
    gap = mouth_gap(canvas.points)
    by_smile, by_parting = (mouth_gap(_shifted(canvas, s)) - gap for s in (smile, lips_apart))
    wanted = _GAP_CHANGE * gap * _moved(canvas, smile)[0]
    return smile + lips_apart * np.clip((wanted - by_smile) / max(by_parting, 1e-3), -1, 1)


def _curl(canvas: Canvas) -> np.ndarray:
    """Lifts the mouth's corners. The generator shows a smile mostly by teeth, which we cannot."""
    frontal = head_frame(canvas.points)[:, :2]
    left, right = frontal[at.MOUTH_CORNERS]
    x, y = (frontal - (left + right) / 2).T
    outwards = np.abs(2 * x / (right[0] - left[0]))
    lift = np.minimum(outwards, 1) ** 2 * smoothstep((2 - outwards) / 0.9)
    lift *= smoothstep(1.2 - np.abs(y) / 0.45)
    return np.outer(-_CURL * canvas.eye_distance * lift, head_axes(canvas.points)[1, :2])


def _lids(canvas: Canvas, shift: np.ndarray, *, reach: float) -> np.ndarray:
    """Both eyes alike. Lashes and skin follow their lid for `reach` eye distances."""
    across, down = head_axes(canvas.points)[:2, :2]
    drops = (shift[at.LEFT_EYE] + shift[at.RIGHT_EYE]) @ down / 2
    moves = []
    for eye in (at.LEFT_EYE, at.RIGHT_EYE):
        centred = canvas.points[eye, :2] - canvas.points[eye, :2].mean(axis=0)
        x, y = centred @ across, centred @ down
        # The middle of the eye widens as it opens, which keeps the iris nearly round.
        opening = (drops @ y) / (y @ y + 1)
        widening = 0.6 * opening * x * (1 - (x / np.abs(x).max()) ** 2)
        moves.append(np.outer(drops, down) + np.outer(widening, across))
    lids = canvas.points[at.LEFT_EYE + at.RIGHT_EYE, :2]
    distance, nearest = KDTree(lids).query(canvas.points[:, :2])
    follows = smoothstep((1 - distance / canvas.eye_distance / reach) / 0.75)
    return np.vstack(moves)[nearest] * follows[:, None]


def _turn(canvas: Canvas, *, towards: tuple[int, int]) -> np.ndarray:
    """A turn about an axis in the plane of the outline, so that the outline barely moves."""
    degrees = measure_spreads()[MEASURES.index("yaw" if towards[0] else "pitch")]
    nearness = canvas.points[at.OVAL, 2].mean() - canvas.points[:, 2]
    nearness = np.maximum(nearness, 0.25 * nearness)  # the ears and the hair behind stay put
    return np.outer(nearness * np.radians(degrees), towards)


def _with_rigid_glasses(canvas: Canvas, flow: np.ndarray) -> np.ndarray:
    """The flow, with the whole front of the frame moving as one piece."""
    unit, corners = canvas.eye_distance, canvas.points[[33, 263], :2]
    ends = corners + 0.2 * (corners - corners[::-1])
    frame = hull_mask(np.vstack([ends + np.array([0, drop * unit]) for drop in (-0.15, 0.3)]))
    away = cv2.distanceTransform(1 - frame, cv2.DIST_L2, 5) / unit
    held = 1 - smoothstep(away / 0.45)[..., None]
    return flow * (1 - held) + held * flow[frame > 0].mean(axis=0)
