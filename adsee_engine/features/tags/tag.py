"""An automatic tag, and what it may know of a picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.record import FACE_MEASURES
from adsee_engine.features.tags.matching import DESCRIBED_BAR, Examples, lessons, match
from adsee_engine.features.video.names import video_measure


@dataclass(frozen=True, eq=False)
class Seen:
    """What reading found in some pictures, a row for each. An unread picture's rows are NaN."""

    meaning: np.ndarray
    face_count: np.ndarray
    measures: np.ndarray
    multimedia: np.ndarray
    words: list[str]  # its lines of lettering
    lettered: np.ndarray  # the share of the picture that they cover
    video: np.ndarray | None = None  # VIDEO_NAMES; None where none of them is a video

    @property
    def is_read(self) -> np.ndarray:
        return ~np.isnan(self.meaning[:, 0] + self.faces + self.multimedia[:, 0])

    @property
    def faces(self) -> np.ndarray:
        return self.face_count[:, 0]

    def measure(self, name: str) -> np.ndarray:
        """NaN with no face."""
        return self.measures[:, FACE_MEASURES.index(name)]

    def feature(self, name: str) -> np.ndarray:
        return self.multimedia[:, NAMES.index(name)]

    def of_video(self, name: str) -> np.ndarray:
        """NaN for what is no video, and for a time that never comes."""
        if self.video is None:
            return np.full(len(self.meaning), np.nan)
        return video_measure(self.video, name)


@dataclass(frozen=True, eq=False)
class AutomaticTag:
    name: str
    about: str  # how it is found, or the user's description
    rule: Callable[[Seen], np.ndarray]  # each picture's margin; NaN is a plain no
    learns: bool = True  # a correction also moves the pictures that look like that one
    built_in: bool = True
    of_videos: bool = False  # only a video can have it, so it is compared among videos

    @classmethod
    def described(cls, name: str, description: str, meaning: np.ndarray) -> Self:
        def rule(seen: Seen) -> np.ndarray:
            return match(seen.meaning, meaning) - DESCRIBED_BAR

        return cls(name, description, rule, built_in=False)

    def margins(self, seen: Seen) -> np.ndarray:
        """NaN for an unread picture."""
        return np.where(seen.is_read, np.nan_to_num(self.rule(seen), nan=-1.0), np.nan)

    def taught(self, examples: Seen, applies: np.ndarray, usual: np.ndarray) -> Self:
        """`usual` is the mean meaning of the library's pictures."""
        if not (known := examples.is_read).any():
            return self
        shown = Examples(examples.meaning[known], applies[known], usual)
        theirs = self.margins(examples)[known]
        return replace(
            self, rule=lambda seen: self.rule(seen) + lessons(seen.meaning, shown, theirs)
        )
