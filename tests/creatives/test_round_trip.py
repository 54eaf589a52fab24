import io
import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from adsee_engine.creatives import decode, encode
from adsee_engine.errors import InputError
from tests.creatives.pictures import swapped_profile
from tests.samples import PATCH, picture, saved


def translucent():
    image = picture().convert("RGBA")
    image.putalpha(Image.linear_gradient("L").resize(image.size).point(lambda v: 255 - v))
    return image


SOURCES = {
    "jpeg": lambda: saved(picture(), "JPEG"),
    "cmyk": lambda: saved(picture().convert("CMYK"), "JPEG"),
    "grey": lambda: saved(picture().convert("L"), "JPEG"),
    "palette": lambda: saved(picture().quantize(64)),
    "alpha": lambda: saved(translucent()),
    "grey alpha": lambda: saved(translucent().convert("LA")),
    "profile": lambda: saved(picture(), icc_profile=swapped_profile()),
    "webp": lambda: saved(translucent(), "WEBP", lossless=True),
    "gif": lambda: saved(picture(), "GIF"),
}


def pixels_of(data):
    return decode(data, name="ad").pixels.astype(int)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_agrees_with_opencv(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(picture(), "JPEG", exif=exif, subsampling=0)
    expected = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    assert np.abs(pixels_of(data) - expected).max() <= 2


def test_a_colour_profile_is_applied():
    data = saved(Image.new("RGB", (4, 4), (200, 100, 0)), icc_profile=swapped_profile())
    assert np.abs(pixels_of(data) - (0, 100, 200)).max() <= 2


def test_a_damaged_profile_is_ignored():
    assert (pixels_of(saved(picture(), icc_profile=b"junk")) == np.asarray(picture())).all()


def test_cmyk_is_not_inverted():
    data = saved(Image.new("CMYK", (16, 16), (255, 0, 0, 0)), "JPEG")
    assert np.abs(pixels_of(data) - (0, 255, 255)).max() <= 2


def test_transparency_is_flattened_on_white():
    assert (pixels_of(saved(Image.new("RGBA", (4, 4), (0, 0, 0, 51)))) == 204).all()


def test_sixteen_bit_grey_keeps_its_tones():
    assert (pixels_of(saved(Image.fromarray(np.full((4, 4), 0x8080, np.uint16)))) == 128).all()


def test_a_phone_photo_with_a_second_picture_is_a_still_jpeg():
    creative = decode(saved(picture(), "MPO", save_all=True, append_images=[picture(1)]), name="")
    assert (creative.format, creative.frames) == ("JPEG", 1)


def test_a_video_gives_the_frame_one_second_in(tmp_path):
    path = tmp_path / "ad.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
    for frame in range(30):
        writer.write(np.full((48, 64, 3), (0, 0, 8 * frame), np.uint8))
    writer.release()
    creative = decode(path.read_bytes(), name="ad.mp4")
    assert (creative.format, creative.frames) == ("MP4", 30)
    assert np.abs(creative.pixels.mean(axis=(0, 1)) - (80, 0, 0)).max() < 6


@pytest.mark.parametrize("kind", SOURCES)
def test_an_edit_changes_its_own_pixels_and_no_others(kind):
    original = decode(SOURCES[kind](), name=kind)
    edited = original.pixels.copy()
    edited[PATCH] = np.minimum(edited[PATCH].astype(int) + 20, 255)
    result = decode(encode(original, edited), name=kind)
    outside = np.ones(edited.shape[:2], bool)
    outside[PATCH] = False
    assert (result.pixels[outside] == original.pixels[outside]).all()
    assert np.abs(result.pixels.astype(int) - edited).max() <= 2
    assert np.array_equal(result.alpha, original.alpha)
    assert result.profile == original.profile


@pytest.mark.parametrize("kind", SOURCES)
def test_the_originals_format_and_colour_space_can_be_written_back(kind):
    original = decode(SOURCES[kind](), name=kind)
    result = decode(encode(original, original.pixels, format=original.format), name=kind)
    assert (result.format, result.native.shape) == (original.format, original.native.shape)
    error = np.abs(result.pixels.astype(int) - original.pixels)
    assert error.max() == 0 if original.lossless else error.mean() < 1.5


@given(kind=st.sampled_from(sorted(SOURCES)), place=st.floats(0, 1), byte=st.integers(0, 255))
def test_a_damaged_file_decodes_or_is_refused_by_name(kind, place, byte):
    data = bytearray(SOURCES[kind]())
    data[int(place * (len(data) - 1))] = byte
    try:
        assert decode(bytes(data), name="ad.png").pixels.shape[2] == 3
    except InputError as error:
        assert str(error).startswith("ad.png ")


@pytest.mark.parametrize("kind", ["jpeg", "alpha", "webp"])
def test_a_file_cut_short_is_refused(kind):
    data = SOURCES[kind]()
    with pytest.raises(InputError, match=r"half\.img"):
        decode(data[: len(data) * 3 // 4], name="half.img")


@pytest.mark.parametrize("side", [10_000, 60_000])
def test_too_many_pixels_are_refused_before_decoding(side):
    data = io.BytesIO(saved(picture(), "JPEG"))
    data.seek(data.getvalue().index(b"\xff\xc0") + 5)
    data.write(struct.pack(">HH", side, side))
    with pytest.raises(InputError, match="million pixels"):
        decode(data.getvalue(), name="huge.jpg")
