"""A creative's multimedia features as one vector, with those of its faces and its words."""

import functools
import re
from pathlib import Path

import cv2
import numpy as np

from adsee_engine.creatives.creative import Creative, RichMedia
from adsee_engine.creatives.lettering import read_lines
from adsee_engine.features.multimedia.hues import Hues, hue_features, segment_features
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.multimedia.picture import Picture
from adsee_engine.features.multimedia.saliency import saliency_features, saliency_map
from adsee_engine.features.multimedia.tones import texture_features, tone_features

_STEP = 1.2  # between the sizes of face that are looked for
_LEAST_VOTES = 3
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese: a character counts as a word
_KEYWORDS = re.compile(
    r"\b(?:apply|book|buy|call|click|deals?|discounts?|download|free|get|join|learn more|new|now"
    r"|offers?|order|play|register|sale|save|shop|sign up|start|subscribe|today|try|watch|win)\b",
    re.IGNORECASE,
)


def multimedia_features(creative: Creative) -> np.ndarray:
    """Finite float32 values, in the order of NAMES."""
    found = (
        image_features(creative.pixels)
        | ocr_features(creative.pixels)
        | rich_media_features(creative.rich_media or RichMedia(), frames=creative.frames)
    )
    return np.array([found[name] for name in NAMES], dtype=np.float32)


def image_features(pixels: np.ndarray) -> dict[str, float]:
    """Every feature of a picture but the two that need its text read."""
    picture = Picture.of(pixels)
    hues = Hues.of(picture)
    return (
        tone_features(picture)
        | hue_features(hues)
        | texture_features(picture)
        | segment_features(picture, hues)
        | saliency_features(saliency_map(picture.rgb))
        | face_features(picture.grey)
    )


def ocr_features(pixels: np.ndarray) -> dict[str, float]:
    text = " ".join(line.text for line in read_lines(pixels))
    return {"ocr_characters": count_characters(text), "ocr_words": count_words(text)}


def rich_media_features(media: RichMedia, *, frames: int) -> dict[str, float]:
    return {
        "clips": media.clips,
        "shapes": media.shapes,
        "fonts": media.fonts,
        "frames": frames,
        "buttons": media.buttons,
        "images": media.images,
        "seconds": media.seconds,
        "audio": media.audio,
        "text_characters": count_characters(media.text),
        "text_words": count_words(media.text),
        "keywords": count_keywords(media.text),
    }


@functools.cache
def _cascade(name: str) -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(
        str(Path(cv2.__file__).with_name("data") / f"haarcascade_{name}.xml")
    )


def _boxes(name: str, grey: np.ndarray, *, least: int) -> np.ndarray:
    found = _cascade(name).detectMultiScale(grey, _STEP, _LEAST_VOTES, minSize=(least, least))
    return np.array(found, dtype=int).reshape(-1, 4)


def face_masks(grey: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The box of each frontal face, and of each other face in profile, as masks."""
    mirrored = _boxes("profileface", cv2.flip(grey, 1), least=32)  # the cascade knows one side only
    mirrored[:, 0] = grey.shape[1] - mirrored[:, 0] - mirrored[:, 2]
    views = (
        _boxes("frontalface_alt2", grey, least=20),
        np.vstack([_boxes("profileface", grey, least=32), mirrored]),
    )
    taken = np.zeros(grey.shape, dtype=bool)
    masks: tuple[list[np.ndarray], list[np.ndarray]] = ([], [])
    for boxes, kept in zip(views, masks, strict=True):
        for x, y, width, height in sorted(boxes.tolist()):
            mask = np.zeros_like(taken)
            mask[y : y + height, x : x + width] = True
            if taken[mask].mean() < 0.3:
                kept.append(mask & ~taken)
                taken |= mask
    return masks


def face_features(grey: np.ndarray) -> dict[str, float]:
    frontal, profile = face_masks(grey)
    return {
        "frontal_faces": len(frontal),
        "frontal_face_share": sum(mask.mean() for mask in frontal),
        "profile_faces": len(profile),
        "profile_face_share": sum(mask.mean() for mask in profile),
    }


def count_characters(text: str) -> int:
    return len("".join(text.split()))


def count_words(text: str) -> int:
    pieces = re.sub(f"([{_UNSPACED}])", r" \1 ", text).split()
    return sum(any(map(str.isalnum, piece)) for piece in pieces)


def count_keywords(text: str) -> int:
    return len(_KEYWORDS.findall(" ".join(text.split())))
