import io
import struct

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from adsee_engine.creatives import decode, encode
from adsee_engine.creatives.encoding import quick_png
from adsee_engine.errors import InputError
from tests.creatives.pictures import COLOURS, middles, quarters, stored, swapped_profile
from tests.samples import picture, saved

PICTURE, DEEP = Image.fromarray(quarters()), quarters().astype(np.uint16) * 257
GREY = COLOURS[..., 1:2]
FROM_P3 = np.array([[(215, 93, 31), (0, 142, 85)], COLOURS[1]])  # as Chromium shows them
FAINT = np.where(quarters()[..., 0] == 30, 51, 255).astype(np.uint8)
FAINT_PICTURE = Image.fromarray(np.dstack([quarters(), FAINT]))


def on_white(colours):
    return np.where(GREY == 30, 210, colours)


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()


def premultiplied():
    values = np.asarray(FAINT_PICTURE.convert("RGBa"))
    return tiff(values, photometric="rgb", extrasamples=["assocalpha"])


def pages():
    return saved(PICTURE, "TIFF", save_all=True, append_images=[picture()])


def with_general_brand(data):
    return data[:8] + b"mif1" + data[12:]


def avif(image, **options):
    return saved(image, "AVIF", quality=100, subsampling="4:4:4", **options)


CASES = {
    "AVIF plain": (avif(PICTURE), COLOURS),
    "AVIF of the general brand": (with_general_brand(avif(PICTURE)), COLOURS),
    "AVIF profile": (avif(PICTURE, icc_profile=swapped_profile()), COLOURS[..., ::-1]),
    "AVIF alpha": (avif(FAINT_PICTURE), on_white(COLOURS)),
    "AVIF grey": (saved(PICTURE.getchannel("G"), "AVIF", quality=100), GREY),
    "AVIF 10 bits in P3": (stored("deep.avif"), FROM_P3),
    "HEIC turned, of two pictures": (stored("turned.heic"), np.rot90(COLOURS, -1)),
    "HEIC of the general brand": (with_general_brand(stored("icc.heic")), COLOURS[..., ::-1]),
    "HEIC profile": (stored("icc.heic"), COLOURS[..., ::-1]),
    "HEIC 10 bits in P3 with alpha": (stored("deep.heic"), on_white(FROM_P3)),
    "TIFF pages": (pages(), COLOURS),
    "TIFF LZW": (saved(PICTURE, "TIFF", compression="tiff_lzw"), COLOURS),
    "TIFF JPEG": (saved(PICTURE.convert("YCbCr"), "TIFF", compression="jpeg", quality=99), COLOURS),
    "TIFF YCbCr": (saved(PICTURE.convert("YCbCr"), "TIFF"), COLOURS),
    "TIFF profile": (saved(PICTURE, "TIFF", icc_profile=swapped_profile()), COLOURS[..., ::-1]),
    "TIFF CMYK": (saved(PICTURE.convert("CMYK"), "TIFF"), COLOURS),
    "TIFF Lab": (saved(PICTURE.convert("LAB"), "TIFF"), COLOURS),
    "TIFF palette": (saved(PICTURE.quantize(4), "TIFF"), COLOURS),
    "TIFF alpha": (saved(FAINT_PICTURE, "TIFF"), on_white(COLOURS)),
    "TIFF premultiplied": (premultiplied(), on_white(COLOURS)),
    "TIFF big and tiled": (tiff(quarters(), bigtiff=True, tile=(16, 16)), COLOURS),
    "TIFF 16 bits": (tiff(DEEP & 0xFF00, byteorder=">"), COLOURS),
    "TIFF 16 bits by channel": (
        tiff(np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig="separate"),
        COLOURS,
    ),
    "TIFF 16-bit grey": (tiff(DEEP[..., 1] & 0xFF00, byteorder=">"), GREY),
    "TIFF 16-bit grey from white": (tiff(~DEEP[..., 1], photometric="miniswhite"), GREY),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_a_still_picture_of_the_right_colours(case):
    data, colours = CASES[case]
    creative = decode(data, name=case)
    assert (creative.format, creative.still) == (case.split()[0], True)
    assert np.abs(middles(creative.pixels) - colours).max() <= (8 if "Lab" in case else 3)


@pytest.mark.parametrize("case", CASES)
def test_its_edit_and_its_copy_for_the_browser_have_exactly_its_pixels(case):
    original = decode(CASES[case][0], name=case)
    for data in (encode(original, original.pixels), quick_png(original)):
        assert np.array_equal(decode(data, name=case).pixels, original.pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["AVIF", "TIFF", "16-bit TIFF"])
def test_it_is_turned_upright_once(format, orientation):
    image = PICTURE.getchannel("G")
    image.getexif()[0x0112] = orientation
    if format == "16-bit TIFF":
        data = tiff(DEEP[..., 1], extratags=[(0x0112, "H", 1, orientation)])
    else:
        data = saved(image, format, exif=image.getexif().tobytes())
    upright, pixels = np.asarray(ImageOps.exif_transpose(image)), decode(data, name="").pixels
    assert pixels.shape[:2] == upright.shape
    assert np.abs(middles(pixels[..., 1]) - middles(upright)).max() <= 3


def test_an_animated_avif_is_known_by_a_cover():
    blank = Image.new("RGB", PICTURE.size)
    creative = decode(avif(blank, save_all=True, append_images=[PICTURE], duration=500), name="")
    assert (creative.frames, creative.still, creative.rich_media.seconds) == (2, False, 1)
    assert np.abs(middles(creative.pixels) - COLOURS).max() <= 3


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (tiff(quarters(), subfiletype=1), "starts with a small preview"),
        (tiff(np.ones((4, 4), np.float32)), "holds signed or 32-bit numbers"),
        (tiff(np.ones((4, 4, 3), np.float32), photometric="rgb"), "is damaged .* of a rare kind"),
    ],
    ids=["raw", "grey", "colour"],
)
def test_a_tiff_that_would_be_misread_is_refused(data, reason):
    with pytest.raises(InputError, match=f"ad.tif {reason}"):
        decode(data, name="ad.tif")


