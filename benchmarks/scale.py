"""Time and peak memory of each step at 10,000 and 100,000 made-up ads, and commands' start-up.

Each step runs in a new process. Its time leaves out loading Python's modules, which would hide
growth; its memory is the whole process's. `worst_growth` is the largest ratio of the two sizes.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from adsee_engine.errors import AdseeError
from adsee_engine.workflows.export import export_approved
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.read_ads import unread_ads
from adsee_engine.workflows.train import train_here
from db.queries.features import ad_contents
from db.queries.library import SORTS, AdFilter, count_ads, find_ads, get_ads
from db.workspace import Workspace
from tests.prediction import made_up_library

SIZES = (10_000, 100_000)
PAGE = 48
# Each runs to its end, on the smaller workspace.
COMMANDS = ("--help", "jobs", "settings", "review", "experiment list", "sql SELECT(1)")
Work = Callable[[], int]  # gives the number of ads that it dealt with


def run() -> dict[str, Any]:
    steps: dict[str, dict[int, dict[str, float]]] = {name: {} for name in STEPS}
    with tempfile.TemporaryDirectory() as scratch:
        plan = [(size, name) for size in SIZES for name in STEPS]
        for size, name in track(plan, "Measuring", console=Console(stderr=True)):
            folder = Path(scratch, str(size))
            if name == "import":
                in_new_process(made_up_library.write_export, folder, size)
            steps[name][size] = in_new_process(measure, name, folder, size)
            if name == "import":
                in_new_process(_fill, folder, size)
        starts = {each: _start(each, Path(scratch, str(SIZES[0]))) for each in COMMANDS}
    growth = {
        name: {key: round(large[key] / small[key], 1) for key in ("seconds", "peak_gb")}
        for name, sizes in steps.items()
        for small, large in [sizes.values()]
    }
    return {
        "worst_growth": max(ratio for ratios in growth.values() for ratio in ratios.values()),
        "growth": growth,
        "steps": steps,
        "start_seconds": starts,
    }


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Its output goes to standard error, since DuckDB draws a progress bar in such a process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.dup2, (2, 1)) as child:
        return child.submit(function, *arguments).result()


def measure(name: str, folder: Path, size: int) -> dict[str, float]:
    work = STEPS[name](Workspace(folder / "workspace", create=True))
    started, busy = time.perf_counter(), time.process_time()
    handled = work()
    seconds, busy = time.perf_counter() - started, time.process_time() - busy
    if handled != size:
        raise AdseeError(f"The {name} step dealt with {handled:,} ads, not {size:,}.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "seconds": round(seconds, 3),
        "cpu_seconds": round(busy, 3),
        "peak_gb": round(peak / (1e9 if sys.platform == "darwin" else 1e6), 3),
    }


def _fill(folder: Path, size: int) -> None:
    made_up_library.fill(Workspace(folder / "workspace"), size)


def _importing(workspace: Workspace) -> Work:
    table = workspace.folder.parent / "ads.csv"
    return lambda: import_ads(workspace, [table], simulated=True).added


def _cached_features(workspace: Workspace) -> Work:
    from adsee_engine.workflows.read_ads import features_of

    def work() -> int:
        with workspace.read() as connection:
            unread, ads = unread_ads(connection), ad_contents(connection)
        return len(features_of(workspace, ads)) - len(unread)

    return work


def _training(workspace: Workspace) -> Work:
    import adsee_engine.workflows.train  # noqa: F401

    return lambda: train_here(workspace)["ad_count"]


def _listing(workspace: Workspace) -> Work:
    """The first and last page in every order, and a search."""

    def work() -> int:
        for wanted in (AdFilter(search="offer 77"), *(AdFilter(sort=sort) for sort in SORTS)):
            with workspace.read() as connection:
                count = count_ads(connection, wanted)
                for offset in (0, max(count - PAGE, 0)):
                    get_ads(connection, find_ads(connection, wanted, limit=PAGE, offset=offset))
        return count

    return work


def _exporting(workspace: Workspace) -> Work:
    return lambda: len(export_approved(workspace).files) // 2 * made_up_library.ADS_AN_EDIT


STEPS = {
    "import": _importing,
    "features_from_cache": _cached_features,
    "training": _training,
    "listing": _listing,
    "export": _exporting,
}


def _start(command: str, folder: Path) -> float:
    """The best of three runs."""
    program = Path(sys.executable).with_name("adsee")
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        line = [str(program), "--workspace", str(folder / "workspace"), *command.split()]
        subprocess.run(line, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    return round(min(seconds), 2)
