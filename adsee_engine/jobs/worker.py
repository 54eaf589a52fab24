"""The worker, which runs the queue's jobs in a process that never outlives its parent."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from filelock import Timeout

from adsee_engine.errors import AdseeError
from adsee_engine.jobs.processes import exit_with_parent, start_module
from adsee_engine.jobs.queue import requeue_abandoned, run_job
from db.queries.jobs import forgive_attempts
from db.workspace import Workspace

POLL_SECONDS = 0.03
RECHECK_SECONDS = 5  # a job whose process died changes nothing in the database
RESTART_SECONDS = 1
# The worker gives way to the dashboard where it can, and otherwise leaves it a core.
CAN_GIVE_WAY = hasattr(os, "nice")
THREADS = {"OMP_NUM_THREADS": str(min(max(1, (os.cpu_count() or 1) - (not CAN_GIVE_WAY)), 8))}
logger = logging.getLogger(__name__)


def run_next(workspace: Workspace) -> bool:
    """Run the oldest job that no live process is running, if there is one."""
    for job in requeue_abandoned(workspace):
        try:
            held = workspace.lock(f"job-{job.id}").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            run_job(workspace, job)
        return True
    return False


def work(workspace: Workspace) -> None:
    """Run jobs for ever. A second worker stands by until the first is gone."""
    with workspace.lock("worker-batch").acquire(timeout=-1, poll_interval=RESTART_SECONDS):
        while True:
            stamp = workspace.stamp
            try:
                if run_next(workspace):
                    continue
            except AdseeError as error:
                logger.warning("%s", error)
            deadline = time.monotonic() + RECHECK_SECONDS
            while workspace.stamp == stamp and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)


def worker_is_up(workspace: Workspace) -> bool:
    return workspace.is_held("worker-batch")


@contextmanager
def worker_running(workspace: Workspace) -> Iterator[None]:
    """Keep a worker process alive, starting a new one after a crash."""
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_alive, args=(workspace, stop), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        keeper.join()
        with suppress(AdseeError), workspace.write() as connection:
            forgive_attempts(connection)


def _keep_alive(workspace: Workspace, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with log_of(workspace) as log:
                folder = str(workspace.folder)
                process = start_module(__name__, folder, output=log, log=log, defaults=THREADS)
            with process:
                while not stop.wait(RESTART_SECONDS) and process.poll() is None:
                    pass
                process.kill()
        except OSError as error:  # no room for its log, or no memory for a process
            logger.warning("The worker could not be started: %s", error)
            stop.wait(RECHECK_SECONDS)


def log_of(workspace: Workspace) -> IO[bytes]:
    return (workspace.folder / "worker.log").open("ab")


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    if CAN_GIVE_WAY:
        os.nice(10)
    exit_with_parent()
    work(Workspace(sys.argv[1]))
