"""Everything that the predictor sees of a picture. Ads and their edits take this same path."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.mesh import Face
from adsee_engine.features.embeddings import embed_images
from adsee_engine.features.face_parts import Parts, face_features
from adsee_engine.features.multimedia.extract import multimedia_features
from adsee_engine.features.objects import detect_objects
from adsee_engine.features.record import FACE_PARTS, PICTURE_PARTS
from adsee_engine.settings import DEFAULTS, Settings


@dataclass(frozen=True)
class PictureFeatures:
    parts: Parts
    faces: list[list[Face]]  # empty unless a part needed them


def creative_features(
    creatives: Sequence[Creative],
    settings: Settings = DEFAULTS,
    parts: Collection[str] = PICTURE_PARTS,
) -> PictureFeatures:
    measured = creatives if "multimedia" in parts else []
    # The multimedia features share no network with the rest, so they are measured meanwhile.
    with ThreadPoolExecutor(1) as beside:
        rows = beside.map(multimedia_features, measured)
        found = picture_features([creative.pixels for creative in creatives], settings, parts)
        if measured:
            found.parts["multimedia"] = np.stack(list(rows))
    return found


def picture_features(
    pictures: Sequence[np.ndarray],
    settings: Settings = DEFAULTS,
    parts: Collection[str] = PICTURE_PARTS,
) -> PictureFeatures:
    """Those of the named parts that pixels alone give, which is all but the multimedia ones."""
    makers = {"image": embed_images, "objects": detect_objects, "fingerprint": fingerprints}
    with ThreadPoolExecutor(1) as beside:  # finding faces needs no torch, so it runs meanwhile
        finding = beside.map(find_faces, pictures if set(FACE_PARTS) & set(parts) else [])
        found = {name: make(pictures) for name, make in makers.items() if name in parts}
        faces = list(finding)
    return PictureFeatures(
        found | (face_features(pictures, faces, settings) if faces else {}), faces
    )


def fingerprints(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """Each picture's coarse pattern of light and dark, at unit length."""
    rows = []
    for pixels in pictures:
        small = cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA).astype(np.float32)
        waves = cv2.dct(small.mean(axis=-1))[:8, :8] * np.add.outer(np.arange(8), np.arange(8))
        rows.append(waves.ravel() / max(float(np.linalg.norm(waves)), 1.0))
    return np.array(rows, dtype=np.float32)
