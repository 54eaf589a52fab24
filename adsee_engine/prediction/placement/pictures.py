"""A picture's features as terms of the model, and the selection of those that help."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import entr

from adsee_engine.features.multimedia.names import IMAGE_COLUMNS, NAMES
from adsee_engine.prediction.bins import Bins, Mixture
from adsee_engine.prediction.placement.log import CONTEXT, PICTURE, ClickLog, feature_keys

COMPONENT = "mixture_component"
PICTURE_FEATURES = (*NAMES, COMPONENT)
FEWEST_PICTURES = 20
# Of each publisher or user column. A rarer value has too little traffic to show its own taste.
CONJOINED_VALUES = 30
_SHUFFLES = 50
_BEATEN_SHARE = 0.9  # of the shuffles, for a feature to count as relevant
_PER_KEPT = 3  # of a cluster's features, one in this many is kept


@dataclass(frozen=True)
class PictureTerms:
    bins: list[Bins]
    mixture: Mixture
    used: list[str]  # among PICTURE_FEATURES
    conjoined: dict[str, np.ndarray]  # by field, the keys of the values that features are joined to

    @classmethod
    def fit(cls, log: ClickLog, *, seed: int) -> Self | None:
        """With every feature that varies. None where the log has too few pictures."""
        if log.multimedia is None or (shown := shown_pictures(log)).sum() < FEWEST_PICTURES:
            return None
        vectors = log.multimedia[shown]
        bins = [Bins.fit(column) for column in vectors.T]
        mixture = Mixture.fit(vectors[:, IMAGE_COLUMNS], seed=seed)
        sizes = [*map(len, bins), len(mixture)]
        conjoined = {}
        for name in log.names_in(*CONTEXT):
            field = log.fields[name]
            commonest = np.argsort(-field.sums(log.impressions), kind="stable")[:CONJOINED_VALUES]
            conjoined[name] = field.keys[commonest]
        used = [name for name, size in zip(PICTURE_FEATURES, sizes, strict=True) if size > 1]
        return cls(bins, mixture, used, conjoined) if used else None

    def keeping(self, names: list[str]) -> Self | None:
        used = [name for name in self.used if name in names]
        return replace(self, used=used) if used else None

    def indicators(self, vectors: np.ndarray) -> tuple[sparse.csr_array, list[str]]:
        """(pictures, bins), with an empty row for a missing picture, and each bin's feature."""
        pictured = np.flatnonzero(~np.isnan(vectors[:, 0]))
        owners: list[str] = []
        columns = []
        for name in self.used:
            at = PICTURE_FEATURES.index(name)
            cutter = self.mixture if name == COMPONENT else self.bins[at]
            values = vectors[pictured, IMAGE_COLUMNS if name == COMPONENT else at]
            columns.append(len(owners) + cutter.assign(values))
            owners += [name] * len(cutter)
        places = np.tile(pictured, len(columns)), np.concatenate(columns)
        ones = np.ones(len(places[0]), np.float32)
        return sparse.csr_array((ones, places), (len(vectors), len(owners))), owners


def bin_keys(owners: list[str]) -> np.ndarray:
    """The hash of each bin that `indicators` has a column for."""
    names = [f"{name}={place - owners.index(name)}" for place, name in enumerate(owners)]
    return feature_keys(PICTURE, names)


def shown_pictures(log: ClickLog) -> np.ndarray:
    """Whether each value of PICTURE is in the log and has been read."""
    assert log.multimedia is not None
    return log.fields[PICTURE].present & ~np.isnan(log.multimedia[:, 0])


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
