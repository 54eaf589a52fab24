"""How lids and irises move, and where the eyes must turn to look at something."""

import numpy as np
from scipy.spatial import KDTree

from adsee_engine.editing.face.canvas import GRID, SIZE, Canvas, smoothstep
from adsee_engine.editing.face.rig import Motion
from adsee_engine.faces import points as at
from adsee_engine.faces.measures import UNITS, eye_distance, gaze, head_axes, shape_measures
from adsee_engine.faces.mesh import Face

# In eye distances, from the sizes of an adult's eye.
IRIS_RADIUS = 0.095
_EYEBALL_RADIUS = 0.19
_SHUT = 0.045  # with less than this between the lids, there is no iris to move
_UPPER_LID_FOLLOWS, _LOWER_LID_FOLLOWS = 0.9, 0.45  # shares of the iris's rise or fall
_LID_KEEPS_SHAPE = 0.5  # a real lid's arch also leans the way that the eye looks
_REACH = 0.17
# Where the irises are when a person looks into the lens: their height above the corners with the
# head level, and how far they swing against its pitch and its yaw, for each radian.
_AT_LENS_HEIGHT, _AT_LENS_SWING = 0.03, np.array([0.02, 0.09])
# The eye network draws the corners along with the iris, so it reads this share of a move, give
# or take so many units.
_READ_SHARE, _READ_NOISE = 0.5, 0.3
_GLANCE = np.radians(15)  # how far the eyes turn from the lens towards something in the picture


def lid_shift(canvas: Canvas, shift: np.ndarray, *, glasses: bool) -> np.ndarray:
    """The lids' moves up and down, alike for both eyes, with the lashes and skin following."""
    down = head_axes(canvas.points)[1, :2]
    drops = np.tile((shift[at.LEFT_EYE] + shift[at.RIGHT_EYE]) @ down / 2, 2)
    return _followed(canvas, np.outer(drops, down), reach=0.1 if glasses else _REACH)


def gaze_motions(canvas: Canvas, face: Face, *, glasses: bool) -> dict[str, Motion | None]:
    """Each iris moves whole, and the white stretches beside it.

    The lids follow it up and down. Sideways they slide along themselves, or the part of the iris
    that touches them would be left behind.
    """
    if shape_measures(canvas.points)[1] < _SHUT:
        return dict.fromkeys(("gaze", "gaze_side"))
    unit = canvas.eye_distance
    rise, step = UNITS["gaze"] * unit, UNITS["gaze_side"] * unit
    carried, (raised, slid) = np.zeros((SIZE, SIZE)), np.zeros((2, len(canvas.points), 2))
    lids = ((at.LEFT_UPPER_LID, at.LEFT_LOWER_LID), (at.RIGHT_UPPER_LID, at.RIGHT_LOWER_LID))
    for (upper, lower), (x, y) in zip(lids, canvas.square.to_crop(face.irises, SIZE), strict=True):
        left, right = sorted(canvas.points[[upper[0], upper[-1]], 0])
        rims = x - IRIS_RADIUS * unit, x + IRIS_RADIUS * unit
        # An iris that is already near a corner takes that corner along a little.
        stops = [min(left, rims[0] - 0.12 * unit), *rims, max(right, rims[1] + 0.12 * unit)]
        level = np.abs(GRID[..., 1] - y) < 0.25 * unit
        carried += np.interp(GRID[0, :, 0], stops, [0, 1, 1, 0]) * level
        for lid, share in ((upper, _UPPER_LID_FOLLOWS), (lower, _LOWER_LID_FOLLOWS)):
            across, height = canvas.points[lid, :2].T
            along = (across - left) / (right - left)
            raised[lid, 1] = -share * rise * 4 * along * (1 - along)
            slope = np.polyval(np.polyder(np.polyfit(across, height, 2)), across)
            slid[lid, 0] = step * np.interp(across, stops, [0, 1, 1, 0])
            slid[lid, 1] = _LID_KEEPS_SHAPE * slope * slid[lid, 0]
    slid = _followed(canvas, slid[at.LEFT_EYE + at.RIGHT_EYE], reach=_REACH)
    shifts = np.hstack([lid_shift(canvas, raised, glasses=glasses), slid])
    flows = canvas.blur(canvas.spread(shifts, beyond=np.zeros(1)), 0.016)
    irises = (canvas.blur(carried, 0.01)[..., None] * [0, -rise, step, 0]).astype(np.float32)
    unshaded = np.zeros((SIZE, SIZE), dtype=np.float32)
    return {
        "gaze": Motion(flows[..., :2], irises[..., :2], unshaded),
        "gaze_side": Motion(flows[..., 2:], irises[..., 2:], unshaded),
    }


def _followed(canvas: Canvas, moves: np.ndarray, *, reach: float) -> np.ndarray:
    """The moves of all the points, from those of the lids. `reach` is in eye distances."""
    lids = canvas.points[at.LEFT_EYE + at.RIGHT_EYE, :2]
    distance, nearest = KDTree(lids).query(canvas.points[:, :2])
    follows = smoothstep((1 - distance / canvas.eye_distance / reach) / 0.75)
    return moves[nearest] * follows[:, None]


def looking_at(face: Face, place: tuple[float, float] | None) -> dict[str, float]:
    """The gaze coefficients that turn the eyes to a place in the picture, or with None the lens."""
    pitch, yaw = np.radians(shape_measures(face.points)[3:])
    units = np.array([UNITS["gaze"], UNITS["gaze_side"]])
    at_lens = np.array([_AT_LENS_HEIGHT, 0]) - _AT_LENS_SWING * np.sin([pitch, yaw])
    off = (at_lens - gaze(face)) / units
    wanted = off / _READ_SHARE * off**2 / (off**2 + _READ_NOISE**2)  # leave a true gaze alone
    if place is not None:
        corners = face.points[at.EYE_CORNERS, :2]
        towards = complex(*(place - corners.mean(axis=0))) / complex(*(corners[3] - corners[0]))
        reach = min(abs(towards) * eye_distance(face.points) / face.width, 1)  # less, if close by
        turn = _EYEBALL_RADIUS * np.sin(_GLANCE * reach) * np.exp(1j * np.angle(towards))
        wanted += [-turn.imag, turn.real] / units
    return dict(zip(("gaze", "gaze_side"), wanted.round(1).tolist(), strict=True))
