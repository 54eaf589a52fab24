"""The features of some ads, one row each. A part that an ad lacks is a row of NaN."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from adsee_engine.faces.names import MEASURES
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.video.names import HEARD, SEEN
from adsee_engine.settings import DEFAULTS, Settings

FACE_MEASURES = (*MEASURES, "face_size")
CONCATENATED_FACES = 5
# Under the default settings.
WIDTHS = {
    "objects": 80,
    "face_count": 1,
    "face_latents": 512,
    "measures": len(FACE_MEASURES),
    "image": 896,
    "fingerprint": 64,
    "multimedia": len(NAMES),
    "text": 384,
    "meaning": 768,
    "words": 384,
}
# Stored for videos alone.
VIDEO_WIDTHS = {"video": len(SEEN), "opening": 768, "talk": len(HEARD), "speech": 384}
_NETWORK_WIDTHS = {
    "resnet": 512,
    "mobilestylegan": 200,
    "stylegan2": 18 * 512,
    "minilm": 384,
    "bert-chinese": 768,
}
_UNNAMED = (("mobilestylegan", "max", "off"), ("minilm",))  # in stored features and model files
# Raise a version whenever its values change, so that nothing stale is read from a workspace.
VERSIONS = dict.fromkeys(WIDTHS | VIDEO_WIDTHS, 1) | {"measures": 2, "face_latents": 2}
# They tell a predictor nothing that the meaning does not, so only the paper's methods read them.
PAPER_PARTS = ("objects", "image")
PICTURE_PARTS = tuple(name for name in WIDTHS if name not in ("text", *PAPER_PARTS))
# Of a video, these are of all of it. Its other parts are its cover's.
SEEN_PARTS = ("meaning", "fingerprint", "words", "video", "opening")
HEARD_PARTS = ("talk", "speech")
FACE_PARTS = ("face_count", "face_latents", "measures")
CHANGEABLE_PARTS = (*FACE_PARTS, "image")  # by an edit of a face
Parts = dict[str, np.ndarray]  # fields of AdFeatures, each with one row for each picture


def face_encoder(settings: Settings) -> str:
    """The network that makes the face latents."""
    return settings.generator if settings.face_latents == "generator" else settings.face_latents


def widths(settings: Settings) -> dict[str, int]:
    faces = CONCATENATED_FACES if settings.pooling == "concatenated" else 1
    latents = faces * _NETWORK_WIDTHS[face_encoder(settings)]
    text = _NETWORK_WIDTHS[settings.text_model]
    texts = dict.fromkeys(("text", "words", "speech"), text)
    return WIDTHS | VIDEO_WIDTHS | texts | {"face_latents": latents}


def trains_as_paper(settings: Settings) -> bool:
    return settings.training != DEFAULTS.training


def extractor(part: str, settings: Settings = DEFAULTS) -> str:
    """The name that a part is stored under: its version, and any choices that change its values."""
    choices = {
        "face_latents": (face_encoder(settings), settings.pooling, settings.person_masks),
        **dict.fromkeys(("text", "words", "speech"), (settings.text_model,)),
    }.get(part, ())
    return "+".join([f"{part}@{VERSIONS[part]}", *(() if choices in _UNNAMED else choices)])


def extractors(settings: Settings) -> list[str]:
    return [extractor(part, settings) for part in WIDTHS | VIDEO_WIDTHS]


@dataclass(frozen=True)
class AdFeatures:
    category: np.ndarray  # strings; empty when unknown
    objects: np.ndarray
    face_count: np.ndarray
    face_latents: np.ndarray  # of all the ad's faces, pooled
    measures: np.ndarray  # FACE_MEASURES, averaged over faces by their area
    image: np.ndarray  # ResNet-18's embedding, then DINOv2's
    fingerprint: np.ndarray  # finds near-copies; no model sees it
    multimedia: np.ndarray
    text: np.ndarray
    meaning: np.ndarray  # SigLIP 2's embedding
    words: np.ndarray  # those in the picture, embedded as a headline is
    video: np.ndarray  # its measures, by the names in SEEN
    opening: np.ndarray  # the meaning of a video's first three seconds
    talk: np.ndarray  # measures of its speech, by the names in HEARD
    speech: np.ndarray  # embedded as a headline is

    @classmethod
    def of(
        cls, category: list[str] | np.ndarray, settings: Settings = DEFAULTS, /, **parts: np.ndarray
    ) -> Self:
        """Parts that are not given are missing for every ad. The rarer ones then take no room."""
        narrow = dict.fromkeys((*PAPER_PARTS, *VIDEO_WIDTHS), 1)
        missing = {
            name: np.broadcast_to(np.float32(np.nan), (len(category), width))
            for name, width in (widths(settings) | narrow).items()
        }
        return cls(np.asarray(category, dtype=object), **(missing | parts))

    def __len__(self) -> int:
        return len(self.category)

    def __getitem__(self, rows: np.ndarray | list[int]) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    def without(self, parts: Collection[str]) -> Self:
        return replace(self, **dict.fromkeys(parts, np.full((len(self), 1), np.nan, np.float32)))

    def varied(self, **parts: np.ndarray) -> Self:
        """This one ad, once for each row of `parts`, with those parts replaced."""
        return replace(self[[0] * len(next(iter(parts.values())))], **parts)
