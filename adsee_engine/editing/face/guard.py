"""The limits that an edit must keep, measured on its finished pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.editor import MOVING
from adsee_engine.faces.identity import identity_vector
from adsee_engine.faces.measures import shape_measures, skin_tone
from adsee_engine.faces.mesh import Face, fit_mesh, mesh_square

MAX_FACES = 5
MIN_WIDTH = 56  # pixels
MAX_TURN = 38  # degrees of pitch or yaw
MAX_IDENTITY_DISTANCE = 0.28
MAX_SKIN_SHIFT = 3.0  # CIELAB distance
MAX_STRETCH = 0.6
MAX_SHAPE_ERROR = 0.03  # of the inversion, as a share of the aligned crop


@dataclass(frozen=True)
class Likeness:
    identity: np.ndarray
    skin: np.ndarray


@dataclass(frozen=True)
class Drift:
    identity_distance: float
    skin_shift: float

    @property
    def excess(self) -> float:
        """Above 1 when a limit is broken."""
        return max(self.identity_distance / MAX_IDENTITY_DISTANCE, self.skin_shift / MAX_SKIN_SHIFT)


def likeness(pixels: np.ndarray, face: Face) -> Likeness:
    return Likeness(identity_vector(pixels, face), skin_tone(pixels, face))


def drift(original: Likeness, edited: np.ndarray, face: Face) -> Drift:
    """How far the face that was at `face` has moved from who it was."""
    # The recogniser aligns the face itself, and another crop would only add noise to the distance.
    moved = fit_mesh(edited, mesh_square(face.points), rough=True)
    now = Likeness(identity_vector(edited, face), skin_tone(edited, moved))
    return Drift(
        float(np.linalg.norm(now.identity - original.identity)),
        float(np.linalg.norm(now.skin - original.skin)),
    )


def picture_refusal(face_count: int) -> str | None:
    if face_count == 0:
        return "No face was found."
    if face_count > MAX_FACES:
        return f"There are more than {MAX_FACES} faces."
    return None


def face_refusal(face: Face, picture_shape: tuple[int, ...]) -> str | None:
    """Why this face cannot be edited, as far as its mesh alone shows."""
    flat = face.points[:, :2]
    if face.width < MIN_WIDTH:
        return f"The face is {face.width:.0f} px wide; an edit needs {MIN_WIDTH}."
    if np.abs(shape_measures(face.points)[3:]).max() > MAX_TURN:
        return f"The face is turned more than {MAX_TURN}° from the camera."
    if ((flat < 0) | (flat >= picture_shape[1::-1])).any(axis=1).mean() > 0.05:
        return "The face is cut off by the edge of the picture."
    return None


def face_refusals(creative: Creative, faces: Sequence[Face]) -> list[str | None]:
    """For each face, why it cannot be edited, as far as can be told without an editor."""
    for_all = picture_refusal(len(faces)) if creative.still else MOVING
    return [for_all or face_refusal(face, creative.pixels.shape) for face in faces]
