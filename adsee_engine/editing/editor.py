"""Edit the faces of one picture: prepare it once, then render any coefficients quickly."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from adsee_engine.editing import guard
from adsee_engine.editing.canvas import Canvas, canvas_for, hull_mask, smoothstep
from adsee_engine.editing.coverings import find_coverings, layout_edges
from adsee_engine.editing.inversion import invert
from adsee_engine.editing.motion import face_motions, scaled
from adsee_engine.editing.transfer import Motion, stretch, transfer
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.glasses import wears_glasses
from adsee_engine.faces.measures import MEASURES
from adsee_engine.faces.mesh import Face

MAX_COEFFICIENT = 3.0
_MAX_COVERED = 0.1  # share of a direction's motion that may be held still under a covering
_WEAKEST = 0.3  # an edit that passes only below this share of itself is refused


@dataclass(frozen=True)
class Edit:
    pixels: np.ndarray
    coefficients: np.ndarray  # (faces, directions), as applied
    identity_distance: float  # of the face that moved furthest

    def weaker_than(self, asked: np.ndarray) -> bool:
        """Whether the guard took more off than rounding to two places does."""
        return not np.allclose(self.coefficients, asked, atol=0.006)


@dataclass(frozen=True)
class PreparedFace:
    face: Face
    canvas: Canvas
    motions: dict[str, Motion]
    refusals: dict[str, str]  # why each of the other directions is not possible

    def motion(self, coefficients: np.ndarray) -> Motion:
        parts = [
            scaled(name, self.motions[name], value)
            for name, value in zip(MEASURES, coefficients, strict=True)
            if value
        ]
        return Motion(
            np.sum([part.flow for part in parts], axis=0),
            np.sum([part.shading for part in parts], axis=0),
        )


class FaceEditor:
    """Coefficients have shape (faces, directions), in standard deviations among faces."""

    name = "mobilestylegan-transfer"
    directions: tuple[str, ...] = MEASURES

    def __init__(
        self, pixels: np.ndarray, faces: Sequence[Face], *, alpha: np.ndarray | None = None
    ) -> None:
        if refusal := guard.picture_refusal(len(faces)):
            raise EditRefusedError(refusal)
        self.pixels = pixels
        self.faces = [
            _prepare(pixels, alpha, face, [other for other in faces if other is not face])
            for face in faces
        ]
        self.allowed = np.array([[name in f.motions for name in MEASURES] for f in self.faces])
        if not self.allowed.any():
            raise EditRefusedError(self.refusal(~self.allowed))

    def refusal(self, wanted: np.ndarray) -> str:
        """Why the wanted (faces, directions) that are not allowed cannot be edited."""
        reasons = (
            (f"Face {face + 1}: " if len(self.faces) > 1 else "")
            + self.faces[face].refusals[MEASURES[direction]]
            for face, direction in np.argwhere(wanted & ~self.allowed)
        )
        return " ".join(dict.fromkeys(reasons))

    def render(self, coefficients: np.ndarray) -> np.ndarray:
        """The picture, unchecked. A direction that is not allowed stays still."""
        pixels = self.pixels.copy()
        for prepared, values in zip(self.faces, coefficients * self.allowed, strict=True):
            if values.any():
                transfer(pixels, prepared.canvas, prepared.motion(values))
        return pixels

    def edit(self, coefficients: np.ndarray) -> Edit:
        """The picture, with each face's edit weakened until it passes the guard."""
        asked = coefficients * self.allowed
        if coefficients.any() and not asked.any():
            raise EditRefusedError(self.refusal(coefficients != 0))
        moving = np.flatnonzero(asked.any(axis=1))
        shares = np.ones(len(self.faces))
        for index in moving:
            strain = stretch(self.faces[index].motion(asked[index]).flow)
            shares[index] = guard.MAX_STRETCH / max(strain, guard.MAX_STRETCH)
        while shares.min() >= _WEAKEST:
            applied = np.round(asked * shares[:, None], 2)
            pixels = self.render(applied)
            drifts = [guard.drift(self._likenesses[i], pixels, self.faces[i].face) for i in moving]
            if all(drift.excess <= 1 for drift in drifts):
                return Edit(pixels, applied, max((d.identity_distance for d in drifts), default=0))
            shares[moving] *= [1 if d.excess <= 1 else 0.9 / d.excess for d in drifts]
        raise EditRefusedError(
            "Even at a third of its strength, this edit would distort the face or change who it "
            "is. Ask for less."
        )

    def reduced(self, face_width: float) -> Self:
        """The same editor on a smaller copy, whose narrowest editable face has this width."""
        scale = face_width / min(f.face.width for f in self.faces if f.motions)
        if scale > 0.8:
            return self
        small = copy.copy(self)
        small.pixels = cv2.resize(self.pixels, None, None, scale, scale, cv2.INTER_AREA)
        small.faces = []
        for prepared in self.faces:
            face = replace(prepared.face, points=(prepared.face.points + 0.5) * scale - 0.5)
            small.faces.append(replace(prepared, face=face, canvas=canvas_for(face)))
        return small

    @cached_property
    def _likenesses(self) -> list[guard.Likeness]:
        return [guard.likeness(self.pixels, prepared.face) for prepared in self.faces]


def _prepare(
    pixels: np.ndarray, alpha: np.ndarray | None, face: Face, others: Sequence[Face]
) -> PreparedFace:
    canvas = canvas_for(face)
    if refusal := guard.face_refusal(face, pixels.shape):
        return PreparedFace(face, canvas, {}, dict.fromkeys(MEASURES, refusal))
    inversion = invert(pixels, face)
    if inversion.shape_error > guard.MAX_SHAPE_ERROR:
        refusal = "The generator could not match this face closely enough."
        return PreparedFace(face, canvas, {}, dict.fromkeys(MEASURES, refusal))

    coverings = find_coverings(pixels, canvas, others)
    on_face = hull_mask(canvas.outline(1.0))
    off_layout = _clear_of(layout_edges(pixels, alpha, canvas), canvas)
    motions, refusals = {}, {}
    glasses = wears_glasses(pixels, face)
    for name, motion in face_motions(canvas, inversion.w_plus, glasses=glasses).items():
        if motion is None:
            refusals[name] = f"The generator could not act out {name} on this face."
            continue
        effort = np.square(motion.flow).sum(axis=-1) * on_face
        for covering, mask in coverings.items():
            if covering == "dark glasses" and name != "eyes":
                continue
            free = _clear_of(mask, canvas)
            if (effort * (1 - free)).sum() > _MAX_COVERED * effort.sum():
                refusals[name] = f"Changing {name} would bend {covering} over the face."
                break
            motion = motion.times(free)
        else:
            motions[name] = motion.times(off_layout)
    return PreparedFace(face, canvas, motions, refusals)


def _clear_of(mask: np.ndarray, canvas: Canvas) -> np.ndarray:
    """Exactly 0 on the mask, rising smoothly to 1 away from it."""
    away = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 5) - 2
    return smoothstep(away / (0.3 * canvas.eye_distance))
