"""Start feature extraction and training, without loading a model into this process."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from adsee_engine.errors import AdseeError, InputError, ModelUnavailableError
from adsee_engine.features.record import PICTURE_PARTS, extractor
from adsee_engine.limits import MIN_TRAINING_ADS
from adsee_engine.workflows import cluster
from adsee_engine.workflows.background import jobs
from db.files import content_hash
from db.queries.features import AdContent, ad_contents, extractors_lacking
from db.queries.models import ActiveModel, active_model, count_delivered_ads, unscored_ads
from db.queries.settings import read_settings
from db.workspace import Workspace


def title_hash(title: str | None) -> str | None:
    return content_hash(title.encode()) if title else None


def lacking_features(connection: sa.Connection, ads: Sequence[AdContent]) -> dict[str, set[str]]:
    """The parts that have not been read yet, by the hash of these ads' pictures and titles."""
    pictures = {ad.creative_hash for ad in ads if ad.creative_hash}
    titles = {digest for ad in ads if (digest := title_hash(ad.title))}
    settings = read_settings(connection)
    lacking: dict[str, set[str]] = {}
    for hashes, parts in ((pictures, PICTURE_PARTS), (titles, ("text",))):
        by_extractor = {extractor(part, settings): part for part in parts}
        found = extractors_lacking(connection, hashes, list(by_extractor)) if hashes else {}
        lacking |= {digest: {by_extractor[n] for n in names} for digest, names in found.items()}
    return lacking


def unread_ads(connection: sa.Connection) -> list[str]:
    """The ads that lack features, or a prediction from the model in use."""
    ads = ad_contents(connection)
    lacking = lacking_features(connection, ads)
    model = active_model(connection)
    unscored = unscored_ads(connection, model.id) if model else set()
    return [
        ad.ad_id
        for ad in ads
        if ad.ad_id in unscored or ad.creative_hash in lacking or title_hash(ad.title) in lacking
    ]


def require_enough_ads(connection: sa.Connection) -> None:
    if (count := count_delivered_ads(connection)) < MIN_TRAINING_ADS:
        raise InputError(
            f"Training needs at least {MIN_TRAINING_ADS} ads with impressions and clicks, and "
            f"this workspace has {count}. Import more with `adsee import`."
        )


def require_model(connection: sa.Connection) -> ActiveModel:
    model = active_model(connection)
    if model is None:
        raise ModelUnavailableError("No model has been trained yet. Run `adsee train` first.")
    return model


def model_for_enhancing(connection: sa.Connection) -> ActiveModel | None:
    """With too little history to train on, there is none, and edits make up a first experiment."""
    if active_model(connection) is None and count_delivered_ads(connection) < MIN_TRAINING_ADS:
        return None
    return require_model(connection)


def start_reading(workspace: Workspace) -> int | None:
    """Queue features, and scores if there is a model, for the ads that lack them."""
    with workspace.write() as connection:
        ad_ids = unread_ads(connection)
        return jobs.enqueue(workspace, "features", ad_ids) if ad_ids else None


def start_training(workspace: Workspace) -> int:
    with workspace.write() as connection:
        require_enough_ads(connection)
        start_reading(workspace)
        return jobs.enqueue(workspace, "train")


def train_here(
    workspace: Workspace, *, seed: int = 0, progress: jobs.Progress | None = None
) -> dict[str, Any]:
    """Extract what is missing and train, in this process. Returns the model's report."""
    with workspace.read() as connection:
        require_enough_ads(connection)
        ad_ids = unread_ads(connection)
    if ad_ids:
        if cluster.address():
            cluster.connected()  # or training would quietly read every ad here
        with suppress(AdseeError):  # training meets the same fault again, if it matters there
            jobs.run_here(workspace, "features", ad_ids, progress=progress)
    return jobs.run_here(workspace, "train", options={"seed": seed}).result
