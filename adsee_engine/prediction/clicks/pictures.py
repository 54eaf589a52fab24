"""A picture as indicators: the bin of each multimedia feature, and its mixture component."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from adsee_engine.features.multimedia.names import IMAGE_COLUMNS, NAMES
from adsee_engine.prediction.binning import Bins
from adsee_engine.prediction.clicks.hashing import feature_keys
from adsee_engine.prediction.clicks.log import CONTEXT, PICTURE, ClickLog
from adsee_engine.prediction.mixture import Mixture

COMPONENT = "mixture_component"
PICTURE_FEATURES = (*NAMES, COMPONENT)
FEWEST_PICTURES = 20
# Of each publisher or user column. A rarer value has too little traffic to show its own taste.
CONJOINED_VALUES = 30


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
