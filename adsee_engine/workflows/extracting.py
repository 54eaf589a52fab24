"""Extract the features of some files. It needs no workspace, so any process can do it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from adsee_engine.faces.names import MEASURES
from adsee_engine.features.record import (
    HEARD_PARTS,
    SEEN_PARTS,
    extractor,
)
from adsee_engine.jobs.spread import TaskFile
from adsee_engine.settings import Settings
from adsee_engine.workflows.read_videos import read_video
from db.queries.features import (
    StoredFace,
    StoredLine,
)
from db.queries.videos import StoredVideo


class Unread(NamedTuple):
    file: TaskFile  # a creative, or a title in UTF-8
    name: str
    parts: frozenset[str]
    settings: Settings
    is_video: bool = False


class Extracted(NamedTuple):
    digest: str
    vectors: dict[str, np.ndarray]  # by extractor
    faces: list[StoredFace] | None = None  # None when they were not looked for
    lines: Sequence[StoredLine] = ()
    video: StoredVideo | None = None
    speech: Sequence[tuple[float, str]] = ()


def extract(unread: Sequence[Unread]) -> list[Extracted]:
    alike = defaultdict(list)
    for each in unread:
        alike[each.parts, each.settings, each.is_video].append(each)
    found: dict[Unread, Extracted] = {}
    for (parts, settings, are_videos), group in alike.items():
        creatives = _videos if are_videos else _pictures
        read = _titles(group, settings) if "text" in parts else creatives(group, settings, parts)
        found.update(zip(group, read, strict=True))
    return [found[each] for each in unread]


def _titles(unread: Sequence[Unread], settings: Settings) -> Iterator[Extracted]:
    vectors = settings.part("text_model")([each.file.read().decode() for each in unread])
    for each, vector in zip(unread, vectors, strict=True):
        yield Extracted(each.file.digest, {extractor("text", settings): vector})


def _videos(
    unread: Sequence[Unread], settings: Settings, parts: frozenset[str]
) -> Iterator[Extracted]:
    covers = [Extracted(each.file.digest, {}) for each in unread]
    if of_cover := parts - {*SEEN_PARTS, *HEARD_PARTS}:
        covers = list(_pictures(unread, settings, of_cover))
    for each, cover in zip(unread, covers, strict=True):
        vectors, video, speech = read_video(each.file.read(), each.name, parts, settings)
        named = {extractor(part, settings): vector for part, vector in vectors.items()}
        yield cover._replace(vectors=cover.vectors | named, video=video, speech=speech)


def _pictures(
    unread: Sequence[Unread], settings: Settings, parts: frozenset[str]
) -> Iterator[Extracted]:
    from adsee_engine.creatives import decode
    from adsee_engine.editing.face.guard import face_refusals
    from adsee_engine.faces.measures import standard_measures
    from adsee_engine.features.pictures import feature_batches

    digests = (each.file.digest for each in unread)
    creatives = (decode(each.file.read(), name=each.name) for each in unread)
    for batch, found in feature_batches(creatives, settings, parts):
        for row, (creative, digest) in enumerate(zip(batch, digests, strict=False)):
            vectors = {extractor(part, settings): rows[row] for part, rows in found.parts.items()}
            faces, described = found.faces[row] if found.faces else [], []
            for place, (face, why) in enumerate(
                zip(faces, face_refusals(creative, faces), strict=True)
            ):
                measures = dict(
                    zip(MEASURES, standard_measures(creative.pixels, face).tolist(), strict=True)
                )
                described.append(
                    StoredFace(
                        digest,
                        place,
                        *face.box,
                        editable=not why,
                        reason=why,
                        mesh=face.to_bytes(),
                        **measures,
                    )
                )
            lines = [
                StoredLine(digest, place, line.text, *line.bounds)
                for place, line in enumerate(found.lines[row] if found.lines else ())
            ]
            yield Extracted(digest, vectors, described if found.faces else None, lines)
