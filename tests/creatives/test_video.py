from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine import limits
from adsee_engine.creatives import decode
from adsee_engine.creatives.video.file import SOUND_RATE, VideoFile
from adsee_engine.errors import InputError
from adsee_engine.features.video.scan import scan
from tests.creatives.videos import shots, tone, video

FRAMES = shots(1, 2)
SOUNDING = {
    kind: video(FRAMES, container=kind, sound=tone(2), codec=codec)
    for kind, codec in (("mp4", "libx264"), ("webm", "libvpx-vp9"))
}


def differs_by(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize(
    ("codec", "container"),
    [
        ("libx264", "mov"),
        ("libx265", "mp4"),
        ("libvpx-vp9", "webm"),
        ("libsvtav1", "mp4"),
        ("libsvtav1", "webm"),
    ],
)
def test_each_codec_and_container_gives_the_same_frames_cuts_and_sound(codec, container):
    with ThreadPoolExecutor() as own:  # SVT-AV1 gives its caller's thread real-time priority
        made = own.submit(video, FRAMES, codec=codec, container=container, sound=tone(2))
    file = VideoFile(made.result(), name="")
    assert (file.count, file.seconds, file.damaged) == (20, pytest.approx(2, abs=0.02), False)
    assert differs_by(file.as_creative().pixels, FRAMES[10]) < 5
    assert scan(file).cuts == [pytest.approx(1, abs=0.01)]
    assert file.sound(1).std() == pytest.approx(0.3 / np.sqrt(2), rel=0.1)
    assert len(file.sound(1)) == SOUND_RATE


@pytest.mark.parametrize(("turn", "flip"), [(90, False), (180, False), (270, False), (0, True)])
def test_a_phones_video_is_turned_upright(turn, flip):
    upright = np.rot90(FRAMES[10], turn // 90)[:, :: -1 if flip else 1]
    pixels = decode(video(FRAMES, container="mov", turn=turn, flip=flip), name="").pixels
    assert pixels.shape == upright.shape and differs_by(pixels, upright) < 5


def test_wide_pixels_are_shown_wide():
    assert decode(video(FRAMES, sample_aspect_ratio=2), name="").pixels.shape == (96, 320, 3)


def test_a_file_that_is_cut_short_gives_the_part_that_plays():
    whole = video(shots(1, 2, 3, 4, 5, 6), codec="libvpx-vp9", container="webm")
    file = VideoFile(whole[: len(whole) // 2], name="")
    assert file.damaged and 1.5 < file.seconds < 4.5 and scan(file).cuts[0] == 1


@settings(max_examples=40)
@given(st.sampled_from([*SOUNDING]), st.integers(0, 2**32), st.booleans())
def test_damage_gives_a_video_or_a_message(kind, seed, cut):
    data, random = np.frombuffer(SOUNDING[kind], np.uint8).copy(), np.random.default_rng(seed)
    data[random.integers(12, len(data), 30)] = random.integers(0, 256, 30)
    try:
        file = VideoFile(
            data[: random.integers(40, len(data)) if cut else None].tobytes(), name="ad"
        )
        assert scan(file).stills and np.isfinite(file.sound(5)).all()
    except InputError as error:
        assert str(error).startswith("ad ")


@pytest.mark.parametrize("limit", ["MAX_VIDEO_FRAMES", "MAX_VIDEO_PIXELS"])
def test_a_video_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match="more than the limit"):
        decode(SOUNDING["mp4"], name="ad")
