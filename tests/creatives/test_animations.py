import csv

import numpy as np
import pytest
from PIL import Image, ImageDraw

from adsee_engine.creatives import decode, read_file
from adsee_engine.errors import InputError
from tests.samples import picture, saved

BLANK = Image.new("RGB", (64, 48), "white")


def worded(words):
    image = BLANK.copy()
    ImageDraw.Draw(image).text((4, 4), words, "black")
    return image


def animation(frames, format, duration=100, **options):
    first, *rest = frames
    return saved(first, format, append_images=rest, duration=duration, lossless=True, **options)


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_is_counted_and_stands_for_the_frame_that_is_held(format):
    frames = [BLANK, worded("Sale"), worded("Gone in\na blink"), BLANK]
    creative = decode(animation(frames, format, [2000, 900, 50, 50]), name="ad")
    assert (creative.format, creative.frames, creative.still) == (format, 4, False)
    assert (creative.rich_media.seconds, creative.rich_media.images) == (3.0, 3)
    assert np.array_equal(creative.pixels, frames[1])


def test_a_still_picture_has_no_rich_media():
    creative = decode(saved(picture(), "GIF"), name="ad")
    assert creative.still and creative.rich_media is None


def test_an_apngs_stand_in_is_not_one_of_its_frames():
    data = animation([worded("Old\nviewer"), BLANK, worded("Hi")], "PNG", default_image=True)
    creative = decode(data, name="ad")
    assert creative.frames == 2 and np.array_equal(creative.pixels, worded("Hi"))


def test_frames_with_no_delay_last_as_long_as_in_a_browser():
    assert decode(animation([BLANK, worded("Hi")], "GIF", 0), name="ad").rich_media.seconds == 0.2


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_cut_short_is_refused(format):
    data = animation([picture(seed) for seed in range(3)], format)
    with pytest.raises(InputError, match="half is damaged"):
        decode(data[: len(data) // 2], name="half")


def test_the_real_gif_banners_have_their_listed_values(shared):
    folder = shared / "data/banners"
    for row in csv.DictReader((folder / "gif.csv").read_text().splitlines()):
        creative = decode(read_file(folder / row["file"]), name=row["file"])
        found = creative.width, creative.height, creative.frames, creative.rich_media.seconds * 1000
        listed = [int(row[key]) for key in ("width", "height", "frames", "duration_ms")]
        assert found == pytest.approx(listed)
