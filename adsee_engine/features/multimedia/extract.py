"""Gather a creative's multimedia features into one vector."""

import numpy as np

from adsee_engine.creatives.creative import Creative, RichMedia
from adsee_engine.creatives.lettering import read_lines
from adsee_engine.features.multimedia.haar_faces import face_features
from adsee_engine.features.multimedia.hues import Hues, hue_features
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.multimedia.picture import Picture
from adsee_engine.features.multimedia.saliency import saliency_features, saliency_map
from adsee_engine.features.multimedia.segments import segment_features
from adsee_engine.features.multimedia.texture import texture_features
from adsee_engine.features.multimedia.tones import tone_features
from adsee_engine.features.multimedia.words import count_characters, count_keywords, count_words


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
