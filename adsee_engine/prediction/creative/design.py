"""Turn features into one matrix, in named blocks of columns on comparable scales."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from adsee_engine.faces.names import MEASURES
from adsee_engine.features.multimedia.names import LOOK_COLUMNS, NAMES
from adsee_engine.features.record import VIDEO_WIDTHS, WIDTHS, AdFeatures

_MAX_CATEGORIES = 1000  # each is a column, and a ridge's cost is cubic in those
_TASTE_CATEGORIES = 12  # the largest categories may each have their own taste in faces
_EMBEDDINGS = ("face_latents", "image", "text", "multimedia", "meaning", "words", *VIDEO_WIDTHS)
_MEASURED = ("multimedia", "video", "talk")  # each column has a unit of its own
_NEVER = 60.0  # seconds, for a face or a word that never comes
_WIDEST, _COMPONENTS = 1024, 512  # a wider embedding is cut to its principal components
_MAX_SD = 4.0  # beyond this, a feature is far outside anything that was learned from


@dataclass(frozen=True)
class Design:
    categories: list[str]  # the most frequent first
    means: dict[str, np.ndarray]  # of the embeddings that some ad has
    spreads: dict[str, np.ndarray]
    components: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def fit(cls, features: AdFeatures) -> Self:
        counts = Counter(features.category).most_common(_MAX_CATEGORIES)
        means, spreads, components = {}, {}, {}
        for name in _EMBEDDINGS:
            values = _values(features, name)
            if len(known := values[~np.isnan(values[:, 0])]) > 1:
                spread = known.std(axis=0)
                floor = 0 if name in _MEASURED else 0.1 * spread.mean()
                means[name], spreads[name] = known.mean(axis=0), spread + floor + 1e-6
                if known.shape[1] > _WIDEST:
                    standard = (known - means[name]) / spreads[name]
                    components[name] = randomized_svd(standard, _COMPONENTS, random_state=0)[2].T
        return cls([name for name, _ in counts], means, spreads, components)

    @property
    def parts(self) -> list[str]:
        """Those of an ad's features that it reads, beside the category."""
        beside = {"image": "objects", "face_latents": "measures"}
        return ["face_count", *self.means, *(beside[n] for n in self.means if n in beside)]

    def blocks(self, features: AdFeatures) -> dict[str, np.ndarray]:
        """A missing part counts as average, and the face count says which parts are missing."""
        places = {name: place for place, name in enumerate(self.categories)}
        numbers = np.array([places.get(name, -1) for name in features.category], dtype=int)
        category = numbers[:, None] == np.arange(len(places))
        count = features.face_count
        present = [
            np.minimum(count, 6) == np.arange(7),
            np.isnan(count),
            np.isnan(features.text[:, :1]),
        ]
        blocks = {"category": category, "face_count": np.hstack(present)}
        if "image" in self.means:
            shape = (len(features), WIDTHS["objects"])
            blocks["objects"] = np.nan_to_num(np.broadcast_to(features.objects, shape))
        for name, mean in self.means.items():
            standard = _values(features, name) - mean  # the only copy
            standard /= self.spreads[name]
            standard[np.isnan(standard)] = 0
            standard.clip(-_MAX_SD, _MAX_SD, out=standard)
            standard /= np.float32(np.sqrt(len(mean)))
            blocks[name] = standard @ self.components[name] if name in self.components else standard
        if "multimedia" in self.means:  # on their own, in standard deviations
            blocks["looks"] = blocks["multimedia"][:, LOOK_COLUMNS] * np.sqrt(len(NAMES))
        if "face_latents" in self.means:
            measures = np.nan_to_num(features.measures).clip(-_MAX_SD, _MAX_SD)
            named = measures[:, : len(MEASURES)]
            curves = np.nan_to_num(features.measures[:, : len(MEASURES)] ** 2 - 1).clip(max=8) / 2
            tastes = category[:, :_TASTE_CATEGORIES, None] * np.hstack([named, curves])[:, None]
            blocks |= {
                "measures": measures,
                "measure_curves": curves,
                "category_tastes": tastes.reshape(len(features), -1),
            }
        return {name: values.astype(np.float32, copy=False) for name, values in blocks.items()}


def _values(features: AdFeatures, name: str) -> np.ndarray:
    """Many measures are counts with long tails, which are taken as logarithms."""
    values = getattr(features, name)
    if name in ("video", "talk"):
        is_missing = np.isnan(values)
        values = np.where(is_missing & ~is_missing.all(axis=1, keepdims=True), _NEVER, values)
    return np.arcsinh(values) if name in _MEASURED else values
