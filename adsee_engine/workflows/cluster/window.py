"""One run of a Ray Data actor pool, over as many tasks as are worth starting it for."""

import logging
import pickle
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any

from adsee_engine.errors import AdseeError, ModelUnavailableError
from adsee_engine.workflows.cluster import ClusterUnavailableError, capacity, connected

Function = Callable[[Sequence[Any]], Sequence[Any]]  # one result for each task

_RETRIES = 2  # of a chunk whose actor died
_MOST_BYTES = 1_000_000_000
_ACTOR_BYTES = 2_000_000_000
_ACTORS_A_GPU = 8  # finding faces and reading text stay on the CPU, and would leave a GPU idle


class LostError(AdseeError):
    """The task's chunk kept taking its actor down."""


def actor_count() -> int:
    has = capacity()
    most = has.gpus * _ACTORS_A_GPU if has.gpus else has.cores
    return max(1, min(has.cores, most, has.memory // _ACTOR_BYTES))


class Window:
    """Holds a future for each task. The actors end with the last one, whether or not it is read."""

    def __init__(
        self, function: Function, needed: Sequence[Hashable], later: Iterable[Hashable], chunk: int
    ) -> None:
        self.futures: dict[Hashable, Future] = {}
        self.actors = actor_count()
        self._stop = threading.Event()
        sent: list[tuple[bytes, Future]] = []
        size = 0
        for task in dict.fromkeys([*needed, *later]):
            if size > _MOST_BYTES and len(self.futures) >= len(needed):
                break
            future = self.futures[task] = Future()
            try:
                sent.append((pickle.dumps(task), future))
                size += len(sent[-1][0])
            except AdseeError as error:  # its file is gone
                future.set_exception(error)
        chunks = [sent[start : start + chunk] for start in range(0, len(sent), chunk)]
        if chunks:
            dataset = self._dataset(function, [[task for task, _ in each] for each in chunks])
            waiting = {number: [future for _, future in each] for number, each in enumerate(chunks)}
            threading.Thread(target=self._gather, args=(dataset, waiting), daemon=True).start()

    def close(self) -> None:
        self._stop.set()

    def _dataset(self, function: Function, chunks: list[list[bytes]]) -> Any:
        connected()
        from ray import data

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.max_errored_blocks = -1
        rows = [{"number": n, "tasks": pickle.dumps(tasks)} for n, tasks in enumerate(chunks)]
        actors = min(self.actors, len(rows))
        return data.from_items(rows, override_num_blocks=len(rows)).map(
            _Actor,
            fn_constructor_args=[pickle.dumps(function)],
            compute=data.ActorPoolStrategy(min_size=1, initial_size=actors, max_size=actors),
            num_cpus=1,
            num_gpus=1 / _ACTORS_A_GPU if capacity().gpus else 0,
            max_task_retries=_RETRIES,
        )

    def _gather(self, dataset: Any, waiting: dict[int, list[Future]]) -> None:
        failure: Exception = LostError(f"A Ray worker stopped {_RETRIES + 1} times while on this.")
        try:
            for block in dataset.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for row in block.to_pylist():
                    futures, results = waiting.pop(row["number"], []), pickle.loads(row["results"])
                    for future, result in zip(futures, results, strict=False):
                        failed = isinstance(result, Exception)
                        (future.set_exception if failed else future.set_result)(result)
                if self._stop.is_set():
                    break
        except Exception as error:
            failure = ClusterUnavailableError(f"The Ray cluster failed: {_last_line(error)}")
        for futures in waiting.values():
            for future in futures:
                future.set_exception(failure)


def _last_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1]


class _Actor:
    """Its process keeps the networks loaded from one chunk to the next."""

    def __init__(self, function: bytes) -> None:
        self._function: Function = pickle.loads(function)

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        tasks = [pickle.loads(task) for task in pickle.loads(row["tasks"])]
        return {"number": row["number"], "results": pickle.dumps(self._results(tasks))}

    def _results(self, tasks: list[Any]) -> list[Any]:
        """A task that fails has its error as its result."""
        try:
            return list(self._function(tasks))
        except Exception as error:
            if len(tasks) == 1 or isinstance(error, ModelUnavailableError):
                known = isinstance(error, AdseeError)
                return [error if known else RuntimeError(repr(error))] * len(tasks)
        return [result for task in tasks for result in self._results([task])]
