"""The demo's impression log: made-up traffic for the workspace's ads."""

import tempfile
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageStat

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.prediction.clicks.reading import read_click_log
from adsee_engine.simulation.impressions import Traffic, simulate_log
from adsee_engine.workflows.clicks.logs import known_ads, start_click_training, store_log
from db.workspace import Workspace

TRAFFIC = Traffic(click_rate=0.02, daily_impressions=600)
_TASTE = 0.3  # in log-odds, for each standard deviation of brightness


def add_demo_click_model(workspace: Workspace) -> None:
    """Store the log and queue training. It may be called inside a write."""
    with workspace.read() as connection:
        known = [ad for ad in known_ads(connection) if ad.picture]
    if not known:
        raise InputError("The demo's log needs ads with pictures. Import some first.")
    brightness = np.array([_brightness(workspace.files.thumbnail_path(a.picture)) for a in known])
    ads = pd.DataFrame(known).assign(
        appeal=_TASTE * (brightness - brightness.mean()) / (brightness.std() or 1)
    )
    counts = simulate_log(ads, TRAFFIC, last_day=date.today() - timedelta(days=1), seed=0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "simulated impressions")
        counts.to_parquet(path)
        read = read_click_log([path], ReadOptions())
    note = "All of these counts are simulated, for a made-up audience that likes bright pictures."
    read = replace(read, source="a simulated log", notes=[note])
    start_click_training(workspace, store_log(workspace, read, simulated=True))


def _brightness(path: Path) -> float:
    with Image.open(path) as picture:
        return ImageStat.Stat(picture.convert("L")).mean[0]
