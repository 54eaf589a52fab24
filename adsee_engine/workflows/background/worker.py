"""The worker process: `python -m adsee_engine.workflows.background.worker FOLDER LANE`."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import Timeout

from adsee_engine.errors import AdseeError
from adsee_engine.workflows.background.job_kinds import LANES, kinds_in
from adsee_engine.workflows.background.jobs import run_job
from adsee_engine.workflows.background.processes import exit_with_parent, start_module
from db.queries.jobs import forgive_attempts, unfinished_jobs
from db.workspace import Workspace

POLL_SECONDS = 0.03
RECHECK_SECONDS = 5  # a job whose process died changes nothing in the database
RESTART_SECONDS = 1
# The batch worker gives way to the dashboard where it can, and otherwise leaves it a core.
CAN_GIVE_WAY = hasattr(os, "nice")
THREADS = {"OMP_NUM_THREADS": str(min(max(1, (os.cpu_count() or 1) - (not CAN_GIVE_WAY)), 8))}

logger = logging.getLogger(__name__)


def run_next(workspace: Workspace, lane: str) -> bool:
    """Run the lane's oldest job that no live process is running, if there is one."""
    with workspace.read() as connection:
        waiting = unfinished_jobs(connection, kinds_in(lane))
    for job in waiting:
        try:
            held = workspace.lock(f"job-{job.id}").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            run_job(workspace, job.id)
        return True
    return False


def wait_for_change(workspace: Workspace, stamp: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while workspace.stamp == stamp and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def work(workspace: Workspace, lane: str) -> None:
    """Run jobs for ever. A second worker on the same lane stands by until the first is gone."""
    with workspace.lock(f"worker-{lane}").acquire(timeout=-1, poll_interval=RESTART_SECONDS):
        while True:
            stamp = workspace.stamp
            try:
                if run_next(workspace, lane):
                    continue
            except AdseeError as error:
                logger.warning("%s", error)
            wait_for_change(workspace, stamp, RECHECK_SECONDS)


def worker_is_up(workspace: Workspace, lane: str) -> bool:
    return workspace.is_held(f"worker-{lane}")


@contextmanager
def workers(workspace: Workspace) -> Iterator[None]:
    """Keep a worker process alive on each lane, starting a new one after a crash."""
    stop = threading.Event()
    keepers = [
        threading.Thread(target=_keep_alive, args=(workspace, lane, stop), daemon=True)
        for lane in LANES
    ]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()
        with suppress(AdseeError), workspace.write() as connection:
            forgive_attempts(connection)


def _keep_alive(workspace: Workspace, lane: str, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            _run_worker(workspace, lane, stop)
        except OSError as error:  # no room for its log, or no memory for a process
            logger.warning("The %s worker could not be started: %s", lane, error)
            stop.wait(RECHECK_SECONDS)


def _run_worker(workspace: Workspace, lane: str, stop: threading.Event) -> None:
    with (
        (workspace.folder / "worker.log").open("ab") as log,
        start_module(__name__, str(workspace.folder), lane, log=log, defaults=THREADS) as process,
    ):
        while not stop.wait(RESTART_SECONDS) and process.poll() is None:
            pass
        process.kill()


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    if CAN_GIVE_WAY and sys.argv[2] == "batch":
        os.nice(10)
    exit_with_parent()
    work(Workspace(sys.argv[1]), sys.argv[2])
