from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.creatives.creative import RichMedia
from adsee_engine.creatives.lettering import read_lines
from adsee_engine.features.multimedia.extract import (
    count_keywords,
    count_words,
    multimedia_features,
)
from adsee_engine.features.multimedia.names import FEATURES, IMAGE_COLUMNS, NAMES
from tests.samples import picture, saved


def named(creative):
    return dict(zip(NAMES, multimedia_features(creative).tolist(), strict=True))


def banner(width, height):
    pixels = np.full((90, 728, 3), 255, dtype=np.uint8)
    cv2.putText(pixels, "Summer sale ends today", (150, 60), cv2.FONT_HERSHEY_DUPLEX, 1, (0, 0, 0))
    return cv2.resize(pixels, (width, height))


def test_names_and_labels_are_distinct():
    assert len(set(NAMES)) == len({feature.label for feature in FEATURES}) == len(FEATURES)


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1), (3000, 2000)])
def test_a_picture_of_any_shape_has_a_finite_vector(size):
    values = multimedia_features(decode(saved(picture(size=size), "JPEG"), name="x"))
    assert (values.shape, values.dtype) == ((len(NAMES),), np.float32)
    assert np.isfinite(values).all()


@pytest.mark.parametrize("scale", [1, 4])
def test_lettering_is_counted_and_placed_at_any_size(scale):
    pixels = banner(728 * scale, 90 * scale)
    found = named(decode(saved(Image.fromarray(pixels)), name="x"))
    assert (found["ocr_characters"], found["ocr_words"], found["text_words"]) == (19, 4, 0)
    [line] = read_lines(pixels)
    assert line.box[0] / scale == pytest.approx((148, 35), abs=12)


def test_lettering_that_runs_down_the_side_is_read():
    assert [line.text for line in read_lines(np.rot90(banner(728, 90), -1))] == [
        "Summer sale ends today"
    ]


def test_rich_media_adds_its_parts_and_leaves_the_image_features():
    still = decode(saved(picture()), name="x")
    media = RichMedia(1, 2, 3, 4, 5, seconds=7.5, audio=True, text="Click for a FREE\ntrial!")
    plain, rich = named(still), named(replace(still, frames=90, rich_media=media))
    assert {name: value for name, value in rich.items() if value != plain[name]} == (
        {"clips": 1, "shapes": 2, "fonts": 3, "buttons": 4, "images": 5, "frames": 90}
        | {"seconds": 7.5, "audio": 1, "text_characters": 19, "text_words": 5, "keywords": 2}
    )
    assert sum(list(plain.values())[IMAGE_COLUMNS.stop :]) == plain["frames"] == 1


def test_words_and_keywords_are_whole():
    assert [count_words(text) for text in ("50% off — now", "全场五折 sale", "")] == [3, 5, 0]
    assert count_keywords("Freedom: a window. Learn\nmore, BUY-NOW") == 3


def test_real_ads_have_finite_features_that_tell_them_apart(shared):
    paths = sorted((shared / "data/web-ads/images").iterdir())[::50]
    values = np.stack([multimedia_features(decode(p.read_bytes(), name=p.name)) for p in paths])
    assert np.isfinite(values).all()
    assert (np.ptp(values[:, IMAGE_COLUMNS], axis=0) > 0).mean() > 0.8
