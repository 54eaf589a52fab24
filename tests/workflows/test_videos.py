"""Videos, from their import to what is learnt from them."""

import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from adsee_engine.cli.main import main
from adsee_engine.errors import ModelUnavailableError
from adsee_engine.features.video import speech
from adsee_engine.prediction.creative.splits import copy_groups
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.read_ads import read_features, read_here, unread_ads
from adsee_engine.workflows.read_videos import reading_of
from adsee_engine.workflows.search import search_ads
from adsee_engine.workflows.tagged import tagging_of
from db.queries.features import ad_contents
from db.workspace import Workspace
from tests.creatives.videos import shot, shots, spoken, video
from tests.samples import add_ad, rows, write

SIZE = {"size": (320, 192)}
START = [*shot(1, 2, speed=0, **SIZE)]
TALKING = video([*START, *shot(2, 3, speed=0, words="SALE", **SIZE)], sound=spoken(after=1.5))
MUTED = video([*START, *shots(3, 4, 5, **SIZE)], sound=np.zeros(48_000))


@pytest.fixture(scope="module")
def _read(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("videos"), create=True)
    hashes = {
        "muted": add_ad(workspace, "muted", data=MUTED),
        "talking": add_ad(workspace, "talking", data=TALKING),
    }
    with pytest.MonkeyPatch.context() as patch:
        asked = []

        def absent():
            asked.append(1)
            raise ModelUnavailableError("It could not be downloaded.")

        patch.setattr(speech, "_whisper", absent)
        read_here(workspace)
    without = (
        len(asked),
        workspace.query(unread_ads),
        workspace.query(reading_of, hashes["talking"]),
    )
    read_here(workspace)
    return workspace, hashes, without


def test_the_speech_model_is_asked_for_only_by_sound_and_the_rest_is_read_without_it(_read):
    workspace, _, (asked, unread, reading) = _read
    assert (asked, unread, reading.speech, reading.video.cuts) == (1, ["talking"], None, [2])
    assert workspace.query(unread_ads) == []


def test_two_clips_that_share_their_first_two_seconds_get_different_features(_read):
    features = _read[0].query(read_features, _read[0].query(ad_contents))
    for part in ("meaning", "opening", "fingerprint", "video"):
        muted, talking = np.nan_to_num(getattr(features, part))
        assert np.abs(muted - talking).max() > 0.01, part
    assert len(set(copy_groups(features))) == 2
    assert np.isnan(features.speech[:, 0]).tolist() == [True, False]


def test_a_videos_words_and_speech_are_timed_searched_and_tagged(_read):
    workspace, hashes, _ = _read
    measures = workspace.query(reading_of, hashes["talking"]).measures
    assert measures["first_speech"] == pytest.approx(1.5, abs=0.4)
    assert measures["first_text"] == 2 and "first_face" not in measures
    for words in ("fresh coffee", "sale"):
        found = search_ads(workspace, words).ads
        assert [ad.ad_id for ad in found if ad.matched_by == "words"] == ["talking"]
    muted, talking = (set(tagging_of(workspace).of_ad(ad_id)) for ad_id in hashes)
    assert muted - talking >= {"Silent", "Fast cuts", "No text"}
    assert talking - muted >= {"Speech", "Offer or price"}


def test_deleting_an_ad_takes_its_frames_and_speech(_read, tmp_path):
    workspace = Workspace(shutil.copytree(_read[0].folder, tmp_path / "copy"))
    query = " UNION ".join(
        f"SELECT creative_hash FROM {t}" for t in ("videos", "video_stills", "video_speech")
    )
    delete_ads(workspace, ["talking"])
    assert rows(workspace, query) == [(_read[1]["muted"],)]


def test_inspect_gives_a_videos_length_and_cuts(tmp_path):
    result = CliRunner().invoke(main, ["inspect", str(write(tmp_path / "a.mp4", MUTED)), "--json"])
    found = json.loads(result.stdout)
    assert (found["seconds"], found["cuts"], found["frames"]) == (5, [2, 3, 4], 50)
    assert (found["features"]["pace"], found["features"]["loudness"]) == (36, 0)
