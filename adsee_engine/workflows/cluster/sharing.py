"""Do a job's tasks here or on the cluster, by the same function.

A pool takes longer to start than a job's batch takes, so it works ahead on the job's waiting items.
Each batch then collects its own results, and the job saves them exactly once as it always does.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.weights.device import device_name
from adsee_engine.workflows import cluster
from adsee_engine.workflows.cluster.window import Function, LostError, Window, actor_count
from db.queries.jobs import items_of, unfinished_jobs
from db.workspace import Workspace

Task = TypeVar("Task", bound=Hashable)
_FEWEST_ITEMS = 4  # a smaller job is done before a pool has started


@dataclass
class SharedWork(Generic[Task]):
    kind: str  # of job
    chunk: int  # tasks that an actor takes at once
    ahead: int  # items for each actor in a window: some minutes' work
    _window: Window | None = None
    _job: tuple[Workspace, int] | None = None

    def results(
        self,
        workspace: Workspace,
        items: Sequence[str],
        function: Function,
        tasks: Sequence[Task],
        tasks_of: Callable[[Sequence[str]], Sequence[Task]],
    ) -> tuple[Sequence[Any], str]:
        """A result for each of this batch's tasks, and the name of what computed them."""
        job_id = self._job_on_cluster(workspace, items)
        if job_id is None:
            return function(tasks), device_name()
        window = self._window if self._job == (workspace, job_id) else None
        if window is None or not window.futures.keys() >= set(tasks):
            if self._window:
                self._window.close()
            with workspace.read() as connection:
                waiting = items_of(connection, job_id, "waiting", self.ahead * actor_count())
            later = tasks_of([each.item for each in waiting])
            window = Window(function, tasks, later, self.chunk)
            self._window, self._job = window, (workspace, job_id)
        try:
            results = [_result(window, function, task) for task in tasks]
        except Exception as error:
            if isinstance(error, ModelUnavailableError):  # the job stops, and a retry starts afresh
                window.close()
                self._window = None
            elif len(items) == 1:  # after a larger batch, the job asks again item by item
                _forget(window, [task for task in tasks if _failed(window, task)])
            raise
        _forget(window, tasks)
        return results, f"Ray cluster ({window.actors} worker{'s' * (window.actors > 1)})"

    def _job_on_cluster(self, workspace: Workspace, items: Sequence[str]) -> int | None:
        if not cluster.address():
            return None
        with workspace.read() as connection:
            for job in unfinished_jobs(connection, [self.kind]):
                if job.status == "running" and job.total >= _FEWEST_ITEMS:
                    first = items_of(connection, job.id, "waiting", 1)
                    if first and first[0].item == items[0]:
                        return job.id
        return None


def _result(window: Window, function: Function, task: Hashable) -> Any:
    if isinstance(window.futures[task].exception(), LostError):  # perhaps by a neighbour's fault
        window.futures |= Window(function, [task], [], 1).futures
    return window.futures[task].result()


def _failed(window: Window, task: Hashable) -> bool:
    return window.futures[task].done() and window.futures[task].exception() is not None


def _forget(window: Window, tasks: Sequence[Hashable]) -> None:
    for task in tasks:
        window.futures.pop(task, None)
