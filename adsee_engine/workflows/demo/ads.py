"""The demo's jobs: make ads, then queue the real pipeline on them, then simulate a test."""

import tempfile
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from adsee_engine.simulation.ads import made_up_ad, write_ads
from adsee_engine.simulation.audience import Audience
from adsee_engine.simulation.banners import write_banners
from adsee_engine.workflows.background import jobs
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.demo.clicks import add_demo_click_model
from adsee_engine.workflows.demo.experiment import add_demo_experiment
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.learning.starting import start_training
from adsee_engine.workflows.library.creatives import load_creative
from db.queries.edits import newest_edits
from db.queries.features import ad_contents
from db.workspace import Workspace


def make_ads(workspace: Workspace, numbers: Sequence[str], options: Options) -> Save:
    """Importing twice changes nothing, so a batch that is cut short can simply run again."""
    is_last, last_day = str(options["ads"] - 1) in numbers, date.fromisoformat(options["last_day"])
    with tempfile.TemporaryDirectory() as folder:
        ads = (made_up_ad(int(number)) for number in numbers)
        table = write_ads(ads, Path(folder), last_day=last_day)
        tables = [table, write_banners(Path(folder), last_day=last_day)] if is_last else [table]
        for each in tables:
            import_ads(workspace, [each], simulated=True)

    def save(connection: sa.Connection) -> None:
        if is_last:
            start_training(workspace)
            first = [ad.ad_id for ad in ad_contents(connection)[: options["enhanced"]]]
            jobs.enqueue(workspace, "enhance", first)
            jobs.enqueue(workspace, "demo_test")
            add_demo_click_model(workspace)

    return save


def make_test(workspace: Workspace, _items: Sequence[str], _options: Options) -> Save:
    """The made-up audience judges each edit's pixels; it never sees the predictions."""
    with workspace.read() as connection:
        edits = newest_edits(connection, {ad.ad_id for ad in ad_contents(connection)})

    def liking(digest: str) -> float:
        return Audience().liking(load_creative(workspace, digest).pixels)

    lifts = {
        edit.ad_id: float(np.expm1(liking(edit.creative_hash) - liking(edit.source_hash)))
        for edit in edits
        if edit.creative_hash
    }
    return lambda _connection: add_demo_experiment(workspace, true_lifts=lifts).id
