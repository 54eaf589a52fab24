import json
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.creatives import decode
from adsee_engine.creatives.creative import RichMedia
from adsee_engine.creatives.flash.movie import DEFINITIONS, PLACE
from adsee_engine.errors import InputError
from tests.creatives import banners
from tests.creatives import made_up_banners as swf
from tests.creatives.banners import BLUE, GREEN, RED, WHITE, clip, lossless, movie, words

JPEG = banners.flat(RED, (3, 2), "JPEG")
TABLES_END = JPEG.index(b"\xff\xc0")
DARK_RED = banners.flat((128, 0, 0), (3, 2), "JPEG")
PINK = (255, 127, 127)  # red at half opacity, on white


def read(data):
    return decode(data, name="ad.swf")


def colour_at(data, x, y):
    return tuple(read(data).pixels[y, x].tolist())


@pytest.mark.parametrize("signature", ["FWS", "CWS", "ZWS"])
def test_each_compression_gives_the_header_and_the_counts(signature):
    creative = read(banners.recompressed(banners.full_movie(), signature))
    assert (creative.format, creative.width, creative.height, creative.frames) == (
        "SWF",
        60,
        40,
        48,
    )
    assert creative.rich_media == RichMedia(2, 3, 2, 1, 2, 2.0, True, "Free\nClick here")


@given(st.integers(1, 999), st.integers(1, 99), st.integers(0, 30))
def test_any_stage_is_read_back_and_is_never_a_still(width, height, frames):
    creative = read(
        swf.movie((width, height), [swf.tag(9, bytes(GREEN)), *[swf.SHOW_FRAME] * frames])
    )
    assert (creative.width, creative.height, creative.frames) == (width, height, frames)
    assert (creative.pixels == GREEN).all() and not creative.still


def test_a_sound_streams_header_alone_is_not_audio():
    assert not read(movie(swf.tag(45, b"\x0a\0\0\0"))).rich_media.audio


@pytest.mark.parametrize("code", [10, 48, 75])
def test_static_text_is_spelt_and_drawn_through_its_font(code):
    text = banners.static_text(2, 1, [0, 1], [2, 1])
    creative = read(movie(banners.font(1, "Gö好", code), text, swf.place(2)))
    assert creative.rich_media.text == "Gö 好ö"
    inked = (creative.pixels == BLUE).all(axis=2)
    assert inked[1:9, 1:9].all() and inked[16:24, 13:21].all() and not inked[:, 23:].any()


def test_a_fields_markup_is_not_its_text():
    data = swf.rectangle((60, 40)) + b"\x80\x02\0<p><b>Buy</b> &amp; go</p><p>now</p>\0"
    assert read(movie(swf.tag(37, data, character=1))).rich_media.text == "Buy & go now"


BITMAPS = {
    "shared tables": (
        swf.tag(8, JPEG[:TABLES_END] + b"\xff\xd9")
        + swf.tag(6, b"\xff\xd8" + JPEG[TABLES_END:], character=1),
        RED,
    ),
    "stray close": (swf.tag(21, b"\xff\xd9\xff\xd8" + JPEG, character=1), RED),
    "png": (swf.tag(21, banners.flat(RED, (3, 2)), character=1), RED),
    "gif": (banners.with_opacity(35, banners.flat(RED, (3, 2), "GIF"), b""), RED),
    "jpeg 3": (banners.with_opacity(35, DARK_RED, b"\x80" * 6), PINK),
    "jpeg 4": (banners.with_opacity(90, DARK_RED, b"\x80" * 6), PINK),
    "indexed": (lossless(20, 3, [b"\1\1\1\0"] * 2, [bytes(BLUE), bytes(RED)]), RED),
    "15 bits": (lossless(20, 4, [b"\x7c\0" * 3 + b"\0\0"] * 2), RED),
    "24 bits": (lossless(20, 5, [b"\0\xff\0\0" * 3] * 2), RED),
    "indexed alpha": (lossless(36, 3, [b"\0" * 4] * 2, [b"\x80\0\0\x80"]), PINK),
    "32 bits": (lossless(36, 5, [b"\x80\x80\0\0" * 3] * 2), PINK),
}


