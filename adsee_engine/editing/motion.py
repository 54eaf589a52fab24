"""How one real face moves along each named direction.

The generator acts out each expression on the face's inversion. The change in its mesh is carried
to the same points of the real mesh, so it lands on the real lips and lids even where the
inversion's sit elsewhere. Pose is a rotation of the real mesh, which cannot reshape the face.
"""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from scipy.spatial import KDTree

from adsee_engine.editing.canvas import Canvas, hull_mask, sample, smoothstep
from adsee_engine.editing.directions import LIPS_APART, measure_spreads, named_step
from adsee_engine.editing.encoder import encoder
from adsee_engine.editing.mobilestylegan import to_pixels
from adsee_engine.editing.preview import generated_face, preview
from adsee_engine.editing.transfer import Motion, stretch
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import MEASURES, head_axes, head_frame, mouth_gap, raw_measures
from adsee_engine.weights.device import device

_EXPRESSIONS = MEASURES[:3]
_SMOOTH_ENOUGH = 0.33  # stretch for one standard deviation
_ACTED = 1.5  # standard deviations to each side
_GAP_CHANGE = 0.14  # share of the real gap between the lips, for each standard deviation of smile
_SMOOTHING = {"smile": 0.035, "eyes": 0.016, "brow": 0.05, "pitch": 0.1, "yaw": 0.12}
_STILL = [*at.EYE_CORNERS, at.FOREHEAD, at.NOSE_BRIDGE, at.LEFT_TEMPLE, at.RIGHT_TEMPLE, 6, 197]


@dataclass(frozen=True)
class _Acted:
    pictures: np.ndarray  # the renders to each side
    points: list[np.ndarray]  # and their meshes

    def shift(self, canvas: Canvas) -> np.ndarray:
        """The change for one step, as (468, 2) moves of the real face's points."""
        before, after = (head_frame(mesh) for mesh in self.points)
        change = (after - before) / (2 * _ACTED)
        change -= change[_STILL].mean(axis=0)
        return change @ head_axes(canvas.points)[:, :2] * canvas.eye_distance


def face_motions(
    canvas: Canvas, w_plus: torch.Tensor, *, glasses: bool
) -> dict[str, Motion | None]:
    """None for a direction that the generator could not act out for this face."""
    motions = _motions(canvas, _act_all(w_plus), glasses=glasses)
    # An inversion may have put on dark glasses, or be at the end of its range already.
    if rough := [name for name in _EXPRESSIONS if _roughness(motions[name]) > _SMOOTH_ENOUGH]:
        typical = _motions(canvas, _average_face_acting(), glasses=glasses)
        motions |= {name: min(motions[name], typical[name], key=_roughness) for name in rough}
    return motions


def _roughness(motion: Motion | None) -> float:
    return stretch(motion.flow) if motion else np.inf


def _motions(
    canvas: Canvas, acted: dict[str, _Acted], *, glasses: bool
) -> dict[str, Motion | None]:
    x, y, _ = head_frame(canvas.points).T
    lower_face = smoothstep((y - 0.25) / 0.45)
    brows = smoothstep((-y - 0.08) / 0.14) * smoothstep((1.15 - np.abs(x)) / 0.35)
    brows[at.LEFT_EYE + at.RIGHT_EYE] = 0
    smile = _keep_teeth(canvas, acted["smile"].shift(canvas), acted[LIPS_APART].shift(canvas))
    shifts = {
        "smile": smile * lower_face[:, None],
        "eyes": _lids(canvas, acted["eyes"].shift(canvas)),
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
        shading = _folds(canvas, acted[name]) if name == "smile" else np.zeros_like(region)
        motions[name] = Motion(flow / float(moved), shading) if moved > 0.15 else None
    return motions


def _act_all(w_plus: torch.Tensor) -> dict[str, _Acted]:
    acted = {}
    for name in (*_EXPRESSIONS, LIPS_APART):
        step = _ACTED * named_step(name)
        pictures = to_pixels(preview(torch.stack([w_plus - step, w_plus + step])))
        acted[name] = _Acted(pictures, [generated_face(pixels).points for pixels in pictures])
    return acted


@functools.cache
def _average_face_acting() -> dict[str, _Acted]:
    return _act_all(torch.tensor(encoder().w_mean, device=device()))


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


def _lids(canvas: Canvas, shift: np.ndarray) -> np.ndarray:
    """Both eyes alike, up and down only. Lashes follow their lid; glasses are out of reach."""
    down = head_axes(canvas.points)[1, :2]
    drops = np.tile((shift[at.LEFT_EYE] + shift[at.RIGHT_EYE]) @ down / 2, 2)
    lids = canvas.points[at.LEFT_EYE + at.RIGHT_EYE, :2]
    distance, nearest = KDTree(lids).query(canvas.points[:, :2])
    follows = smoothstep((0.17 - distance / canvas.eye_distance) / 0.13)
    return np.outer(drops[nearest] * follows, down)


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


def _folds(canvas: Canvas, acted: _Acted) -> np.ndarray:
    """The generator's change in shading that no motion explains, on the cheeks alone."""
    where = canvas.spread(np.hstack([mesh[:, :2] for mesh in acted.points]), beyond=np.zeros(1))
    before, after = (
        sample(np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) + np.float32(20)), places)
        for pixels, places in zip(acted.pictures, np.split(where, 2, axis=-1), strict=True)
    )
    unit = canvas.eye_distance
    skin = hull_mask(canvas.outline(0.88))
    skin[: max(0, round(canvas.points[at.EYE_CORNERS, 1].mean() + 0.45 * unit))] = 0
    for part in (at.OUTER_LIPS, [at.NOSE_BRIDGE, at.NOSE_BASE, 64, 294]):
        skin[hull_mask(canvas.points[part], margin=0.08 * unit) > 0] = 0
    weight = skin.astype(np.float32)
    change = np.clip((after - before) / (2 * _ACTED), -0.12, 0.12) * weight
    broad = canvas.blur(change, 0.15) / (canvas.blur(weight, 0.15) + 1e-3)
    return canvas.blur(change - broad * weight, 0.03)
