import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from adsee_engine.creatives import decode, encode
from adsee_engine.creatives.png import colour_chunks
from adsee_engine.errors import InputError
from tests.creatives.pictures import (
    ADOBE_CORNERS,
    SRGB_CORNERS,
    cicp,
    gamma,
    iccp,
    png,
    swapped_profile,
)
from tests.samples import PATCH, picture, saved

BROWN = (200, 100, 50)
LINEAR, SWAPPED = {"gAMA": gamma(1)}, {"iCCP": iccp(swapped_profile())}
SPACES = {
    "none": {},
    "linear": LINEAR,
    "usual gamma": {"gAMA": gamma(1 / 2.2), "cHRM": SRGB_CORNERS},
    "adobe": {"gAMA": gamma(1 / 2.2), "cHRM": ADOBE_CORNERS},
    "p3": {"cICP": cicp(12, 13), **SWAPPED},
    "profile": SWAPPED,
    "pq": {"cICP": cicp(9, 16)},
    "hlg": {"cICP": cicp(9, 18)},
}


def unpacked(data):
    """By libpng, at the file's own depth."""
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)


def deep(channels):
    """A smooth picture whose low bytes are noise."""
    colours = np.asarray(picture().convert("RGB" if channels > 2 else "L"))
    high = np.dstack([colours, np.full((48, 64), 230)])[..., :channels]
    return (high * 256 + np.random.default_rng(0).integers(0, 256, high.shape)).astype(np.uint16)


@pytest.mark.parametrize(
    ("chunks", "shown"),  # as Chromium shows them
    [
        (LINEAR, (229, 168, 122)),
        ({"gAMA": gamma(1 / 1.8)}, (210, 119, 65)),
        (SPACES["adobe"], (227, 100, 42)),
        ({"cHRM": ADOBE_CORNERS}, BROWN),
        ({"gAMA": gamma(0)}, BROWN),
        (LINEAR | {"cHRM": bytes(32)}, BROWN),
        (LINEAR | {"sRGB": b"\0"}, BROWN),
        (LINEAR | SWAPPED | {"sRGB": b"\0"}, BROWN[::-1]),
        (LINEAR | {"iCCP": iccp(b"junk")}, (229, 168, 122)),
        (LINEAR | SWAPPED | {"cICP": cicp(12, 13)}, (215, 93, 31)),
        (SWAPPED | {"cICP": cicp(1, 13)}, BROWN),
        (LINEAR | {"cICP": cicp(2, 2)}, (229, 168, 122)),
        ({"cICP": cicp(12, 13, full_range=0)}, BROWN),
    ],
)
def test_the_foremost_usable_chunk_decides_the_colours(chunks, shown):
    pixels = decode(png(np.full((1, 1, 3), BROWN, np.uint8), **chunks), name="").pixels
    assert np.abs(pixels.astype(int) - shown).max() <= 1


@pytest.mark.parametrize("chunks", [{"gAMA": gamma(0.45455)}, SPACES["usual gamma"]])
def test_the_usual_gamma_changes_no_pixel(chunks):
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16, 1)
    assert (decode(png(ramp, **chunks), name="").pixels == ramp).all()


@pytest.mark.parametrize(("curve", "paper", "peak"), [(16, 0.5807, 0.7518), (18, 0.75, 1)])
def test_hdr_shows_paper_white_at_half_the_light_and_1000_nits_as_white(curve, paper, peak):
    values = np.rint(np.array([[[0], [paper], [peak]]]) * 65535).astype(np.uint16)
    pixels = decode(png(values, cICP=cicp(9, curve)), name="").pixels
    assert pixels[0, :, 1].tolist() == [0, 188, 255]


def test_sixteen_bits_of_linear_light_keep_their_shadows():
    values = np.array([[[20], [100], [199]]], np.uint16)  # all under one 8-bit level
    assert decode(png(values, **LINEAR), name="").pixels[0, :, 0].tolist() == [1, 5, 10]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("bits", [8, 16])
