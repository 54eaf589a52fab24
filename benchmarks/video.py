"""How well cuts are found in real video ads, and how long a short and a long video take to read.

ADSEE_VIDEOS names a folder with the videos that videos.csv lists.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import av
import numpy as np
import pandas as pd
import psutil
from PIL import Image

from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.errors import InputError
from adsee_engine.features.record import HEARD_PARTS, PICTURE_PARTS, SEEN_PARTS
from adsee_engine.features.video.scan import scan
from adsee_engine.jobs.spread import TaskFile
from adsee_engine.settings import DEFAULTS
from adsee_engine.workflows.extracting import Unread, extract
from adsee_engine.workflows.inspect_file import inspect_file
from db.workspace import Workspace
from tests.real_data import SHARED

LONG_SECONDS = 600
SAME_CUT = 0.15  # seconds


def run() -> dict[str, Any]:
    if not (folder := os.environ.get("ADSEE_VIDEOS")):
        raise InputError("Set ADSEE_VIDEOS to a folder with the videos that videos.csv lists.")
    listed = pd.read_csv(SHARED / "data" / "videos.csv", dtype={"cut_times": str}).fillna("")
    paths = [Path(folder, Path(path).name) for path in listed.path]
    _read(paths[0], {*HEARD_PARTS})  # loads the models
    _read(paths[0])
    videos = {
        path.name: _measured(path, np.array(times.split(), float))
        for path, times in zip(paths, listed.cut_times, strict=True)
    }
    short = [each for each in videos.values() if 14 < each["seconds"] < 16]
    largest = max(paths, key=lambda path: VideoFile(path.read_bytes(), name="").width)
    with tempfile.TemporaryDirectory() as scratch:
        long = _repeated(largest, Path(scratch, "long.mp4"))
        cover = Path(scratch, "cover.png")
        Image.fromarray(VideoFile(largest.read_bytes(), name="").as_creative().pixels).save(cover)
        of_long = {
            "inspect": _alone(partial(inspect_file, long)),
            "read": _alone(partial(_read, long)),
            "read_one_picture_instead": _alone(partial(_read, cover, {*PICTURE_PARTS})),
        }
    return {
        "cuts_within_one": sum(abs(v["cuts"] - v["listed_cuts"]) <= 1 for v in videos.values()),
        "read_seconds_at_15_s": {
            "median": round(statistics.median(each["read_seconds"] for each in short), 2),
            "slowest": max(each["read_seconds"] for each in short),
        },
        "ten_minutes": of_long,
        "videos": videos,
    }


def _measured(path: Path, listed: np.ndarray) -> dict[str, Any]:
    video = VideoFile(path.read_bytes(), name=path.name)
    cuts = np.array(scan(video).cuts)
    return {
        "seconds": round(video.seconds, 1),
        "listed_cuts": len(listed),
        "cuts": len(cuts),
        "listed_cuts_found": int((np.abs(listed[:, None] - cuts) < SAME_CUT).any(axis=1).sum()),
        "inspect_seconds": _timed(partial(inspect_file, path)),
        "read_seconds": _timed(partial(_read, path)),
        "speech_seconds": _timed(partial(_read, path, {*HEARD_PARTS})),
    }


def _read(path: Path, parts: set[str] | None = None) -> None:
    """All that a workspace stores of a video but its speech, unless `parts` are given."""
    with tempfile.TemporaryDirectory() as scratch:
        files = Workspace(Path(scratch), create=True).files
        file = TaskFile(files.put(path.read_bytes(), suffix=path.suffix), files)
        wanted = frozenset(parts or {*PICTURE_PARTS, *SEEN_PARTS})
        extract([Unread(file, path.name, wanted, DEFAULTS, is_video=path.suffix == ".mp4")])


def _timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return round(time.perf_counter() - started, 2)


def _alone(job: Callable[[], object]) -> dict[str, float]:
    """In a new process, so the time and the memory include loading the models."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        process, most = psutil.Process(pool.submit(os.getpid).result()), 0
        timing = pool.submit(_timed, job)
        while not timing.done():
            most = max(most, process.memory_info().rss)
            time.sleep(0.02)
    return {"seconds": timing.result(), "peak_gb": round(most / 1e9, 2)}


def _repeated(source: Path, output: Path) -> Path:
    """The same packets over and over, for LONG_SECONDS."""
    seconds = VideoFile(source.read_bytes(), name="").seconds + 0.1
    with av.open(source) as first, av.open(output, "w") as long:
        tracks = [long.add_stream_from_template(each, opaque=True) for each in first.streams]
        for start in np.arange(0, LONG_SECONDS, seconds):
            with av.open(source) as again:
                for packet in (each for each in again.demux() if each.dts is not None):
                    shift = round(start / float(packet.time_base or 1))
                    packet.pts, packet.dts = (packet.pts or 0) + shift, (packet.dts or 0) + shift
                    packet.stream = tracks[packet.stream_index]
                    long.mux(packet)
    return output
