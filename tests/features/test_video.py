import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.features.video import scan as scanning
from adsee_engine.features.video.cuts import TINY, find_cuts, motion
from adsee_engine.features.video.scan import scan
from tests.creatives.videos import shot, shots, video

SMALL = {"size": (TINY, TINY), "rate": 30}


def cuts_in(frames):
    return find_cuts(frames, np.arange(len(frames)) / 30)


@settings(max_examples=15)
@given(st.lists(st.integers(10, 40), min_size=1, max_size=5), st.integers(0, 2))
def test_every_cut_is_found_at_its_frame(lengths, speed):
    frames = [f for n, each in enumerate(lengths) for f in shot(n, each / 30, speed=speed, **SMALL)]
    assert cuts_in(frames) == pytest.approx(np.cumsum(lengths)[:-1] / 30, abs=1e-3)


def test_a_dissolve_a_wipe_a_flash_a_fast_pan_and_a_caption_are_no_cuts():
    first, second = (shots(seed, speed=0, **SMALL) for seed in (1, 2))
    a, b, columns = first[0], second[0], np.arange(TINY)[:, None]
    dissolve = [np.uint8(a * (1 - share) + b * share) for share in np.linspace(0, 1, 12)]
    wipe = [np.where(columns < edge, b, a) for edge in range(0, TINY, 8)]
    captioned = a.copy()
    captioned[44:54, 8:56] = 255
    assert cuts_in([*first, *dissolve, *second]) == cuts_in([*first, *wipe, *second]) == []
    assert cuts_in([*first, np.full_like(a, 255), *first]) == []
    assert cuts_in(shots(1, speed=8, **SMALL)) == cuts_in([*first, *[captioned] * 30]) == []


def test_cuts_are_found_between_black_bars_and_in_the_dark():
    frames = np.array(shots(1, 2, **SMALL))
    barred = frames.copy()
    barred[:, :22] = barred[:, 42:] = 0
    assert cuts_in([*barred]) == cuts_in([*frames // 5]) == [1.0]


def test_motion_is_the_same_at_any_frame_rate_and_leaves_cuts_out():
    frames, times = shots(1, 2, **SMALL), np.arange(60) / 30
    full, third = (motion(frames[::n], times[::n], [1.0])[:, 1] for n in (1, 3))
    assert full.min() > 0 and full == pytest.approx(third)
    assert not motion(shots(1, 2, speed=0, **SMALL), times, [1.0])[:, 1].any()


def test_past_its_budget_a_video_is_sampled_by_key_frames_alone(monkeypatch):
    file = VideoFile(video(shots(*range(20)), gop_size=10), name="")
    monkeypatch.setattr(scanning, "_BUDGET", 45 * (160 * 96 + scanning._A_FRAME))
    scanned = scan(file)
    assert (scanned.cuts, scanned.cuts_until) == ([1, 2, 3, 4], 4.5)
    assert [still.seconds for still in scanned.stills if still.seconds > 4.5] == [*range(5, 20)]
