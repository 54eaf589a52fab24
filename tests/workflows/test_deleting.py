import os

import numpy as np
import pytest

from adsee_engine.errors import InputError
from adsee_engine.jobs import queue
from adsee_engine.workflows import delete
from adsee_engine.workflows.creatives import store_creative
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.doctor import check_files
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.read_ads import title_hash
from adsee_engine.workflows.variants import add_own_variant
from db.queries.features import add_vectors
from db.workspace import Workspace
from tests.db.stored_workspace import ADS, EDITED_AD, TITLE, restored
from tests.samples import add_ad, add_edit, picture, rows, saved

VECTOR = np.random.default_rng(5).normal(size=200).astype(np.float32)


@pytest.fixture
def full(tmp_path):
    """Rows in every table, and a face vector of the edited ad."""
    workspace = restored(tmp_path / "full")
    [(source,)] = rows(workspace, f"SELECT creative_hash FROM ads WHERE ad_id = '{EDITED_AD}'")
    with workspace.write() as connection:
        add_vectors(connection, {(source, "face_latents@0"): VECTOR})
    return workspace


def tables_holding(workspace, texts):
    with workspace.read():
        every = {
            name: rows(workspace, f"FROM {name}") for (name,) in rows(workspace, "SHOW TABLES")
        }
    return {name for name, found in every.items() if any(text in repr(found) for text in texts)}


def files_holding(workspace, data):
    files = filter(os.path.isfile, workspace.folder.rglob("*"))
    return {path.name for path in files if data in path.read_bytes()}


def test_nothing_of_a_deleted_ad_stays_but_its_counts_in_experiments(full):
    query = f"SELECT source_hash, creative_hash FROM edits WHERE ad_id = '{EDITED_AD}'"
    [pictures], [(bundle,)] = rows(full, query), rows(full, "SELECT file_hash FROM exports")
    hashes = [*pictures, bundle, title_hash(TITLE)]
    before = set(full.files.every_file())
    assert len(tables_holding(full, [EDITED_AD, *hashes])) >= 14

    deleted = delete_ads(full, [EDITED_AD])

    assert (deleted.pictures, deleted.exports, deleted.kept_for) == (2, 1, [])
    assert tables_holding(full, [*hashes, TITLE]) == set()
    assert tables_holding(full, [EDITED_AD]) == {"experiment_counts"}
    assert rows(full, "FROM exported_edits") == []
    gone = before - set(full.files.every_file())
    assert sorted(path.stem for path in gone) == sorted([*pictures, *pictures, bundle])
    assert files_holding(full, VECTOR.tobytes()) == set()
    assert rows(full, "SELECT count(*) FROM ads JOIN predictions USING (ad_id)") == [(ADS - 1,)]
    assert rows(full, "SELECT total FROM jobs WHERE status = 'queued'") == [(1,)]
    assert [finding.level for finding in check_files(full)] == ["ok"]
    assert add_edit(full, "ad-02") == 3  # no id is used twice


def test_without_the_rewrite_a_face_vector_would_linger_in_free_blocks(full, monkeypatch):
    monkeypatch.setattr(Workspace, "compact", lambda _: None)
    delete_ads(full, [EDITED_AD])
    assert files_holding(full, VECTOR.tobytes()) == {"adsee.duckdb"}


def test_a_shared_picture_and_title_stay_until_their_last_ad_goes(workspace):
    data = saved(picture())
    [shared] = {add_ad(workspace, ad_id, data=data, title="Sale") for ad_id in "ab"}
    add_edit(workspace, "a")
    with workspace.write() as connection:
        add_vectors(connection, {(key, "any"): VECTOR for key in (shared, title_hash("Sale"))})
    assert 'in use by "b"' in delete_ads(workspace, ["a"]).summary()
    assert {path.stem for path in workspace.files.every_file()} == {shared}
    assert rows(workspace, "SELECT count(*) FROM features") == [(2,)]
    assert delete_ads(workspace, ["b"]).kept_for == []
    assert (list(workspace.files.every_file()), rows(workspace, "FROM features")) == ([], [])


def test_one_unknown_id_deletes_nothing(workspace):
    add_ad(workspace, "a")
    with pytest.raises(InputError, match='no ad "b"'):
        delete_ads(workspace, ["a", "b"])
    assert len(rows(workspace, "FROM ads")) == 1


def test_unused_pictures_and_old_strays_go_but_not_what_an_import_is_storing(workspace):
    used = add_ad(workspace, "a")
    store_creative(workspace, saved(picture(1)), name="scored before launch")
    fresh, stray = workspace.files.put(b"being imported"), workspace.files.put(b"a dead worker's")
    for digest in (used, stray):
        os.utime(workspace.files.path(digest), (0, 0))
    assert delete_ads(workspace, [], unused=True).pictures == 1
    assert {path.stem for path in workspace.files.every_file()} == {used, fresh}


def delete_meanwhile(_work, batch):
    workspace = batch.workspace
    with pytest.raises(InputError, match="job 1"):
        delete_ads(workspace, ["a"])
    delete_ads(workspace, ["b"])
    return lambda _connection: None


def test_an_ad_in_a_jobs_hands_is_not_deleted_and_one_that_waits_leaves_the_job(
    workspace, monkeypatch
):
    monkeypatch.setattr(Enhance, "run", delete_meanwhile)
    monkeypatch.setattr(delete, "PATIENCE_SECONDS", 0)
    for ad_id in "ab":
        add_ad(workspace, ad_id)
    job = queue.run_here(workspace, Enhance(), ["a", "b"])
    assert (job.done, job.failed, job.total) == (1, 0, 1)
    assert rows(workspace, "SELECT ad_id FROM ads") == [("a",)]


def test_a_variants_headline_goes_with_its_ad(workspace):
    add_ad(workspace, "a")
    add_own_variant(workspace, "a", headline="New")
    with workspace.write() as connection:
        add_vectors(connection, {(title_hash("New"), "any"): VECTOR})
    delete_ads(workspace, ["a"])
    assert rows(workspace, "FROM features") == rows(workspace, "FROM edits") == []
