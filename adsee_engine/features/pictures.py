"""Everything that the predictor sees of a picture. Ads and their edits take this same path."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.editing.directions import standard_measures
from adsee_engine.editing.encoder import encode_faces
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.mesh import Face
from adsee_engine.features.embeddings import embed_images
from adsee_engine.features.objects import detect_objects
from adsee_engine.features.record import WIDTHS

Parts = dict[str, np.ndarray]  # fields of AdFeatures, each with one row for each picture


@dataclass(frozen=True)
class PictureFeatures:
    parts: Parts
    faces: list[list[Face]]


def picture_features(pictures: Sequence[np.ndarray]) -> PictureFeatures:
    found = changeable_features(pictures)
    fixed = {
        "objects": detect_objects(pictures),
        "fingerprint": np.stack([fingerprint(pixels) for pixels in pictures]),
    }
    return PictureFeatures(found.parts | fixed, found.faces)


def changeable_features(pictures: Sequence[np.ndarray]) -> PictureFeatures:
    """The parts that a face edit can change."""
    faces = [find_faces(pixels) for pixels in pictures]
    return PictureFeatures(
        face_features(pictures, faces) | {"image": embed_images(pictures)}, faces
    )


def face_features(pictures: Sequence[np.ndarray], faces: Sequence[Sequence[Face]]) -> Parts:
    counts = [len(found) for found in faces]
    pairs = [
        (pixels, face) for pixels, found in zip(pictures, faces, strict=True) for face in found
    ]
    codes = np.split(encode_faces(pairs), np.cumsum(counts)[:-1])
    latents = np.full((len(pictures), WIDTHS["face_latents"]), np.nan, dtype=np.float32)
    measures = np.full((len(pictures), WIDTHS["measures"]), np.nan, dtype=np.float32)
    for row in np.flatnonzero(counts).tolist():
        areas = np.square([face.width for face in faces[row]])
        each = [standard_measures(face.points) for face in faces[row]]
        share = areas.max() / np.prod(pictures[row].shape[:2])
        latents[row] = codes[row].max(axis=0)
        measures[row] = [*np.average(each, axis=0, weights=areas), np.log10(share) + 1]
    face_count = np.array(counts, dtype=np.float32)[:, None]
    return {"face_count": face_count, "face_latents": latents, "measures": measures}


def fingerprint(pixels: np.ndarray) -> np.ndarray:
    """The picture's coarse pattern of light and dark, at unit length."""
    small = cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA).astype(np.float32)
    waves = cv2.dct(small.mean(axis=-1))[:8, :8] * np.add.outer(np.arange(8), np.arange(8))
    return (waves / max(float(np.linalg.norm(waves)), 1.0)).astype(np.float32).ravel()
