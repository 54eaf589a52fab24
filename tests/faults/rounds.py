"""One round of each fault: bring it about, audit what is left, and mend it as a user would."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from adsee_engine.jobs import queue, worker
from adsee_engine.jobs.queue import KINDS
from adsee_engine.workflows.doctor import check_files
from adsee_engine.workflows.importing import import_ads
from db.files import content_hash
from db.queries.jobs import Job, get_job
from tests.dashboard.drawing import draw_page
from tests.faults import inverting, victims
from tests.faults.ledger import Delivery, Ledger

PATIENCE_SECONDS = 90


def kill_worker(ledger: Ledger) -> bool:
    ad_ids, folder = _imported(ledger, tables=3), ledger.workspace.folder
    job_id = _queue(ledger, ad_ids, announce=True)
    with victims.started(victims.worker(folder), folder) as process:
        lines = _kill_at_random(ledger, process, latest_line=4)
    *committed, in_hand = map(json.loads, lines)
    ledger.expect(ledger.edits_of(ad_id for batch in committed for ad_id in batch))
    ledger.audit(in_doubt=ledger.edits_of(in_hand))
    struck = not _job(ledger, job_id).finished
    with victims.started(victims.commands(["jobs", "--run"]), folder) as process:
        process.communicate(timeout=PATIENCE_SECONDS)
    _expect_done(ledger, job_id, ad_ids)
    return struck


def kill_importer(ledger: Ledger) -> bool:
    new = [ledger.new_ads() for _ in range(4)]
    command = victims.commands(*(["import", each.table] for each in new))
    with victims.started(command, ledger.workspace.folder) as process:
        done = len(_kill_at_random(ledger, process, latest_line=3)) - 1
    _audit_imports(ledger, new, done)
    return done < len(new)


def fill_disk(ledger: Ledger) -> bool:
    room = round(4 * 25 ** ledger.random.random())  # 4 to 100 kB, about what the round needs
    return _run_short_of_room(
        ledger,
        lambda *lines: victims.on_a_small_disk(
            victims.commands(*lines), ledger.workspace.folder, room_kb=room
        ),
    )


def limit_file_size(ledger: Ledger) -> bool:
    most = round(1000 * 10 ** ledger.random.random())  # cuts a picture, the log or a checkpoint
    return _run_short_of_room(ledger, lambda *lines: victims.commands(*lines, largest_file=most))


def remove_file(ledger: Ledger) -> bool:
    new, workspace = ledger.new_ads(), ledger.workspace
    _import(ledger, new)
    unlucky = ledger.random.choice(ad_ids := list(new.pictures))
    workspace.files.path(content_hash(new.pictures[unlucky])).unlink()
    faults = [each.found for each in check_files(workspace) if each.level == "fault"]
    ledger.require(f'"{unlucky}"' in "".join(faults), "the doctor did not name the missing file")
    job_id = _queue(ledger, ad_ids)
    _work_here(ledger)
    job = _job(ledger, job_id)
    ledger.require(job.done == len(ad_ids) - 1, "one missing file held up other ads")
    _import(ledger, new)
    queue.retry(workspace, job_id)
    _work_here(ledger)
    _expect_done(ledger, job_id, ad_ids)
    return job.failed == 1


def crash_on_one_ad(ledger: Ledger) -> bool:
    first, behind, folder = _imported(ledger), _imported(ledger), ledger.workspace.folder
    poison = ledger.random.choice(first)
    first_job, job_behind = _queue(ledger, first, crash_on=poison), _queue(ledger, behind)
    with victims.started(victims.kept_workers(folder), folder):
        _wait_until(lambda: _job(ledger, job_behind).finished)
    _wait_for_workers_to_go(ledger)
    _expect_done(ledger, first_job, [ad_id for ad_id in first if ad_id != poison])
    _expect_done(ledger, job_behind, behind)
    return _job(ledger, first_job).failed == 1


def crowd(ledger: Ledger) -> bool:
    """Both draw pages while a command imports and a job runs. The one with the job is killed."""
    ad_ids, new, folder = _imported(ledger, tables=3), ledger.new_ads(), ledger.workspace.folder
    (hold := ledger.folder / "hold").touch()  # while it is there, the job waits at one ad
    job_id = _queue(
        ledger, ad_ids, hold={"ad": ledger.random.choice(ad_ids[2:]), "file": str(hold)}
    )
    with ExitStack() as stack:

        def start(*line: object) -> victims.Process:
            process = stack.enter_context(victims.started(victims.commands(line), folder))
            victims.next_line(process)
            return process

        first = start("dashboard", "--port", "0")
        _wait_until(lambda: worker.worker_is_up(ledger.workspace))
        second = start("dashboard", "--port", "0")
        urls = [json.loads(victims.next_line(each))["url"] for each in (first, second)]
        importer = start("import", new.table)
        for url in urls:
            ledger.require(inverting.KIND.label in draw_page(url, "jobs"), "a page lacks the job")
        ledger.require(importer.wait(PATIENCE_SECONDS) == 0, "the import failed")
        struck = _job(ledger, job_id).status == "running"
        victims.kill(first)
        hold.unlink()
        _wait_until(lambda: _job(ledger, job_id).finished)
    _wait_for_workers_to_go(ledger)
    ledger.expect(new.facts)
    _expect_done(ledger, job_id, ad_ids)
    return struck


def _kill_at_random(ledger: Ledger, process: victims.Process, *, latest_line: int) -> list[str]:
    """Within the step after a random line, going by how long the one before took."""
    lines = [victims.next_line(process)]
    for _ in range(ledger.random.randint(1, latest_line - 1)):
        before = time.monotonic()
        lines.append(victims.next_line(process))
    time.sleep(ledger.random.random() * min(time.monotonic() - before, 0.15))
    return lines + victims.kill(process)


def _run_short_of_room(ledger: Ledger, command: Callable[..., list[str]]) -> bool:
    ad_ids, new = _imported(ledger), [ledger.new_ads() for _ in range(2)]
    job_id, job_first = _queue(ledger, ad_ids), ledger.random.random() < 0.5
    lines = [["jobs", "--run"]] * job_first + [["import", each.table] for each in new]
    with victims.started(command(*lines), ledger.workspace.folder) as process:
        printed, errors = process.communicate(timeout=PATIENCE_SECONDS)
    ledger.require("Traceback" not in errors, f"a full disk gave a traceback: {errors[-300:]}")
    job = _job(ledger, job_id)
    ledger.expect(ledger.edits_of(ad_ids[: job.done]))
    _audit_imports(ledger, new, done=max(len(printed.splitlines()) - 1 - job_first, 0))
    if job.status == "failed":
        queue.retry(ledger.workspace, job_id)
    _work_here(ledger)
    _expect_done(ledger, job_id, ad_ids)
    return "no room" in errors + printed


def _audit_imports(ledger: Ledger, new: Sequence[Delivery], done: int) -> None:
    """`done` were reported as imported. Then the last of those, and the rest, are run again."""
    ledger.expect(fact for each in new[:done] for fact in each.facts)
    ledger.audit(in_doubt=new[done].facts if done < len(new) else ())
    for each in new[max(done - 1, 0) :]:
        _import(ledger, each)


def _import(ledger: Ledger, new: Delivery) -> None:
    import_ads(ledger.workspace, [new.table])
    ledger.expect(new.facts)


def _imported(ledger: Ledger, *, tables: int = 1) -> list[str]:
    new = [ledger.new_ads() for _ in range(tables)]
    import_ads(ledger.workspace, [each.table for each in new])
    ledger.expect(fact for each in new for fact in each.facts)
    return [ad_id for each in new for ad_id in each.pictures]


def _queue(ledger: Ledger, ad_ids: Sequence[str], **options: Any) -> int:
    return queue.enqueue(ledger.workspace, inverting.Invert(**options), ad_ids)


def _job(ledger: Ledger, job_id: int) -> Job:
    with ledger.workspace.read() as connection:
        return get_job(connection, job_id)


def _work_here(ledger: Ledger) -> None:
    with patch.dict(KINDS, {inverting.NAME: inverting.KIND}):
        worker.run_next(ledger.workspace)


def _expect_done(ledger: Ledger, job_id: int, ad_ids: Sequence[str]) -> None:
    ledger.expect(ledger.edits_of(ad_ids))
    job = _job(ledger, job_id)
    ledger.require((job.status, job.done) == ("done", len(ad_ids)), f"a job did not resume: {job}")


def _wait_for_workers_to_go(ledger: Ledger) -> None:
    gone = _wait_until(lambda: not worker.worker_is_up(ledger.workspace))
    ledger.require(gone, "a worker outlived its dashboard")


def _wait_until(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(0.2)
    return met
