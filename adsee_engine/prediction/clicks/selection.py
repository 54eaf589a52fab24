"""Choose multimedia features that bear on clicks and do not repeat each other."""

import math

import numpy as np
import pandas as pd
from scipy.special import entr

from adsee_engine.prediction.clicks.log import PICTURE, ClickLog
from adsee_engine.prediction.clicks.pictures import PictureTerms, shown_pictures

_SHUFFLES = 50
_BEATEN_SHARE = 0.9  # of the shuffles, for a feature to count as relevant
_PER_KEPT = 3  # of a cluster's features, one in this many is kept


def select_features(log: ClickLog, terms: PictureTerms, *, seed: int) -> list[str]:
    """The most relevant first."""
    assert log.multimedia is not None
    shown = shown_pictures(log)
    if not shown.any():
        return []
    indicators, owners = terms.indicators(log.multimedia[shown])
    bins = indicators.toarray().astype(np.float64)  # (pictures, bins)
    members = np.eye(len(terms.used))[pd.factorize(np.array(owners))[0]]  # (bins, features)
    picture = log.fields[PICTURE]
    impressions, clicks = picture.sums(log.impressions)[shown], picture.sums(log.clicks)[shown]
    # No picture counts for more than the median one, or the few with most traffic would decide.
    counts = np.c_[clicks, impressions - clicks]
    counts *= np.minimum(np.median(impressions) / impressions, 1)[:, None]

    def relevance(counts: np.ndarray) -> np.ndarray:
        joint = bins.T @ counts / counts.sum()
        outcome = entr(counts.sum(axis=0) / counts.sum()).sum()
        return (entr(joint.sum(axis=1)) - entr(joint).sum(axis=1)) @ members + outcome

    random = np.random.default_rng(seed)
    by_chance = [relevance(random.permutation(counts)) for _ in range(_SHUFFLES)]
    scores = relevance(counts)
    relevant = np.flatnonzero(scores > np.quantile(by_chance, _BEATEN_SHARE, axis=0) + 1e-12)
    relevant = relevant[np.argsort(-scores[relevant], kind="stable")]
    clusters = _clusters(_similarity(bins, members[:, relevant]), seed=seed)
    kept = [
        feature
        for place, (feature, cluster) in enumerate(zip(relevant, clusters, strict=True))
        if _PER_KEPT * (clusters[:place] == cluster).sum() < (clusters == cluster).sum()
    ]
    return [terms.used[feature] for feature in kept]


def _similarity(bins: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The mutual information of each two features, as a share of their entropies."""
    joint = members.T @ entr(bins.T @ bins / len(bins)) @ members
    own = np.diag(joint)
    return ((own[:, None] + own - joint) / np.sqrt(np.outer(own, own))).clip(min=1e-6)


def _clusters(similarity: np.ndarray, *, seed: int) -> np.ndarray:
    """By normalised cuts, into as many clusters as the root of the number of features."""
    from sklearn.cluster import spectral_clustering

    count = math.ceil(math.sqrt(len(similarity)))
    if count >= len(similarity) - 1:
        return np.arange(len(similarity))
    return spectral_clustering(
        similarity, n_clusters=count, assign_labels="cluster_qr", random_state=seed
    )
