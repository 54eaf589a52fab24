"""Draw insights from the workspace's ads, and keep them until those ads change."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from adsee_engine.creatives import decode, read_file, thumbnail
from adsee_engine.features.multimedia.saliency import saliency_overlay
from adsee_engine.features.record import WIDTHS, extractor
from adsee_engine.performance.associations import Evidence
from adsee_engine.performance.insights import LEAST_ADS, Insights
from adsee_engine.prediction.creative.splits import near_copies
from db.queries.features import read_vectors, vectors_digest
from db.queries.library import counted_ads, counted_ads_digest
from db.workspace import Workspace


@dataclass(frozen=True, eq=False)
class CountedAds:
    """The ads that have counts and a picture that has been read."""

    ads: pd.DataFrame  # with the row of each one's picture, and its group of near-copies
    values: np.ndarray  # (pictures, FEATURES)
    unread: int  # further ads, whose pictures have not been read
    simulated: bool


def read_library(workspace: Workspace) -> CountedAds:
    return _library(workspace, _version(workspace, workspace.stamp))


@lru_cache(maxsize=4)
def insights_of(library: CountedAds, category: str | None) -> Insights | None:
    """None with too few ads."""
    ads = library.ads if category is None else library.ads[library.ads.category == category]
    if len(ads) < LEAST_ADS:
        return None
    impressions, clicks = ads[["impressions", "clicks"]].to_numpy(dtype=float).T
    copies, campaign = ads.copies.to_numpy(), ads.campaign.fillna("").to_numpy(dtype=object)
    values = np.asfortranarray(library.values[ads.picture])  # they are read feature by feature
    evidence = Evidence.of(impressions, clicks, campaign, copies)
    return Insights(ads.ad_id.to_numpy(dtype=object), values, copies, evidence)


def stored_features(workspace: Workspace, creative_hash: str) -> np.ndarray | None:
    """A creative's multimedia features, once it has been read."""
    [values] = _vectors(workspace, [creative_hash], "multimedia")
    return None if np.isnan(values[0]) else values


def saliency_picture(workspace: Workspace, creative_hash: str) -> bytes:
    """A JPEG, drawn on the thumbnail, so that no banner or large picture is decoded again."""
    path = workspace.files.thumbnail_path(creative_hash)
    return thumbnail(saliency_overlay(decode(read_file(path), name=str(path)).pixels))


@lru_cache(maxsize=1)
def _version(workspace: Workspace, _stamp: str) -> tuple[int | None, int | None]:
    with workspace.read() as connection:
        return counted_ads_digest(connection), vectors_digest(connection, extractor("multimedia"))


@lru_cache(maxsize=1)
def _library(workspace: Workspace, _version: object) -> CountedAds:
    with workspace.read() as connection:
        counted = counted_ads(connection)
        pictures, hashes = pd.factorize(counted.creative_hash)
        values = _vectors(workspace, hashes.tolist(), "multimedia")
        fingerprints = _vectors(workspace, hashes.tolist(), "fingerprint")
        images = _vectors(workspace, hashes.tolist(), "image")
    read = ~np.isnan(values[:, 0] + fingerprints[:, 0] + images[:, 0])
    copies = np.zeros(len(hashes), dtype=int)
    if read.any():
        copies[read] = near_copies(fingerprints[read], images[read])
    ads = counted.assign(picture=pictures, copies=copies[pictures])[read[pictures]]
    return CountedAds(ads, values, len(counted) - len(ads), bool(ads.simulated.any()))


def _vectors(workspace: Workspace, hashes: list[str], part: str) -> np.ndarray:
    return workspace.query(read_vectors, hashes, extractor(part), WIDTHS[part])
