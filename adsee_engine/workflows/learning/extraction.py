"""From pictures and titles to the features and faces that are stored. It needs no workspace."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing import guard
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import MEASURES
from adsee_engine.features.embeddings import embed_texts
from adsee_engine.features.record import extractor
from adsee_engine.features.streaming import feature_batches
from adsee_engine.settings import Settings
from adsee_engine.workflows.cluster.files import TaskFile
from db.queries.features import StoredFace


@dataclass(frozen=True)
class Unread:
    file: TaskFile  # a creative, or a title in UTF-8
    parts: frozenset[str]
    settings: Settings


@dataclass(frozen=True)
class Extracted:
    digest: str
    vectors: dict[str, np.ndarray]  # by extractor
    faces: list[StoredFace] | None = None  # None when they were not looked for


def extract(unread: Sequence[Unread]) -> list[Extracted]:
    alike = defaultdict(list)
    for each in unread:
        alike[each.parts, each.settings].append(each)
    found: dict[Unread, Extracted] = {}
    for (parts, settings), group in alike.items():
        files = [each.file for each in group]
        read = _titles(files, settings) if "text" in parts else _pictures(files, settings, parts)
        found.update(zip(group, read, strict=True))
    return [found[each] for each in unread]


def _titles(files: Sequence[TaskFile], settings: Settings) -> Iterator[Extracted]:
    vectors = embed_texts([file.read().decode() for file in files], settings)
    for file, vector in zip(files, vectors, strict=True):
        yield Extracted(file.digest, {extractor("text", settings): vector})


def _pictures(
    files: Sequence[TaskFile], settings: Settings, parts: frozenset[str]
) -> Iterator[Extracted]:
    digests = (file.digest for file in files)
    for batch, found in feature_batches(map(TaskFile.creative, files), settings, parts):
        for row, (creative, digest) in enumerate(zip(batch, digests, strict=False)):
            vectors = {extractor(part, settings): rows[row] for part, rows in found.parts.items()}
            faces = _describe(digest, creative, found.faces[row]) if found.faces else None
            yield Extracted(digest, vectors, faces)


def _describe(digest: str, creative: Creative, faces: Sequence[Face]) -> list[StoredFace]:
    for_all = guard.picture_refusal(len(faces)) if creative.still else guard.MOVING
    described = []
    for position, face in enumerate(faces):
        reason = for_all or guard.face_refusal(face, creative.pixels.shape)
        measures = zip(MEASURES, standard_measures(creative.pixels, face).tolist(), strict=True)
        described.append(
            StoredFace(
                digest, position, *face.box, editable=not reason, reason=reason, **dict(measures)
            )
        )
    return described
