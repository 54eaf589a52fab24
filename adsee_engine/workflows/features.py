"""Extract ads' features once, and read them back from the workspace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import sqlalchemy as sa

from adsee_engine.creatives import Creative
from adsee_engine.editing import guard
from adsee_engine.errors import AdseeError
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.mesh import Face
from adsee_engine.faces.names import MEASURES
from adsee_engine.features.embeddings import embed_texts
from adsee_engine.features.pictures import creative_features
from adsee_engine.features.record import AdFeatures, extractor, widths
from adsee_engine.workflows.creatives import load_creative
from adsee_engine.workflows.job_kinds import Options, Save
from adsee_engine.workflows.learning import lacking_features, title_hash
from adsee_engine.workflows.predictors import load_predictor
from db.queries import features as stored
from db.queries.features import AdContent, StoredFace, category_key
from db.queries.models import active_model, add_predictions
from db.queries.settings import read_settings
from db.workspace import Workspace

_BATCH_PICTURES = 8
_BATCH_PIXELS = 30_000_000


@dataclass
class Extracted:
    vectors: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)
    faces: dict[str, list[StoredFace]] = field(default_factory=dict)

    def save(self, connection: sa.Connection) -> None:
        stored.add_vectors(connection, self.vectors)
        stored.set_faces(connection, self.faces)


def handle(workspace: Workspace, ad_ids: Sequence[str], _options: Options) -> Save:
    """The `features` job. It also scores the ads, if a model is in use."""
    with workspace.read() as connection:
        ads, model = stored.ad_contents(connection, ad_ids), active_model(connection)
    extracted = extract(workspace, ads)
    try:
        predictor = load_predictor(workspace, model) if model else None
    except AdseeError:  # a model that no longer loads must not hold up training the next one
        predictor = None

    def save(connection: sa.Connection) -> None:
        extracted.save(connection)
        if model and predictor and ads:
            rates = predictor.click_rates(read_features(connection, ads))
            add_predictions(connection, model.id, [ad.ad_id for ad in ads], rates.tolist())

    return save


def features_of(workspace: Workspace, ads: Sequence[AdContent]) -> AdFeatures:
    """These ads' features, extracting and storing any that are missing."""
    extracted = extract(workspace, ads)
    with workspace.write() if extracted.vectors else workspace.read() as connection:
        extracted.save(connection)
        return read_features(connection, ads)


def read_features(connection: sa.Connection, ads: Sequence[AdContent]) -> AdFeatures:
    pictures, titles = [ad.creative_hash for ad in ads], [title_hash(ad.title) for ad in ads]
    settings = read_settings(connection)
    found = {
        part: stored.read_vectors(
            connection, titles if part == "text" else pictures, extractor(part, settings), width
        )
        for part, width in widths(settings).items()
    }
    return AdFeatures.of([category_key(ad.category) for ad in ads], settings, **found)


def extract(workspace: Workspace, ads: Sequence[AdContent]) -> Extracted:
    """The features that these ads lack."""
    with workspace.read() as connection:
        lacking, settings = lacking_features(connection, ads), read_settings(connection)
    extracted = Extracted()
    titles = {digest: ad.title for ad in ads if (digest := title_hash(ad.title)) in lacking}
    if titles:
        vectors = embed_texts(list(map(str, titles.values())), settings)
        for digest, vector in zip(titles, vectors, strict=True):
            extracted.vectors[str(digest), extractor("text", settings)] = vector
    pictures = dict.fromkeys(str(ad.creative_hash) for ad in ads if ad.creative_hash in lacking)
    for batch in _batches(workspace, list(pictures)):
        parts = {part for digest in batch for part in lacking[digest]}
        found = creative_features(list(batch.values()), settings, parts)
        for row, (digest, creative) in enumerate(batch.items()):
            for part, values in found.parts.items():
                extracted.vectors[digest, extractor(part, settings)] = values[row]
            if found.faces:
                extracted.faces[digest] = _describe(digest, creative, found.faces[row])
    return extracted


def _batches(workspace: Workspace, hashes: Sequence[str]) -> Iterator[dict[str, Creative]]:
    batch: dict[str, Creative] = {}
    for digest in hashes:
        batch[digest] = load_creative(workspace, digest)
        pixels = sum(creative.width * creative.height for creative in batch.values())
        if len(batch) == _BATCH_PICTURES or pixels > _BATCH_PIXELS or digest == hashes[-1]:
            yield batch
            batch = {}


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
