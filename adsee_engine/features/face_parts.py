"""What the predictor sees of an ad's faces: their number, their latents and their measures."""

from collections.abc import Sequence

import numpy as np
import torch

from adsee_engine.editing.encoder import crop_inputs
from adsee_engine.editing.generator import Pictured, face_generator
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.mesh import Face
from adsee_engine.features.persons import isolated
from adsee_engine.features.record import CONCATENATED_FACES, FACE_MEASURES, widths
from adsee_engine.settings import Settings
from adsee_engine.weights.batches import batched
from adsee_engine.weights.networks import resnet

Parts = dict[str, np.ndarray]  # fields of AdFeatures, each with one row for each picture


def face_features(
    pictures: Sequence[np.ndarray], faces: Sequence[Sequence[Face]], settings: Settings
) -> Parts:
    counts = [len(found) for found in faces]
    latents = np.full((len(pictures), widths(settings)["face_latents"]), np.nan, dtype=np.float32)
    pictured = [
        each
        for pixels, found in zip(pictures, faces, strict=True)
        for each in isolated(pixels, found, settings.person_masks)
    ]
    codes = np.split(_latents(pictured, settings), np.cumsum(counts)[:-1]) if pictured else []
    for row in np.flatnonzero(counts).tolist():
        latents[row] = pooled(codes[row], settings.pooling)
    face_count = np.array(counts, dtype=np.float32)[:, None]
    return {"face_count": face_count, "face_latents": latents} | face_measures(pictures, faces)


def face_measures(pictures: Sequence[np.ndarray], faces: Sequence[Sequence[Face]]) -> Parts:
    measures = np.full((len(pictures), len(FACE_MEASURES)), np.nan, dtype=np.float32)
    for row, (pixels, found) in enumerate(zip(pictures, faces, strict=True)):
        if found:
            areas = np.square([face.width for face in found])
            each = [standard_measures(pixels, face) for face in found]
            share = areas.max() / np.prod(pixels.shape[:2])
            measures[row] = [*np.average(each, axis=0, weights=areas), np.log10(share) + 1]
    return {"measures": measures}


def pooled(codes: np.ndarray, pooling: str) -> np.ndarray:
    """One row from a row for each face. Concatenation runs from the left, padded with zeros."""
    if pooling == "concatenated":
        kept = codes[:CONCATENATED_FACES]
        return np.pad(kept, ((0, CONCATENATED_FACES - len(kept)), (0, 0))).ravel()
    return codes.max(axis=0) if pooling == "max" else codes.mean(axis=0)


@torch.inference_mode()
def _latents(faces: Sequence[Pictured], settings: Settings) -> np.ndarray:
    if settings.commercial:
        network = resnet()
        found = batched(lambda batch: network(crop_inputs(batch)).pooler_output.flatten(1), faces)
        return found.cpu().numpy()
    return face_generator(settings.generator).latents(faces)
