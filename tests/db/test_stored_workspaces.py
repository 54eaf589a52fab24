"""Workspaces that earlier versions wrote. Every later migration must keep these passing."""

import zipfile

import duckdb
import pytest

from adsee_engine.jobs import queue
from adsee_engine.prediction.placement.library import KnownAd
from adsee_engine.prediction.placement.log import load_log
from adsee_engine.workflows.doctor import check_files
from adsee_engine.workflows.experiment_results import experiment_results
from adsee_engine.workflows.experiments import find_experiment
from adsee_engine.workflows.export import bundle_bytes, export_approved
from adsee_engine.workflows.importing import import_ads, undo_import
from adsee_engine.workflows.models import predictor_in_use
from adsee_engine.workflows.read_ads import read_features
from adsee_engine.workflows.score_placement import score_creatives
from adsee_engine.workflows.settings import settings_of
from adsee_engine.workflows.train import Train
from db.migrations import revisions
from db.queries.clicks import find_log
from db.queries.features import ad_contents
from db.queries.jobs import unfinished_jobs
from db.queries.variants import approved_variants
from tests.db.stored_workspace import ADS, EDITED_AD, KEPT, TITLE, restored
from tests.samples import rows, write

pytestmark = pytest.mark.parametrize("revision", sorted(path.stem for path in KEPT.glob("*.zip")))


def test_every_table_has_rows_and_opening_keeps_every_value(revision, tmp_path):
    assert (KEPT / f"{revisions()[-1]}.zip").exists(), "Run python -m tests.db.stored_workspace"
    workspace = restored(tmp_path / "opened", revision)
    with zipfile.ZipFile(KEPT / f"{revision}.zip") as archive:
        as_written = archive.extract("adsee.duckdb", tmp_path)
    with duckdb.connect(as_written, read_only=True) as old, workspace.read():
        for (table,) in old.sql("SHOW TABLES").fetchall():
            columns = ", ".join(f'"{name}"' for name in old.table(table).columns)
            query = f"SELECT {columns} FROM {table} ORDER BY ALL"
            assert old.sql(query).fetchall(), f"{table} is empty"
            if table == "settings":  # a later release adds its own
                assert set(rows(workspace, query)) >= set(old.sql(query).fetchall())
            elif table == "layouts" and revision < "0018":  # found again, now with the backdrop
                assert not rows(workspace, query)
            elif table != "alembic_version":
                assert rows(workspace, query) == old.sql(query).fetchall()
    assert [finding.level for finding in check_files(workspace)] == ["ok"]


def test_its_reviews_experiment_log_and_queue_carry_on(revision, tmp_path):
    workspace = restored(tmp_path, revision)
    with workspace.read() as connection:
        [edit], log = approved_variants(connection), find_log(connection)
        [waiting] = unfinished_jobs(connection)
    assert (edit.ad_id, edit.title, edit.coefficients) == (EDITED_AD, TITLE, [[0.8, -0.3]])
    assert (edit.kind, edit.changes) == ("face", {"smile": 0.8, "eyes": -0.3})
    assert settings_of(workspace).editor == "mesh"
    assert load_log(workspace.files.path(log.file_hash)).impressions.sum() == ADS * 8000
    results = experiment_results(workspace, find_experiment(workspace, "Spring"))
    assert results.analysis.comparisons[0].pooled_lift == pytest.approx(0.25)
    assert results.pictures[EDITED_AD, "edited"].variant.id == edit.id
    assert bundle_bytes(workspace, 1).startswith(b"PK")
    assert export_approved(workspace).id == 2
    assert queue.enqueue(workspace, Train()) == waiting.id + 1


def test_next_weeks_export_restates_its_counts_and_can_be_undone(revision, tmp_path):
    workspace = restored(tmp_path / "opened", revision)
    query = "SELECT * FROM delivery ORDER BY ALL"
    before = rows(workspace, query)
    lines = (f"{EDITED_AD},2026-01-{day},2010,200\n" for day in (16, 17))
    export = write(tmp_path / "next.csv", "ad_id,date,impressions,clicks\n" + "".join(lines))
    assert import_ads(workspace, [export]).effect.after.impressions == ADS * 8000 + 2020
    assert rows(workspace, "SELECT sum(impressions) FROM delivery") == [(ADS * 8000 + 2020,)]
    undo_import(workspace)
    assert rows(workspace, query) == before


def test_its_models_predict_as_they_did(revision, tmp_path):
    workspace = restored(tmp_path, revision)
    with workspace.read() as connection:
        features = read_features(connection, ad_contents(connection))
    then = [
        rate for (rate,) in rows(workspace, "SELECT click_rate FROM predictions ORDER BY ad_id")
    ]
    assert predictor_in_use(workspace)[1].click_rates(features) == pytest.approx(then, rel=1e-5)
    ranked = score_creatives(workspace, ["ad-00", "ad-01"], wanted={}, owner=KnownAd("")).scores
    assert [s.predicted_click_rate for s in ranked] == pytest.approx([0.06, 0.02], abs=0.008)
