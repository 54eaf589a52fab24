"""Everything that the predictor sees of a picture. Ads and their edits take this same path."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.creatives.lettering import Line, read_lines
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.mesh import Face, Pictured
from adsee_engine.features.embeddings import embed_images
from adsee_engine.features.meaning import embed_pictures
from adsee_engine.features.multimedia.extract import multimedia_features
from adsee_engine.features.objects import detect_objects
from adsee_engine.features.record import (
    CONCATENATED_FACES,
    FACE_MEASURES,
    FACE_PARTS,
    PICTURE_PARTS,
    Parts,
    widths,
)
from adsee_engine.settings import DEFAULTS, Settings
from adsee_engine.weights.batches import batch_size

_BATCH_PIXELS = 30_000_000


@dataclass(frozen=True)
class PictureFeatures:
    parts: Parts
    faces: list[list[Face]]  # empty unless a part needed them
    lines: list[list[Line]] = field(default_factory=list)  # likewise


def creative_features(
    creatives: Sequence[Creative],
    settings: Settings = DEFAULTS,
    parts: Collection[str] = PICTURE_PARTS,
) -> PictureFeatures:
    pictures = [creative.pixels for creative in creatives]

    def read_and_measure() -> tuple[list[list[Line]], Parts]:
        lines = [*map(read_lines, pictures)] if {"words", "multimedia"} & set(parts) else []
        if "multimedia" not in parts:
            return lines, {}
        return lines, {"multimedia": np.stack([*map(multimedia_features, creatives, lines)])}

    with ThreadPoolExecutor(1) as beside:  # that needs no torch, so it runs meanwhile
        reading = beside.submit(read_and_measure)
        found = picture_features(pictures, settings, parts)
        lines, measured = reading.result()
    if "words" in parts:
        texts = [" ".join(line.text for line in each) for each in lines]
        measured["words"] = embed_words(texts, settings)
    return replace(found, parts=found.parts | measured, lines=lines)


def embed_words(texts: Sequence[str], settings: Settings) -> np.ndarray:
    """A row of NaN for an empty one."""
    vectors = np.full((len(texts), widths(settings)["words"]), np.nan, dtype=np.float32)
    if worded := [row for row, text in enumerate(texts) if text]:
        vectors[worded] = settings.part("text_model")([texts[row] for row in worded])
    return vectors


def picture_features(
    pictures: Sequence[np.ndarray],
    settings: Settings = DEFAULTS,
    parts: Collection[str] = PICTURE_PARTS,
    find: Callable[[np.ndarray], list[Face]] = find_faces,
) -> PictureFeatures:
    """Those of the named parts that pixels alone give, which is all but multimedia and words."""
    makers = {
        "meaning": embed_pictures,
        "fingerprint": fingerprints,
        "image": embed_images,
        "objects": detect_objects,
    }
    with ThreadPoolExecutor(1) as beside:  # finding faces needs no torch, so it runs meanwhile
        finding = beside.map(find, pictures if set(FACE_PARTS) & set(parts) else [])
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


def feature_batches(
    creatives: Iterable[Creative],
    settings: Settings = DEFAULTS,
    parts: Collection[str] = PICTURE_PARTS,
) -> Iterator[tuple[list[Creative], PictureFeatures]]:
    """In order. `creatives` is drawn from in another thread, and at most one batch ahead."""
    waiting, size = iter(creatives), batch_size()
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(_next_batch, waiting, size)
        while batch := coming.result():
            coming = decoder.submit(_next_batch, waiting, size)
            yield batch, creative_features(batch, settings, parts)


def _next_batch(creatives: Iterator[Creative], size: int) -> list[Creative]:
    batch, pixels = [], 0
    for creative in creatives:
        batch.append(creative)
        pixels += creative.width * creative.height
        if len(batch) == size or pixels > _BATCH_PIXELS:
            break
    return batch


def face_features(
    pictures: Sequence[np.ndarray], faces: Sequence[Sequence[Face]], settings: Settings
) -> Parts:
    counts = [len(found) for found in faces]
    latents = np.full((len(pictures), widths(settings)["face_latents"]), np.nan, dtype=np.float32)
    pictured = [
        each
        for pixels, found in zip(pictures, faces, strict=True)
        for each in settings.part("person_masks")(pixels, found, settings)
    ]
    embed = settings.part("face_latents")
    codes = np.split(embed(pictured, settings), np.cumsum(counts)[:-1]) if pictured else []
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


def in_their_picture(pixels: np.ndarray, faces: Sequence[Face], _: Settings) -> list[Pictured]:
    return [(pixels, face) for face in faces]
