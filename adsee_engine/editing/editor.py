"""Edit the faces of one picture: prepare it once, then render and check any coefficients."""

import copy
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from adsee_engine.editing import guard
from adsee_engine.editing.canvas import Canvas, canvas_for, distance_from, hull_mask, smoothstep
from adsee_engine.editing.coverings import find_coverings, layout_edges
from adsee_engine.editing.motion import Actor, face_motions
from adsee_engine.editing.rig import Rig, render
from adsee_engine.editing.transfer import stretch
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import MEASURES

MAX_COEFFICIENT = 3.0
_MAX_COVERED = 0.1  # share of a direction's motion that may be held still under a covering
_WEAKEST = 0.3  # an edit that passes only below this share of itself is refused
_OF_THE_EYES = ("eyes", "gaze", "gaze_side")


@dataclass(frozen=True)
class Edit:
    pixels: np.ndarray
    coefficients: np.ndarray  # (faces, directions), as applied
    identity_distance: float  # of the face that moved furthest

    def weaker_than(self, asked: np.ndarray) -> bool:
        """Whether the guard took more off than rounding to two places does."""
        return not np.allclose(self.coefficients, asked, atol=0.006)


class FaceEditor:
    """Coefficients have shape (faces, directions), in standard deviations among faces."""

    directions: tuple[str, ...] = MEASURES

    def __init__(
        self,
        pixels: np.ndarray,
        faces: Sequence[Face],
        actor: Actor,
        *,
        alpha: np.ndarray | None = None,
    ) -> None:
        if refusal := guard.picture_refusal(len(faces)):
            raise EditRefusedError(refusal)
        self.name, self.pixels, self.faces = actor.name, pixels, list(faces)
        prepared = [_prepare(pixels, alpha, face, faces, actor) for face in faces]
        self.rigs = [rig for rig, _ in prepared]
        self.refusals = [why for _, why in prepared]  # for each direction that is not allowed
        self.allowed = np.array([[name in rig.motions for name in MEASURES] for rig in self.rigs])
        if not self.allowed.any():
            raise EditRefusedError(self.refusal(~self.allowed))

    def refusal(self, wanted: np.ndarray) -> str:
        """Why the wanted (faces, directions) that are not allowed cannot be edited."""
        reasons = (
            (f"Face {face + 1}: " if len(self.faces) > 1 else "")
            + self.refusals[face][MEASURES[direction]]
            for face, direction in np.argwhere(wanted & ~self.allowed)
        )
        return " ".join(dict.fromkeys(reasons))

    def render(self, coefficients: np.ndarray) -> np.ndarray:
        return render(self.pixels, self.rigs, coefficients)

    def edit(self, coefficients: np.ndarray) -> Edit:
        """The picture, with each face's edit weakened until it passes the guard."""
        asked = coefficients * self.allowed
        if coefficients.any() and not asked.any():
            raise EditRefusedError(self.refusal(coefficients != 0))
        moving = np.flatnonzero(asked.any(axis=1))
        shares = np.ones(len(self.faces))
        for index, rig in enumerate(self.rigs):
            if motion := rig.motion(asked[index]):
                shares[index] = guard.MAX_STRETCH / max(stretch(motion.flow), guard.MAX_STRETCH)
        while shares.min() >= _WEAKEST:
            applied = np.round(asked * shares[:, None], 2)
            pixels = self.render(applied)
            drifts = [guard.drift(self._likenesses[i], pixels, self.faces[i]) for i in moving]
            if all(drift.excess <= 1 for drift in drifts):
                return Edit(pixels, applied, max((d.identity_distance for d in drifts), default=0))
            shares[moving] *= [1 if d.excess <= 1 else 0.9 / d.excess for d in drifts]
        raise EditRefusedError(
            "Even at a third of its strength, this edit would distort the face or change who it "
            "is. Ask for less."
        )

    def reduced(self, face_width: float) -> Self:
        """The same editor on a smaller copy, whose narrowest editable face has this width."""
        scale = face_width / min(rig.face.width for rig in self.rigs if rig.motions)
        if scale > 0.8:
            return self
        small = copy.copy(self)
        small.pixels = cv2.resize(self.pixels, None, None, scale, scale, cv2.INTER_AREA)
        small.faces = [face.scaled(scale) for face in self.faces]
        small.rigs = [replace(r, face=f) for r, f in zip(self.rigs, small.faces, strict=True)]
        return small

    @cached_property
    def _likenesses(self) -> list[guard.Likeness]:
        return [guard.likeness(self.pixels, face) for face in self.faces]


def _prepare(
    pixels: np.ndarray, alpha: np.ndarray | None, face: Face, faces: Sequence[Face], actor: Actor
) -> tuple[Rig, dict[str, str]]:
    canvas = canvas_for(face)
    try:
        if refusal := guard.face_refusal(face, pixels.shape):
            raise EditRefusedError(refusal)
        with ThreadPoolExecutor(1) as beside:  # the two share no network
            others = [other for other in faces if other is not face]
            covered = beside.submit(find_coverings, pixels, canvas, others)
            possible = face_motions(pixels, face, canvas, actor)
    except EditRefusedError as error:
        return Rig(face, {}), dict.fromkeys(MEASURES, str(error))

    clear_of = {covering: _clear_of(mask, canvas) for covering, mask in covered.result().items()}
    on_face = hull_mask(canvas.outline(1.0))
    off_layout = _clear_of(layout_edges(pixels, alpha, canvas), canvas)
    motions, refusals = {}, {}
    for name, motion in possible.items():
        if motion is None:
            shut = name.startswith("gaze")
            refusals[name] = "The eyes are shut." if shut else f"This face cannot act out {name}."
            continue
        for covering, free in clear_of.items():
            if covering == "dark glasses" and name not in _OF_THE_EYES:
                continue
            effort = motion.effort * on_face
            if (effort * (1 - free)).sum() > _MAX_COVERED * effort.sum():
                refusals[name] = f"Changing {name} would bend {covering} over the face."
                break
            motion = motion.times(free)
        else:
            motions[name] = motion.times(off_layout)
    return Rig(face, motions), refusals


def _clear_of(mask: np.ndarray, canvas: Canvas) -> np.ndarray:
    """Exactly 0 on the mask, rising smoothly to 1 away from it."""
    return smoothstep((distance_from(mask) - 2) / (0.3 * canvas.eye_distance))
