"""The features of some ads, one row each. A part that an ad lacks is a row of NaN."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from adsee_engine.faces.measures import MEASURES

FACE_MEASURES = (*MEASURES, "face_size")
WIDTHS = {
    "objects": 80,
    "face_count": 1,
    "face_latents": 200,
    "measures": len(FACE_MEASURES),
    "image": 896,
    "fingerprint": 64,
    "text": 384,
}
# Raise a version whenever its values change, so that nothing stale is read from a workspace.
VERSIONS = dict.fromkeys(WIDTHS, 1)
PICTURE_PARTS = tuple(name for name in WIDTHS if name != "text")


def extractor(part: str) -> str:
    return f"{part}@{VERSIONS[part]}"


@dataclass(frozen=True)
class AdFeatures:
    category: np.ndarray  # strings; empty when unknown
    objects: np.ndarray
    face_count: np.ndarray
    face_latents: np.ndarray  # the largest value among the ad's faces, component by component
    measures: np.ndarray  # FACE_MEASURES, averaged over faces by their area
    image: np.ndarray
    fingerprint: np.ndarray  # finds near-copies; no model sees it
    text: np.ndarray

    @classmethod
    def of(cls, category: list[str] | np.ndarray, **parts: np.ndarray) -> Self:
        """Parts that are not given are missing for every ad."""
        missing = {
            name: np.broadcast_to(np.float32(np.nan), (len(category), width))
            for name, width in WIDTHS.items()
        }
        return cls(np.asarray(category, dtype=object), **(missing | parts))

    def __len__(self) -> int:
        return len(self.category)

    def __getitem__(self, rows: np.ndarray | list[int]) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    def varied(self, **parts: np.ndarray) -> Self:
        """This one ad, once for each row of `parts`, with those parts replaced."""
        return replace(self[[0] * len(next(iter(parts.values())))], **parts)
