import numpy as np
import pytest

from adsee_engine.errors import InputError
from adsee_engine.features.record import PAPER_PARTS, PICTURE_PARTS, VERSIONS
from adsee_engine.jobs.worker import run_next
from adsee_engine.search.request import Request
from adsee_engine.workflows import extracting
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.demo import add_demo_experiment, start_demo
from adsee_engine.workflows.enhance import enhance_ads
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.read_ads import lacking_features, start_reading, unread_ads
from adsee_engine.workflows.score import score_files
from adsee_engine.workflows.sql import run_query
from adsee_engine.workflows.train import train_here, use_model
from db.queries.features import AdContent
from tests.db.stored_workspace import restored
from tests.samples import picture, saved, write


def rows(workspace, query):
    return run_query(workspace, query).rows


def test_features_are_computed_once_and_again_only_for_a_new_version(
    trained_workspace, monkeypatch
):
    monkeypatch.setattr(extracting, "_pictures", None)
    monkeypatch.setattr(extracting, "_titles", None)
    assert train_here(trained_workspace)["model_id"] == 2
    assert rows(trained_workspace, "SELECT id FROM models WHERE active") == [[2]]
    monkeypatch.setitem(VERSIONS, "meaning", -1)
    with trained_workspace.read() as connection:
        assert len(unread_ads(connection)) == 32


def test_faces_and_held_out_predictions_are_stored(trained_workspace):
    assert rows(trained_workspace, "SELECT sum(face_count) FROM creatives") == [[32]]
    assert rows(trained_workspace, "SELECT count(*) FROM faces WHERE editable") == [[32]]
    assert rows(trained_workspace, "SELECT count(held_out_click_rate) FROM predictions") == [[32]]


def test_a_stored_mesh_spares_finding_the_face_and_gives_the_same_edit(
    trained_workspace, monkeypatch
):
    [[ad_id]] = rows(trained_workspace, "SELECT min(ad_id) FROM ads")
    with monkeypatch.context() as patched:
        patched.delattr("adsee_engine.editing.face.editor.find_faces")
        stored = enhance_ads(trained_workspace, [ad_id], Request(kinds=["face"]))
    with trained_workspace.write() as connection:
        connection.exec_driver_sql("UPDATE faces SET mesh = NULL")
    found = enhance_ads(trained_workspace, [ad_id], Request(kinds=["face"]))
    assert stored.edits[0].image is not None
    assert stored.edits[0].image == found.edits[0].image


def test_new_ads_with_no_picture_or_title_get_a_score_and_a_verdict(trained_workspace, tmp_path):
    (table := tmp_path / "new.csv").write_text("ad_id,title,category\nwords,Hello,\nbare,,Travel\n")
    import_ads(trained_workspace, [table])
    start_reading(trained_workspace)
    run_next(trained_workspace)
    assert rows(trained_workspace, "SELECT count(*) FROM predictions WHERE click_rate > 0") == [
        [34]
    ]
    assert start_reading(trained_workspace) is None
    assert enhance_ads(trained_workspace, ["bare"]).edits[0].reason == "The ad has no picture."


def test_a_lost_file_fails_its_own_ad_alone(trained_workspace):
    ((digest,),) = rows(trained_workspace, "SELECT creative_hash FROM ads WHERE ad_id = 'demo-002'")
    trained_workspace.files.path(digest).unlink()
    batch = enhance_ads(trained_workspace, ["demo-002", "demo-015"])
    assert [edit.ad_id for edit in batch.edits] == ["demo-015"]
    assert "is missing" in batch.failed["demo-002"]
    with trained_workspace.write() as connection:
        connection.exec_driver_sql(f"DELETE FROM features WHERE content_hash = '{digest}'")
    assert train_here(trained_workspace)["ad_count"] == 32


def test_the_next_training_learns_from_tested_edits(trained_workspace):
    enhance_ads(trained_workspace, ["demo-001"])
    add_demo_experiment(trained_workspace, {"demo-001": 0.05})
    report = train_here(trained_workspace)
    assert report["ad_count"] == 32
    assert report["tested_pictures"] == 2  # the original and its variant


def test_the_demo_starts_once_and_never_among_a_users_ads(workspace, trained_workspace):
    start_demo(workspace, ads=30)
    start_demo(workspace, ads=30)
    assert rows(workspace, "SELECT kind, total FROM jobs") == [["demo", 30]]
    with pytest.raises(InputError, match="already holds ads"):
        start_demo(trained_workspace)


def test_a_picture_that_cannot_be_read_does_not_stop_training(trained_workspace):
    ((digest,),) = rows(trained_workspace, "SELECT creative_hash FROM ads WHERE ad_id = 'demo-002'")
    trained_workspace.files.path(digest).write_bytes(b"no picture")
    with trained_workspace.write() as connection:
        connection.exec_driver_sql(f"DELETE FROM features WHERE content_hash = '{digest}'")
    assert train_here(trained_workspace)["ad_count"] == 32


def test_the_words_in_a_picture_are_stored_where_they_stand_and_go_with_their_ad(trained_workspace):
    lines = """SELECT text, "left" + w.width <= c.width + 1 AND top + w.height <= c.height + 1
        FROM picture_words w JOIN creatives c ON c.content_hash = w.creative_hash
        JOIN ads USING (creative_hash) WHERE ad_id = 'demo-001' ORDER BY position"""
    texts, inside = zip(*rows(trained_workspace, lines), strict=True)
    [[title]] = rows(trained_workspace, "SELECT title FROM ads WHERE ad_id = 'demo-001'")
    assert title.replace(" ", "") in "".join(texts).replace(" ", "")
    assert all(inside)
    delete_ads(trained_workspace, ["demo-001"])
    pictures = "SELECT count(DISTINCT creative_hash) FROM picture_words"
    assert rows(trained_workspace, pictures) == [[31]]


def test_the_papers_parts_are_read_only_while_a_model_needs_them(tmp_path, monkeypatch):
    def embed(pictures):
        return np.random.default_rng(0).normal(size=(len(pictures), 768)).astype("f")

    monkeypatch.setattr("adsee_engine.features.pictures.embed_pictures", embed)
    monkeypatch.setattr("adsee_engine.features.pictures.read_lines", lambda _: [])
    workspace, new = restored(tmp_path / "old", "0007"), AdContent("new", "0" * 64, None, None)
    file = write(tmp_path / "new.png", saved(picture(99)))
    assert workspace.query(lacking_features, [new])["0" * 64] >= {"meaning", *PAPER_PARTS}
    [score] = score_files(workspace, [file], category="kind 1").scores
    assert score.predicted_click_rate == pytest.approx(0.06, abs=0.01)
    train_here(workspace)
    assert workspace.query(lacking_features, [new])["0" * 64] == {*PICTURE_PARTS}
    use_model(workspace, 1)
    assert score_files(workspace, [file], category="kind 1").scores == [score]
