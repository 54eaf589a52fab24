import subprocess
import sys
import time

import pytest

from adsee_engine.errors import AdseeError
from adsee_engine.workflows.background import jobs, worker
from adsee_engine.workflows.background.job_kinds import KINDS, LANES
from db.queries.jobs import get_job, items_of
from tests.samples import rows
from tests.workflows import job_handlers


@pytest.fixture(autouse=True)
def counting_kind(monkeypatch):
    monkeypatch.setitem(KINDS, "count", job_handlers.KIND)


def saved_items(workspace):
    return sorted(item for (item,) in rows(workspace, "SELECT ad_id FROM delivery"))


def state(workspace, job_id):
    with workspace.read() as connection:
        failures = items_of(connection, job_id, "failed", 10)
        return get_job(connection, job_id).status, {f.item: f.reason for f in failures}


def run_in_another_process(workspace):
    command = [sys.executable, "-m", job_handlers.__name__, workspace.folder]
    return subprocess.run(command, check=False).returncode


def test_a_failed_item_keeps_its_reason_and_the_rest_go_on(workspace):
    job = jobs.run_here(workspace, "count", ["a", "bad", "b", "bug", "c"])
    assert (job.done, job.failed) == (3, 2)
    assert saved_items(workspace) == ["a", "b", "c"]
    reasons = {"bad": "This one is bad.", "bug": "Unexpected KeyError: 'smile'"}
    assert state(workspace, job.id) == ("done", reasons)


def test_retry_runs_only_what_failed(workspace):
    job = jobs.run_here(workspace, "count", ["a", "bad"])
    (workspace.folder / "mended").touch()
    jobs.retry(workspace, job.id)
    assert worker.run_next(workspace, "batch")
    assert saved_items(workspace) == ["a", "bad"]
    assert state(workspace, job.id) == ("done", {})


def test_a_missing_model_stops_the_whole_job_with_one_reason(workspace):
    with pytest.raises(AdseeError, match="Train a model first"):
        jobs.run_here(workspace, "count", ["no model", "a", "b", "c"])
    assert saved_items(workspace) == []


def test_a_full_disk_stops_the_job_without_blaming_an_item_and_retry_resumes_it(workspace):
    items = ["a", "b", "c", "d", "no room", "z"]
    with pytest.raises(AdseeError, match="Free some disk space"):
        jobs.run_here(workspace, "count", items)
    assert (state(workspace, 1), saved_items(workspace)) == (("failed", {}), list("abc"))
    (workspace.folder / "mended").touch()
    jobs.retry(workspace, 1)
    worker.run_next(workspace, "batch")
    assert saved_items(workspace) == items


def test_cancelling_keeps_the_batch_in_hand_and_retry_does_the_rest(workspace):
    job = jobs.run_here(workspace, "count", "abcde", progress=lambda *_: jobs.cancel(workspace, 1))
    assert (job.status, saved_items(workspace)) == ("cancelled", list("abc"))
    jobs.retry(workspace, job.id)
    worker.run_next(workspace, "batch")
    assert saved_items(workspace) == list("abcde")


def test_a_worker_leaves_alone_a_job_that_a_command_is_running(workspace):
    taken = []
    jobs.run_here(
        workspace,
        "count",
        "abcd",
        progress=lambda *_: taken.append(worker.run_next(workspace, "batch")),
    )
    assert taken == [False] * 3
    assert saved_items(workspace) == list("abcd")


def test_a_crash_while_saving_loses_nothing_and_repeats_nothing(workspace):
    items = ["a", "b", "c", "crash once", "d"]
    job_id = jobs.enqueue(workspace, "count", items)
    assert run_in_another_process(workspace) == 9
    assert saved_items(workspace) == ["a", "b", "c"]
    worker.run_next(workspace, "batch")
    assert saved_items(workspace) == items
    assert state(workspace, job_id) == ("done", {})


def test_an_item_that_always_crashes_cannot_block_the_queue(workspace):
    job_id = jobs.enqueue(workspace, "count", ["a", "crash", "b"])
    assert [run_in_another_process(workspace) for _ in range(4)] == [9, 9, 9, 0]
    assert saved_items(workspace) == ["a", "b"]
    assert list(state(workspace, job_id)[1]) == ["crash"]


def test_workers_come_up_on_every_lane_and_go_with_their_keeper(workspace):
    deadline = time.monotonic() + 120
    with worker.workers(workspace):
        while not all(worker.worker_is_up(workspace, lane) for lane in LANES):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert not any(worker.worker_is_up(workspace, lane) for lane in LANES)


def test_stopping_the_workers_on_purpose_is_not_held_against_the_item_in_hand(workspace):
    with workspace.lock("job-1"):  # so that no worker takes it
        job_id = jobs.enqueue(workspace, "train")
        with workspace.write() as connection:
            connection.exec_driver_sql("UPDATE job_items SET attempts = 1")
        with worker.workers(workspace):
            pass
    assert rows(workspace, "SELECT job_id, attempts FROM job_items") == [(job_id, 0)]
