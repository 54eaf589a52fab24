"""The ad that is being edited, and the features of its edits."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adsee_engine.editing.editor import Edit
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.mesh import Face
from adsee_engine.features.pictures import picture_features
from adsee_engine.features.record import CHANGEABLE_PARTS, AdFeatures
from adsee_engine.settings import Settings


@dataclass(frozen=True)
class Original:
    features: AdFeatures
    faces: list[Face]
    settings: Settings

    @classmethod
    def read(cls, pixels: np.ndarray, known: AdFeatures, settings: Settings) -> Self:
        """What an edit can change is read afresh, on the device that will read the edits."""
        found = picture_features([pixels], settings, CHANGEABLE_PARTS)
        return cls(known.varied(**found.parts), found.faces[0], settings)

    def with_pixels(self, pixels: np.ndarray) -> AdFeatures:
        """What a face edit cannot change, such as the objects and the title, stays as it was."""
        return self.read(pixels, self.features, self.settings).features

    def after(self, edit: Edit) -> AdFeatures:
        """Refuses an edit after which a face is lost or found, as that alone would move a score."""
        features = self.with_pixels(edit.pixels)
        if features.face_count != self.features.face_count:
            raise EditRefusedError(
                "After this edit a different number of faces is found. Ask for less."
            )
        return features