@pytest.mark.parametrize("kind", BITMAPS)
def test_the_first_picture_stands_for_a_stage_that_only_scripts_fill(kind):
    tags, expected = BITMAPS[kind]
    second = swf.tag(21, banners.flat(BLUE), character=2)
    assert np.abs(read(movie(tags, second)).pixels.astype(int) - expected).max() <= 3


def test_words_stand_for_such_a_stage_when_it_has_no_picture():
    pixels = read(movie(swf.tag(9, b"\0\0\0"), swf.text_field(1, "Sale", (9, 9), 9, "red"))).pixels
    assert pixels[0, 0].max() == 0 and pixels.max() > 200


def test_the_cover_is_a_moment_with_something_on_it_and_clips_add_their_places():
    shapes = swf.box(1, (10, 10), "red"), clip(2, swf.place(1, 5, 5), swf.SHOW_FRAME)
    pause = [swf.SHOW_FRAME] * 8
    pixels = read(
        movie(*shapes, *pause, swf.place(2, 20, 10), *pause, swf.tag(28, words(2)), *pause)
    ).pixels
    rows, columns = np.nonzero((pixels == RED).all(axis=2))
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (25, 34, 15, 24)


def test_a_mask_hides_what_lies_outside_it():
    mask = swf.tag(26, b"\x42" + words(1, 1, 2))
    data = movie(swf.box(1, (20, 20), "blue"), swf.box(2, (50, 30), "red"), mask, swf.place(2))
    assert (colour_at(data, 10, 10), colour_at(data, 30, 10)) == (RED, WHITE)


def test_a_tint_fades_a_shape():
    half = swf.bits((0b01, 2), (10, 4), *[(256, 10)] * 3, (128, 10))
    data = movie(swf.box(1, (20, 20), "red"), swf.tag(26, b"\x0a" + words(1, 1) + half))
    assert colour_at(data, 10, 10) == (255, 128, 128)


def test_a_click_area_over_everything_is_left_out():
    data = movie(
        swf.box(1, (9, 9), "red"), swf.box(2, (60, 40), "cyan"), swf.place(1), swf.place(2)
    )
    assert (colour_at(data, 4, 4), colour_at(data, 30, 30)) == (RED, WHITE)


def test_clips_that_hold_themselves_many_times_over_still_end(monkeypatch):
    monkeypatch.setattr("adsee_engine.creatives.flash.decoding.MAX_FLASH_STEPS", 100_000)
    copies = [swf.tag(26, b"\x02" + words(depth, 1)) for depth in range(9)]
    assert read(movie(clip(1, *copies, swf.SHOW_FRAME), swf.place(1))).rich_media.clips == 1


@pytest.mark.parametrize("signature", ["FWS", "CWS", "ZWS"])
def test_a_file_cut_short_is_refused(signature):
    data = banners.recompressed(banners.full_movie(), signature)
    with pytest.raises(InputError, match=r"ad\.swf is damaged or cut short"):
        read(data[: len(data) // 2])


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (b"CWS\x08" + struct.pack("<I", 2**31) + movie()[8:], "100 MB"),
        (swf.movie((20_000, 20_000), []), "10 million pixels"),
        (movie(swf.tag(20, b"\x05" + words(60_000, 60_000), character=1)), "80 million pixels"),
        (movie(swf.SHOW_FRAME * 600_000), "steps"),
    ],
    ids=["bytes", "stage", "picture", "tags"],
)
def test_a_file_past_a_limit_is_refused(data, limit):
    with pytest.raises(InputError, match=f"ad.swf .*limit of .*{limit}"):
        read(data)


@given(st.lists(st.tuples(st.sampled_from(sorted({*DEFINITIONS, *PLACE})), st.binary(max_size=60))))
def test_arbitrary_tags_are_read_or_refused(contents):
    tags = [
        swf.tag(code, data, character=n) + swf.place(n) for n, (code, data) in enumerate(contents)
    ]
    with suppress(InputError):
        assert read(movie(*tags)).pixels.shape == (40, 60, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_mutated_files_are_read_or_refused_within_the_caps():
    command = [sys.executable, "-m", "tests.creatives.fuzzing", "200"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    assert min(outcomes["read"], outcomes["refused"]) > 20
