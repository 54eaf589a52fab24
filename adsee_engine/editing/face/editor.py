"""Edit the faces of one picture: prepare it once, then render and check any sizes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.editor import Control, Editor
from adsee_engine.editing.face import guard
from adsee_engine.editing.face.anatomy import Anatomy
from adsee_engine.editing.face.canvas import (
    Canvas,
    canvas_for,
    distance_from,
    hull_mask,
    smoothstep,
)
from adsee_engine.editing.face.coverings import find_coverings, layout_edges
from adsee_engine.editing.face.motion import Actor, face_motions
from adsee_engine.editing.face.rig import Rig, RiggedPicture, stretch
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import MEASURES
from adsee_engine.features.record import FACE_MEASURES, Parts
from adsee_engine.settings import Settings

_NATURAL = 2.5  # standard deviations; a search makes a broad grin no broader than this
_MAX_COVERED = 0.1  # share of a direction's motion that may be held still under a covering
_WEAKEST = 0.3  # an edit that passes only below this share of itself is refused
_OF_THE_EYES = ("eyes", "gaze", "gaze_side")
# How much of one unit of each direction the face networks read back, as a mean over portraits.
_READ_AS = (0.76, 0.63, 0.8, 0.66, 0.59, 0.25, 0.42, 0.54)


class FaceEditor(Editor):
    """It has a control for each face, from left to right, and each of its directions."""

    kind = "face"

    def __init__(
        self, creative: Creative, settings: Settings, faces: Sequence[Face] | None = None
    ) -> None:
        super().__init__(creative, settings)
        self.faces = list(find_faces(self.pixels) if faces is None else faces)
        if refusal := guard.picture_refusal(len(self.faces)):
            raise EditRefusedError(refusal)

    def by_face(self, sizes: np.ndarray) -> np.ndarray:
        return sizes.reshape(len(self.faces), -1)

    def face_variant(
        self, sizes: np.ndarray, pixels: np.ndarray, drifts: Sequence[guard.Drift]
    ) -> Variant:
        return replace(
            self.variant(sizes, pixels),
            directions=self.names,
            coefficients=self.by_face(sizes).tolist(),
            identity_distance=max((drift.identity_distance for drift in drifts), default=0),
        )

    def applied(self, variant: Variant) -> np.ndarray:
        return np.ravel(variant.coefficients)


class MeshEditor(FaceEditor):
    """Moves the photo's own pixels. Its sizes are in standard deviations among faces."""

    def __init__(
        self, creative: Creative, settings: Settings, faces: Sequence[Face] | None = None
    ) -> None:
        super().__init__(creative, settings, faces)
        actor, rigs, controls = self.actor(settings), [], []
        for part, face in enumerate(self.faces):
            rig, refusals = _prepare(self.pixels, creative.alpha, face, self.faces, actor)
            rigs.append(rig)
            whose = f"Face {part + 1}: " * (len(self.faces) > 1)
            for name, now in zip(MEASURES, standard_measures(self.pixels, face), strict=True):
                low, high = min(-_NATURAL - now, 0), max(_NATURAL - now, 0)
                refusal = whose + refusals[name] if name in refusals else ""
                controls.append(Control(name, part, low, high, refusal))
        self.name, self.controls = actor.name, controls
        self.rigged = RiggedPicture(self.pixels, rigs)
        if not self.allowed.any():
            raise EditRefusedError(self.refusal(~self.allowed))

    @staticmethod
    def actor(settings: Settings) -> Actor:
        return Anatomy()

    def render(self, sizes: np.ndarray) -> np.ndarray:
        return self.rigged.render(sizes)

    def apply(self, sizes: np.ndarray) -> Variant:
        """Each face's edit is weakened until it passes the guard."""
        asked = self.by_face(sizes.ravel() * self.allowed)
        if sizes.any() and not asked.any():
            raise EditRefusedError(self.refusal(sizes != 0))
        moving = np.flatnonzero(asked.any(axis=1)).tolist()
        shares = np.ones(len(self.faces))
        for index, rig in enumerate(self.rigged.rigs):
            if motion := rig.motion(asked[index]):
                shares[index] = guard.MAX_STRETCH / max(stretch(motion.flow), guard.MAX_STRETCH)
        while shares.min() >= _WEAKEST:
            applied = np.round(asked * shares[:, None], 2)
            pixels = self.render(applied)
            drifts = [guard.drift(self._likenesses[i], pixels, self.faces[i]) for i in moving]
            if all(drift.excess <= 1 for drift in drifts):
                return self.face_variant(applied, pixels, drifts)
            shares[moving] *= [1 if d.excess <= 1 else 0.9 / d.excess for d in drifts]
        raise EditRefusedError(
            "Even at a third of its strength, this edit would distort the face or change who it "
            "is. Ask for less."
        )

    def slopes(self) -> Parts:
        """Each direction moves its own measure, and each face counts by its area."""
        areas = np.square([face.width for face in self.faces])
        own = np.eye(len(MEASURES), len(FACE_MEASURES)) * np.array(_READ_AS)[:, None]
        return {"measures": np.kron((areas / areas.sum())[:, None], own)}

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
            off_layout = _clear_of(layout_edges(pixels, alpha, canvas), canvas)
    except EditRefusedError as error:
        return Rig(face, {}), dict.fromkeys(MEASURES, str(error))

    clear_of = {covering: _clear_of(mask, canvas) for covering, mask in covered.result().items()}
    on_face = hull_mask(canvas.outline(1.0))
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
