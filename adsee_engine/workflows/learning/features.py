"""Extract ads' features once, and read them back from the workspace."""

from collections.abc import Sequence

import sqlalchemy as sa

from adsee_engine.errors import AdseeError
from adsee_engine.features.record import AdFeatures, extractor, widths
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.cluster.files import TaskFile
from adsee_engine.workflows.cluster.sharing import SharedWork
from adsee_engine.workflows.learning.extraction import Extracted, Unread, extract
from adsee_engine.workflows.learning.predictors import load_predictor
from adsee_engine.workflows.learning.starting import lacking_features, title_hash
from db.queries import features as stored
from db.queries.features import AdContent, category_key
from db.queries.models import active_model, add_predictions
from db.queries.settings import read_settings
from db.workspace import Workspace

_READING: SharedWork[Unread] = SharedWork("features", chunk=16, ahead=512)


def handle(workspace: Workspace, ad_ids: Sequence[str], _options: Options) -> Save:
    """The `features` job. It also scores the ads, if a model is in use."""

    def unread_of(others: Sequence[str]) -> list[Unread]:
        with workspace.read() as connection:
            return _unread(workspace, stored.ad_contents(connection, others))

    with workspace.read() as connection:
        ads, model = stored.ad_contents(connection, ad_ids), active_model(connection)
        unread = _unread(workspace, ads)
        try:
            predictor = load_predictor(workspace, model) if model else None
        except AdseeError:  # a model that no longer loads must not hold up training the next one
            predictor = None
    extracted, device = _READING.results(workspace, ad_ids, extract, unread, unread_of)

    def save(connection: sa.Connection) -> dict[str, str]:
        _store(connection, extracted)
        if model and predictor and ads:
            rates = predictor.click_rates(read_features(connection, ads))
            add_predictions(connection, model.id, [ad.ad_id for ad in ads], rates.tolist())
        return {"device": device}

    return save


def features_of(workspace: Workspace, ads: Sequence[AdContent]) -> AdFeatures:
    """These ads' features, extracting and storing any that are missing."""
    extracted = extract(_unread(workspace, ads))
    with workspace.write() if extracted else workspace.read() as connection:
        _store(connection, extracted)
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


def _unread(workspace: Workspace, ads: Sequence[AdContent]) -> list[Unread]:
    """These ads' pictures and titles that lack features, each once."""
    with workspace.read() as connection:
        lacking, settings = lacking_features(connection, ads), read_settings(connection)
    files = {}
    for ad in ads if lacking else ():
        if ad.creative_hash and ad.creative_hash in lacking:
            files[ad.creative_hash] = TaskFile(ad.creative_hash, workspace.files)
        if ad.title and (digest := title_hash(ad.title)) in lacking:
            files[digest] = TaskFile(digest, ad.title.encode())
    return [Unread(file, frozenset(lacking[digest]), settings) for digest, file in files.items()]


def _store(connection: sa.Connection, extracted: Sequence[Extracted]) -> None:
    vectors = {(e.digest, name): vector for e in extracted for name, vector in e.vectors.items()}
    stored.add_vectors(connection, vectors)
    stored.set_faces(connection, {e.digest: e.faces for e in extracted if e.faces is not None})
