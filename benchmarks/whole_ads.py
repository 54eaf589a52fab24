"""Whole ads, from file to stored result: how many a second, and what a GPU leaves to the CPU."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import torch
from joblib import cpu_count
from threadpoolctl import threadpool_limits
from torch.nn.modules import module as modules

from adsee_engine.jobs import queue
from adsee_engine.jobs.queue import Progress
from adsee_engine.simulation.ads import made_up_ad, write_ads
from adsee_engine.workflows.enhance import enhance_ads
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.read_ads import ReadAds
from adsee_engine.workflows.train import train_here
from db.queries.features import ad_contents
from db.workspace import Workspace
from tests.real_data import SHARED

LEAST_ADS, ADS_A_CORE = 150, 50
PROFILED, WARM_UP = 32, 3
Step = Callable[[Workspace, Sequence[str], Progress | None], object]


def time_whole_ads(folder: Path) -> dict[str, Any]:
    """Made-up ads are large, have faces and get a model. Web ads are small, and get none."""
    count, workspace = max(LEAST_ADS, ADS_A_CORE * cpu_count()), _workspace(folder / "made-up")
    table = write_ads(map(made_up_ad, range(count)), folder, last_day=date.today())
    import_ads(workspace, [table], simulated=True)
    found = {"ads": count, "read": _measured(_read, workspace)}
    train_here(workspace)
    found["enhanced"] = _measured(_enhance, workspace)
    if files := sorted((SHARED / "data" / "web-ads").rglob("*.jpg"))[-PROFILED - WARM_UP :]:
        import_ads(workspace := _workspace(folder / "web"), files)
        found["web_ads"] = {
            name: _core_seconds(step, workspace)
            for name, step in {"read": _read, "enhanced": _enhance}.items()
        }
    return found


def _workspace(folder: Path) -> Workspace:
    return Workspace(folder, create=True)


def _read(workspace: Workspace, ad_ids: Sequence[str], progress: Progress | None) -> object:
    return queue.run_here(workspace, ReadAds(), ad_ids, progress=progress)


def _enhance(workspace: Workspace, ad_ids: Sequence[str], progress: Progress | None) -> object:
    batch = enhance_ads(workspace, ad_ids, progress=progress)
    assert not batch.failed, batch.failed
    return batch


def _ad_ids(workspace: Workspace) -> list[str]:
    return sorted(ad.ad_id for ad in workspace.query(ad_contents))


def _measured(step: Step, workspace: Workspace) -> dict[str, float]:
    """The rate is of the job's second half, when its helpers have loaded their models."""
    copy = shutil.copytree(workspace.folder, workspace.folder.with_name(step.__name__))
    marks: list[tuple[int, float]] = []
    step(workspace, _ad_ids(workspace), lambda done, _: marks.append((done, time.perf_counter())))
    total, end = marks[-1]
    half, start = max(mark for mark in marks if mark[0] <= total / 2)
    rate = {"a_second": round((total - half) / (end - start), 2)}
    return rate | _core_seconds(step, Workspace(copy))


def _core_seconds(step: Step, workspace: Workspace) -> dict[str, float]:
    """For one ad, in one process. All but torch's networks stays on the CPU."""
    ad_ids = _ad_ids(workspace)
    with _on_one_thread():
        step(workspace, ad_ids[:WARM_UP], None)
        with _network_seconds() as in_networks:
            started = time.process_time()
            step(workspace, ad_ids[WARM_UP:][:PROFILED], None)
            seconds = time.process_time() - started
    return {
        "core_seconds": round(seconds / PROFILED, 3),
        "left_on_cpu": round((seconds - sum(in_networks)) / PROFILED, 3),
    }


@contextmanager
def _on_one_thread() -> Iterator[None]:
    threads = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with threadpool_limits(1), patch.dict(os.environ, ADSEE_PROCESSES="1"):
        yield
    torch.set_num_threads(threads[0])
    cv2.setNumThreads(threads[1])


@contextmanager
def _network_seconds() -> Iterator[list[float]]:
    """The CPU time of each outermost call of a torch module."""
    seconds: list[float] = []
    starts: dict[int, list[float]] = {}  # by thread

    def before(*_: object) -> None:
        starts.setdefault(threading.get_ident(), []).append(time.thread_time())

    def after(*_: object) -> None:
        started = (open_calls := starts[threading.get_ident()]).pop()
        if not open_calls:
            seconds.append(time.thread_time() - started)

    with (
        modules.register_module_forward_pre_hook(before),
        modules.register_module_forward_hook(after),
    ):
        yield seconds
