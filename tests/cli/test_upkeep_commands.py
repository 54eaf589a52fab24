"""doctor, backup, restore and delete."""

import json
import shutil
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from adsee_engine.cli.main import main
from adsee_engine.settings import PRESETS
from adsee_engine.weights import catalogue, fetch
from adsee_engine.weights.device import device
from adsee_engine.workflows import doctor as tmpdoc
from tests.db.stored_workspace import restored
from tests.samples import add_ad, rows, write


def adsee(workspace, *arguments, typed=None):
    line = ["--workspace", str(getattr(workspace, "folder", workspace)), *map(str, arguments)]
    return CliRunner().invoke(main, line, input=typed, catch_exceptions=False)


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    """On a machine with no models. Gives the exit code, and each level's findings as text."""
    monkeypatch.setattr(fetch, "_local_folders", lambda model: [tmp_path / "models" / model.name])
    monkeypatch.setattr(fetch, "_download", lambda model: pytest.fail("It downloaded."))

    def examine(workspace, *options):
        result, found = adsee(workspace, "doctor", "--json", *options), {"note": "", "fault": ""}
        for each in json.loads(result.stdout)["findings"]:
            if each["level"] != "ok":
                found[each["level"]] += "{subject}: {found} {mend}\n".format(**each)
        assert result.exit_code == bool(found["fault"])
        return SimpleNamespace(**found)

    return examine


def test_a_new_machine_has_no_fault_and_hears_which_models_it_needs(doctor, tmp_path, monkeypatch):
    found = doctor(tmp_path / "none")
    assert (found.fault, (tmp_path / "none").exists()) == ("", False)
    assert "mediapipe: Absent" in found.note
    assert "stylegan2" not in found.note
    monkeypatch.setattr(fetch, "_download", lambda model: tmp_path)
    assert "Absent" not in doctor(tmp_path / "none", "--fetch").note


def test_each_preset_needs_its_own_models():
    assert all(model.commercial for model in tmpdoc.needed_models(PRESETS["commercial"]))
    paper = set(tmpdoc.needed_models(PRESETS["paper"], has_sound=True))
    assert paper - set(tmpdoc.needed_models(PRESETS["paper"])) == {catalogue.WHISPER}
    assert set(catalogue.CATALOGUE) - paper == {catalogue.MOBILESTYLEGAN, catalogue.MINILM}


def test_a_damaged_model_a_wrong_device_and_a_full_disk_are_faults(doctor, tmp_path, monkeypatch):
    for name in catalogue.DLIB_RECOGNISER.files:
        write(tmp_path / "models" / "dlib-recogniser" / name, "cut sh")
    monkeypatch.setenv("ADSEE_DEVICE", "cuda:99")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    device.cache_clear()
    try:
        faults = doctor(tmp_path).fault.splitlines()
    finally:
        device.cache_clear()
    assert [line.split(":")[0] for line in faults] == ["model dlib-recogniser", "device", "disk"]


def test_lost_files_a_stuck_job_and_a_stale_model_are_named_with_their_cures(doctor, tmp_path):
    workspace = restored(tmp_path / "full")
    assert "files:" not in doctor(workspace).fault
    missing, damaged = add_ad(workspace, "missing"), add_ad(workspace, "damaged")
    workspace.files.path(missing).unlink()
    workspace.files.path(damaged).write_bytes(b"other")
    with workspace.write() as connection:
        connection.execute(sa.text("UPDATE jobs SET status = 'running' WHERE status = 'queued'"))
    found = doctor(workspace)
    assert 'Missing: the picture of ad "missing". Import it again' in found.fault
    assert 'Damaged: the picture of ad "damaged"' in found.fault
    assert "stopped after 0 of 2. `adsee jobs --run`" in found.fault
    assert "`adsee train`" in found.note + found.fault
    [(job_id,)] = rows(workspace, "SELECT id FROM jobs WHERE status = 'running'")
    with workspace.lock(f"job-{job_id}"):
        assert "jobs:" not in doctor(workspace).fault


def test_a_model_in_use_that_does_not_load_is_a_fault(doctor, tmp_path):
    workspace = restored(tmp_path / "full")
    [(model,)] = rows(workspace, "SELECT file_hash FROM models")
    workspace.files.path(model).unlink()
    assert "Model 1 does not load" in doctor(workspace).fault


def test_a_damaged_block_of_the_database_is_a_fault(doctor, tmp_path):
    workspace = restored(tmp_path / "full")
    query = "SELECT max(block_id) FROM pragma_storage_info('delivery')"
    [(block,)] = rows(workspace, query)
    with workspace.database.open("r+b") as file:
        file.seek(3 * 4096 + block * 2**18 + 100)  # after three headers
        file.write(b"damage")
    assert "`adsee restore`" in doctor(workspace).fault


def test_an_ad_deleted_after_a_yes_comes_back_from_the_backup(workspace, tmp_path):
    add_ad(workspace, "a")
    backup = json.loads(adsee(workspace, "backup", tmp_path / "b.zip", "--json").stdout)["path"]
    assert adsee(workspace, "delete", "a", typed="n\n").exit_code == 1
    assert len(rows(workspace, "FROM ads")) == 1
    assert json.loads(adsee(workspace, "delete", "a", "--yes", "--json").stdout)["ads"] == ["a"]
    assert rows(workspace, "FROM ads") == []
    assert adsee(tmp_path / "again", "restore", backup).exit_code == 0
    again = adsee(tmp_path / "again", "sql", "SELECT ad_id FROM ads", "--json")
    assert json.loads(again.stdout)["rows"] == [["a"]]