def test_an_edit_keeps_the_depth_the_colour_chunks_and_every_other_pixel(bits, channels, space):
    values = deep(channels) if bits == 16 else (deep(channels) >> 8).astype(np.uint8)
    data = png(values, **SPACES[space])
    original = decode(data, name="")
    edited = original.pixels.copy()
    edited[PATCH] = np.clip(edited[PATCH].astype(int) + 12, 0, 255)
    written = encode(original, edited)
    assert written[16:26] == data[16:26]  # size, depth and colour type
    assert colour_chunks(written) == colour_chunks(data)
    before, after = unpacked(data), unpacked(written)
    assert (before[PATCH] != after[PATCH]).any()
    after[PATCH] = before[PATCH]
    assert np.array_equal(after, before)
    within_srgb = (original.pixels > 40).all(axis=2) & (edited < 240).all(axis=2)
    error = np.abs(decode(written, name="").pixels.astype(int) - edited)[within_srgb]
    assert error.mean() < 0.3


@given(arrays(np.uint16, st.tuples(st.integers(1, 5), st.integers(1, 5), st.integers(1, 4))))
def test_any_sixteen_bit_values_are_written_back_exactly(values):
    original = decode(png(values), name="")
    assert np.array_equal(unpacked(encode(original, original.pixels)), unpacked(png(values)))


@pytest.mark.parametrize("channels", [1, 3])
def test_only_the_exact_sixteen_bit_key_is_transparent(channels):
    values = np.array([[[0x1234], [0x1235]]], np.uint16).repeat(channels, axis=2)
    original = decode(png(values, tRNS=b"\x12\x34" * channels), name="")
    assert original.pixels[0, :, 0].tolist() == [255, 0x12]
    assert unpacked(encode(original, original.pixels))[0, :, 3].tolist() == [0, 65535]


def test_a_sixteen_bit_png_is_turned_upright_with_its_alpha():
    exif = Image.Exif()
    exif[0x0112] = 6
    original = decode(png(deep(4), eXIf=exif.tobytes()[6:]), name="")
    upright = unpacked(png(np.rot90(deep(4), -1)))
    assert np.array_equal(unpacked(encode(original, original.pixels)), upright)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize(
    ("format", "quality"), [("JPEG", None), ("WEBP", None), ("GIF", None), ("PNG", 70)]
)
def test_it_looks_the_same_in_another_format_or_squeezed(space, format, quality):
    original = decode(png(deep(3), **SPACES[space]), name="")
    result = decode(encode(original, original.pixels, format=format, quality=quality), name="")
    assert np.abs(result.pixels.astype(int) - original.pixels).mean() < 5


def test_an_animations_cover_follows_its_gamma():
    frames = [Image.new("RGB", (8, 8), (level,) * 3) for level in (128, 129)]
    data = saved(frames[0], save_all=True, append_images=frames[1:])
    chunk = png(np.zeros((1, 1, 1), np.uint8), **LINEAR)[33:49]
    assert (decode(data[:33] + chunk + data[33:], name="").pixels == 188).all()


@pytest.mark.filterwarnings("error")
@given(
    st.fixed_dictionaries(
        {"gAMA": st.binary(min_size=4, max_size=4) | st.floats(0, 3).map(gamma)},
        optional={
            "cICP": st.binary(max_size=5),
            "cHRM": arrays(">u4", 8, elements=st.integers(0, 100_000)).map(np.ndarray.tobytes),
        },
    )
)
def test_any_numbers_in_the_colour_chunks_leave_white_white(chunks):
    original = decode(png(np.full((1, 1, 3), 255, np.uint8), **chunks), name="")
    assert original.pixels.min() == 255
    assert encode(original, original.pixels - 9)


def test_a_sixteen_bit_png_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match=r"half\.png is damaged"):
        decode(png(deep(3))[:-4000], name="half.png")
