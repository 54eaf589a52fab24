import importlib
import pkgutil
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import db.schema
from adsee_engine.errors import WorkspaceError
from db.files import write_atomically
from db.schema.ads import ads
from db.workspace import Workspace
from tests.faults.victims import commands
from tests.samples import add_ad, rows

COUNT_UP = """
import sys, sqlalchemy as sa
from db.workspace import Workspace
workspace = Workspace(sys.argv[1])
for _ in range(10):
    with workspace.write() as connection:
        connection.execute(sa.text("UPDATE delivery SET clicks = clicks + 1"))
"""


def hold_other_values(context, stored_column, described_column, stored, described):
    return stored.python_type is not described.python_type  # DuckDB reports TEXT as VARCHAR


def test_migrations_build_the_tables_that_the_schema_describes(workspace):
    for module in pkgutil.iter_modules(db.schema.__path__, "db.schema."):
        importlib.import_module(module.name)
    with workspace.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": hold_other_values})
        assert compare_metadata(context, db.schema.metadata) == []


def test_a_missing_workspace_is_not_made_by_accident(tmp_path):
    with pytest.raises(WorkspaceError, match="no workspace"):
        Workspace(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_a_folder_may_have_any_name_without_a_question_mark(tmp_path):
    with pytest.raises(WorkspaceError, match="Choose another folder"):
        Workspace(tmp_path / "why?", create=True)
    workspace = Workspace(tmp_path / "50% off #1 夏", create=True)
    add_ad(workspace, "a")
    assert workspace.database.exists()
    assert rows(Workspace(workspace.folder), "SELECT ad_id FROM ads") == [("a",)]


def newer_tables(workspace):
    with workspace.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))


def newer_tables_and_no_locks(workspace):
    newer_tables(workspace)
    shutil.rmtree(workspace.folder / "locks")


def newer_duckdb(workspace):
    """The header starts with its checksum, "DUCK" and the format's number."""
    with workspace.database.open("r+b") as file:
        header = bytearray(file.read(4096))
        header[12:16] = (900).to_bytes(4, "little")
        words = np.frombuffer(header, "<u8")
        words[0] = np.bitwise_xor.reduce(words[1:] * np.uint64(0xBF58476D1CE4E5B9), initial=5381)
        file.seek(0)
        file.write(header)


@pytest.mark.parametrize("make_newer", [newer_tables, newer_tables_and_no_locks, newer_duckdb])
def test_a_workspace_from_a_newer_version_is_refused_untouched(workspace, make_newer):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in workspace.folder.rglob("*")}

    add_ad(workspace, "a")
    make_newer(workspace)
    before = contents()
    for create in (False, True):
        with pytest.raises(WorkspaceError, match="newer AdSEE"):
            Workspace(workspace.folder, create=create)
    assert contents() == before


def test_a_workspace_whose_making_was_cut_short_can_be_made_again(tmp_path):
    pytest.importorskip("resource")
    line = ["experiment", "create", "a", "--workspace", tmp_path]
    cut = subprocess.run(commands(line, largest_file=5000), capture_output=True, text=True)
    assert cut.stderr.startswith("Error: There is no room")
    assert rows(Workspace(tmp_path, create=True), "FROM experiments") == []


def test_a_failed_transaction_leaves_nothing_even_of_those_inside_it(workspace):
    with pytest.raises(ZeroDivisionError), workspace.write():
        add_ad(workspace, "a")
        raise ZeroDivisionError
    assert rows(workspace, "SELECT * FROM ads") == []


def test_a_read_cannot_write(workspace):
    with pytest.raises(WorkspaceError, match="read-only"), workspace.read() as connection:
        connection.execute(ads.insert().values(ad_id="a"))


def test_the_stamp_changes_on_writes_alone(workspace):
    before = workspace.stamp
    rows(workspace, "SELECT 1")
    assert workspace.stamp == before
    add_ad(workspace, "a")
    assert workspace.stamp != before


def test_processes_and_threads_write_and_read_at_once_without_loss(workspace):
    add_ad(workspace, "a", clicks=0)
    writers = [subprocess.Popen([sys.executable, "-c", COUNT_UP, workspace.folder]) for _ in "ab"]
    with ThreadPoolExecutor(2) as pool:
        while any(writer.poll() is None for writer in writers):
            seen = list(pool.map(rows, [workspace] * 2, ["SELECT clicks FROM delivery"] * 2))
            assert all(0 <= clicks <= 20 for [(clicks,)] in seen)
    assert rows(workspace, "SELECT clicks FROM delivery") == [(20,)]


def test_the_message_says_when_another_program_holds_the_file(workspace):
    script = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", script, workspace.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(WorkspaceError, match="Another program has"):
            rows(workspace, "SELECT 1")
        other.communicate(b"\n")


def test_files_are_stored_once_and_found_by_content(workspace):
    first = workspace.files.put(b"pixels", suffix=".png")
    assert workspace.files.put(b"pixels", suffix=".jpg") == first
    assert workspace.files.read(first) == b"pixels"
    assert [path.suffix for path in workspace.files.folder.rglob("*.*")] == [".png"]


def test_storing_a_file_again_mends_a_damaged_copy(workspace):
    digest = workspace.files.put(b"pixels", suffix=".png")
    workspace.files.path(digest).write_bytes(b"pixe1s")
    workspace.files.put(b"pixels")
    assert [path.read_bytes() for path in workspace.files.every_file()] == [b"pixels"]


def test_a_file_that_is_briefly_held_open_as_on_windows_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held)
    write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize(("name", "message"), [("0" * 64, "missing"), ("../x", "not the hash")])
def test_a_file_that_is_not_stored_is_a_clear_error(workspace, name, message):
    with pytest.raises(WorkspaceError, match=message):
        workspace.files.read(name)
