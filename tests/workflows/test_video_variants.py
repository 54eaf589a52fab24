"""A video's cover and formats, from the search to a test's counts."""

import zipfile

import numpy as np
import pytest

from adsee_engine.creatives import decode
from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.editing.cover import NO_VIDEO, NONE_BETTER, better_cover
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.search.request import Request
from adsee_engine.workflows import review
from adsee_engine.workflows.enhance import enhance_ads
from adsee_engine.workflows.export import export_approved
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.resize import resize_ads, resize_file
from adsee_engine.workflows.variants import add_own_variant
from db.queries.variants import review_queue
from tests.creatives.videos import shot, shots, tone, video
from tests.platforms.bulk_exports import (
    AD_ID,
    META_AD,
    OF_ANY_COPY,
    differing,
    saved_export,
    sheet_of,
)
from tests.samples import add_ad, rows, write
from tests.workflows.test_way_back import report

SIZE = {"size": (320, 240)}
BLACK = [np.zeros((240, 320, 3), np.uint8)] * 5
WORDED = [*shot(2, 1.5, speed=0, words="SALE", **SIZE)]
FROM_BLACK = video([*BLACK, *shot(1, speed=12, **SIZE), *WORDED], sound=tone(3))
VIDEO_AD = META_AD | {"Video ID": "v:120211112222333305"}


def test_a_cover_is_a_still_frame_with_words_and_never_one_that_was_rejected():
    file = VideoFile(FROM_BLACK, name="")
    cover = better_cover(file)
    assert np.abs(cover.pixels.astype(int) - WORDED[0]).mean() < 4
    assert cover.predicted_lift is None and "more of the message" in cover.reason
    second = better_cover(file, [cover.changes])
    assert not second.changes or np.abs(second.pixels.astype(int) - WORDED[0]).mean() > 10


def test_a_video_that_opens_on_its_best_frame_keeps_it():
    kept = better_cover(VideoFile(video([*WORDED, *BLACK]), name=""))
    assert (kept.verdict, kept.reason) == ("keep_original", NONE_BETTER)


def test_a_cover_and_a_format_go_through_review_a_bulk_sheet_and_a_test(workspace, tmp_path):
    add_ad(workspace, AD_ID, data=FROM_BLACK)
    add_ad(workspace, "still")
    of_video, of_still = enhance_ads(workspace, request=Request(kinds=["cover"])).edits
    assert (of_video.kind, of_video.basis, of_still.reason) == ("cover", "none", NO_VIDEO)
    resize_ads(workspace, [AD_ID], ["1:1"])
    for variant in workspace.query(review_queue):
        review.approve(workspace, variant.id, reviewer="kim", rights_held=True)

    like = write(tmp_path / "mine.csv", saved_export([VIDEO_AD]))
    bundle = export_approved(workspace, platform="meta", like=like)
    control, cover, square = bundle.files
    with zipfile.ZipFile(bundle.path) as archive:
        assert archive.read(control.file) == archive.read(cover.file) == FROM_BLACK
        frame = decode(archive.read(cover.cover), name="").pixels
        made = VideoFile(archive.read(square.file), name="")
    assert np.abs(frame.astype(int) - WORDED[0]).mean() < 5
    assert made.width == made.height and made.count == 30
    sheet = sheet_of(bundle)
    assert differing(sheet[0], VIDEO_AD) == OF_ANY_COPY
    assert [(row["Image File Name"], row["Video ID"], row["Video File Name"]) for row in sheet] == [
        ("", VIDEO_AD["Video ID"], ""),
        (cover.cover, VIDEO_AD["Video ID"], ""),
        (square.cover, "", square.file),
    ]

    ran = {row.ad_name: 20 + number for number, row in enumerate(bundle.files)}
    import_ads(workspace, [report(tmp_path / "later.csv", ran, range(1))])
    counted = rows(workspace, "SELECT arm, clicks FROM experiment_counts ORDER BY clicks")
    assert counted == [("original", 20), ("edited", 21), ("edited2", 22)]


@pytest.mark.parametrize(
    ("container", "codec", "aspect", "ratio"),
    [("mp4", "libx264", "1:1", 1), ("webm", "libvpx-vp9", "4:5", 0.8)],
)
def test_another_format_keeps_the_timing_and_the_sound(tmp_path, container, codec, aspect, ratio):
    sound = np.pad(tone(0.75), (36_000, 0))
    data = video(WORDED, container=container, codec=codec, sound=sound)
    resize_file(write(tmp_path / f"in.{container}", data), tmp_path / "out.mp4", aspect)
    made = VideoFile((tmp_path / "out.mp4").read_bytes(), name="")
    assert made.width / made.height == pytest.approx(ratio, abs=0.01)
    assert (made.codec, made.count, made.seconds) == ("h264", 15, pytest.approx(1.5, abs=0.02))
    begins = np.argmax(np.abs(made.sound(1.5)) > 0.1) / 16_000
    assert begins == pytest.approx(0.75, abs=0.04)


def test_a_damaged_video_gets_no_format_and_a_video_is_not_written_as_a_picture(tmp_path):
    whole = video(shots(1, 2, 3, 4, 5, 6, **SIZE), codec="libvpx-vp9", container="webm")
    source = write(tmp_path / "in.webm", whole[: len(whole) // 2])
    with pytest.raises(EditRefusedError, match="damaged"):
        resize_file(source, tmp_path / "out.mp4", "1:1")
    with pytest.raises(InputError, match=r"must end in \.mp4"):
        resize_file(source, tmp_path / "out.png", "1:1")
    assert [*tmp_path.iterdir()] == [source]


def test_a_designers_own_cut_is_a_variant_though_it_has_the_same_cover(workspace, tmp_path):
    add_ad(workspace, "a", data=(first := video(shots(1, 1, 2))))
    with pytest.raises(InputError, match="differs"):
        add_own_variant(workspace, "a", image=write(tmp_path / "same.mp4", first))
    recut = write(tmp_path / "recut.mp4", video(shots(1, 1, 3)))
    variant = add_own_variant(workspace, "a", image=recut)
    assert workspace.files.read(variant.video_hash) == recut.read_bytes()