@pytest.mark.parametrize("case", ["AVIF plain", "HEIC profile", "TIFF pages"])
def test_too_many_pixels_are_refused_before_decoding(case):
    data = bytearray(CASES[case][0])
    if case.startswith("TIFF"):
        for place in (18, 30):  # the values of the first two tags
            data[place : place + 4] = struct.pack("<I", 10_000)
    else:
        place = data.index(b"ispe") + 8
        data[place : place + 8] = struct.pack(">II", 10_000, 10_000)
        data = data.replace(b"clap", b"free")
    with pytest.raises(InputError, match="80 million pixels"):
        decode(bytes(data), name="huge")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", ["AVIF plain", "HEIC profile", "TIFF 16 bits"])
@pytest.mark.parametrize("share", [0.1, 0.6, 0.95])
def test_a_file_cut_short_is_refused_as_damaged(case, share):
    data = CASES[case][0]
    with pytest.raises(InputError, match="half is damaged or cut short"):
        decode(data[: int(len(data) * share)], name="half")


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(case=st.sampled_from(sorted(CASES)), place=st.integers(0, 400), byte=st.integers(0, 255))
def test_a_damaged_file_decodes_or_is_refused_by_name(case, place, byte):
    data = bytearray(CASES[case][0])
    data[place % len(data)] = byte
    try:
        assert decode(bytes(data), name="ad").pixels.shape[2] == 3
    except InputError as error:
        assert str(error).startswith("ad ")


def test_an_unknown_brand_that_points_before_its_start_does_not_crash_the_video_reader():
    data = bytearray(stored("icc.heic"))
    count = data.index(b"iinf") + 7
    data[8:12], data[count : count + 4] = b"what", b"\xff\xff\xff\x7f"
    with pytest.raises(InputError, match="cannot be played"):
        decode(bytes(data), name="ad")


def test_a_heic_that_its_decoder_fails_on_is_refused():
    with pytest.raises(InputError, match=r"ad\.heic is damaged"):
        decode(stored("turned.heic")[:300], name="ad.heic")
