"""A picture's faces, prepared so that any edit renders quickly and with no model."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load, save

from adsee_engine.editing.canvas import Canvas, canvas_for
from adsee_engine.editing.transfer import Motion, transfer
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import MEASURES


@dataclass(frozen=True)
class Rig:
    face: Face
    motions: dict[str, Motion]  # for the directions that it can take

    @property
    def canvas(self) -> Canvas:
        return canvas_for(self.face)

    def motion(self, coefficients: np.ndarray) -> Motion | None:
        """None when nothing moves. A direction that the face cannot take stays still."""
        parts = [
            self.motions[name].times(value)
            for name, value in zip(MEASURES, coefficients, strict=True)
            if value and name in self.motions
        ]
        return functools.reduce(operator.add, parts) if parts else None


def render(pixels: np.ndarray, rigs: Sequence[Rig], coefficients: np.ndarray) -> np.ndarray:
    """The picture with (faces, directions) coefficients applied, unchecked."""
    pixels = pixels.copy()
    for rig, values in zip(rigs, coefficients, strict=True):
        if motion := rig.motion(values):
            transfer(pixels, rig.canvas, motion)
    return pixels


def rig_to_bytes(rig: Rig) -> bytes:
    arrays = {"points": rig.face.points, "irises": rig.face.irises}
    for name, motion in rig.motions.items():
        arrays[name] = np.dstack([motion.flow, motion.behind, motion.shading]).astype(np.float16)
    return save({name: np.ascontiguousarray(values) for name, values in arrays.items()})


def rig_from_bytes(data: bytes) -> Rig:
    arrays = load(data)
    face = Face(arrays.pop("points"), arrays.pop("irises"), presence=np.inf)
    layers = {name: values.astype(np.float32) for name, values in arrays.items()}
    return Rig(face, {n: Motion(v[..., :2], v[..., 2:4], v[..., 4]) for n, v in layers.items()})
