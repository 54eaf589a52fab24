import os
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from adsee_engine.errors import InputError
from adsee_engine.jobs import queue, spread
from adsee_engine.jobs.cores import crew
from adsee_engine.jobs.queue import KINDS, JobKind, Work


def doubled(tasks):
    """Each number with the process that did it. A helper dies of "crash"."""
    time.sleep(0.02)
    if "bad" in tasks:
        raise InputError("This one is bad.")
    if "crash" in tasks and os.environ["TESTING_PROCESS"] != str(os.getpid()):
        os._exit(9)
    return [(2 * task, os.getpid()) for task in tasks]


@pytest.fixture(autouse=True)
def three_processes(monkeypatch):
    monkeypatch.setenv("ADSEE_PROCESSES", "3")
    monkeypatch.setenv("TESTING_PROCESS", str(os.getpid()))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    yield
    crew.dismiss()


@pytest.fixture
def helped():
    crew.recruit()
    spread.map_over(doubled, [0])
    for helper in crew.helpers:
        helper.warming.join()


def test_helpers_share_the_work_and_results_keep_their_order(helped):
    numbers, processes = zip(*spread.map_over(doubled, range(40), chunk=2), strict=True)
    assert numbers == tuple(range(0, 80, 2))
    assert len(set(processes)) == 3


@pytest.mark.parametrize("place", range(3))
def test_a_bad_task_or_a_dead_helper_costs_no_other_task(helped, place):
    tasks = [*"abcdefgh"]
    tasks[place], tasks[place + 1] = "bad", "crash"
    found = spread.map_over(doubled, tasks)
    assert isinstance(found.pop(place), InputError)
    assert [result for result, _ in found] == [2 * task for task in tasks if task != "bad"]


@dataclass(frozen=True)
class Doubling(Work):
    kind = "doubling"
    is_mapped = True

    def batch_size(self):
        return spread.batch_size(1)

    def run(self, batch):
        spread.map_over(doubled, batch.items)
        return lambda _connection: {"helpers": len(crew.helpers or ())}


@pytest.mark.parametrize(("worth_seconds", "helpers"), [(0, 2), (1000, 0)])
def test_only_a_long_job_gets_helpers_and_they_end_with_it(
    workspace, monkeypatch, worth_seconds, helpers
):
    monkeypatch.setitem(KINDS, "doubling", JobKind(f"{__name__}:Doubling", "Doubling"))
    monkeypatch.setattr(spread, "_WORTH_HELP_SECONDS", worth_seconds)
    before = psutil.Process().children()
    job = queue.run_here(workspace, Doubling(), [*"abcdef"])
    assert (job.done, job.result) == (6, {"helpers": helpers})
    assert set(psutil.Process().children()) <= set(before)


def test_a_number_of_processes_that_is_none_is_refused(monkeypatch):
    monkeypatch.setenv("ADSEE_PROCESSES", "many")
    with pytest.raises(InputError, match="ADSEE_PROCESSES"):
        crew.recruit()
