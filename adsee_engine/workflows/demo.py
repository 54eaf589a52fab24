"""The demo: made-up ads, the real pipeline on them, and a simulated test and impression log."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import sqlalchemy as sa
from PIL import Image, ImageStat

from adsee_engine.counts.ad_names import EDITED, HASH_DIGITS, ORIGINAL
from adsee_engine.counts.count import Count
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.experiments.planning import Plan
from adsee_engine.jobs import queue
from adsee_engine.jobs.queue import Batch, Save, Work
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.simulation.experiment import SimulatedDesign, simulate_experiment
from adsee_engine.simulation.impressions import Traffic, simulate_log
from adsee_engine.workflows.creatives import load_creative
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.experiments import delete_experiment, start_with_log
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.train import start_training
from adsee_engine.workflows.train_placement import known_ads, start_click_training, store_log
from db.queries.experiment_counts import first_variants
from db.queries.experiments import Experiment, list_experiments
from db.queries.features import ad_contents
from db.queries.jobs import newest_job
from db.queries.settings import read_settings
from db.queries.variants import newest_verdicts
from db.workspace import Workspace

DEMO_ADS = 120
_ENHANCED = 30
_ENDED_DAYS_AGO = 6  # before the simulated test begins
NAME = "Simulated: variants against originals"
TEST = SimulatedDesign(median_impressions=40_000, traffic_sd=0.1, arm_sd=0.03)
TRAFFIC = Traffic(click_rate=0.02, daily_impressions=600)
_TASTE = 0.3  # in log-odds, for each standard deviation of brightness


def start_demo(workspace: Workspace, *, ads: int = DEMO_ADS) -> None:
    """A demo that was begun before carries on where it stopped."""
    with workspace.write() as connection:
        if earlier := newest_job(connection, MakeAds.kind):
            if earlier.status == "failed":
                queue.retry(workspace, earlier.id)
            return
        if read_settings(connection).commercial:
            raise InputError(
                "The demo's faces and audience come from non-commercial models, which this "
                "workspace's profile rules out. Use another workspace (--workspace)."
            )
        if ad_contents(connection):
            raise InputError(
                f"{workspace.folder} already holds ads, and the demo's made-up ones would mix "
                "with them. Use an empty workspace (--workspace)."
            )
        last_day = date.today() - timedelta(days=_ENDED_DAYS_AGO)
        work = MakeAds(ads, _ENHANCED, last_day.isoformat())
        queue.enqueue(workspace, work, [str(number) for number in range(ads)])


@dataclass(frozen=True)
class MakeAds(Work):
    """Importing twice changes nothing, so if it is cut short it can simply run again."""

    kind = "demo"
    ads: int
    enhanced: int
    last_day: str

    def batch_size(self) -> int:
        return self.ads  # they share their seasons, and come in one export

    def run(self, batch: Batch) -> Save:
        from adsee_engine.simulation.shop.account import write_account

        workspace, last_day = batch.workspace, date.fromisoformat(self.last_day)
        is_last = str(self.ads - 1) in batch.items
        with tempfile.TemporaryDirectory() as folder:
            export = write_account([*map(int, batch.items)], Path(folder), last_day=last_day)
            import_ads(workspace, [export], simulated=True)

        def save(connection: sa.Connection) -> None:
            if is_last:
                start_training(workspace)
                first = [ad.ad_id for ad in ad_contents(connection)[: self.enhanced]]
                queue.enqueue(workspace, Enhance(), first)
                queue.enqueue(workspace, SimulateTest())
                add_demo_click_model(workspace)

        return save


@dataclass(frozen=True)
class SimulateTest(Work):
    """The made-up audience judges each edit's pixels; it never sees the predictions."""

    kind = "demo_test"

    def run(self, batch: Batch) -> Save:
        from adsee_engine.simulation.shop.account import AUDIENCE

        with batch.workspace.read() as connection:
            edits = newest_verdicts(connection, {ad.ad_id for ad in ad_contents(connection)})

        def liking(digest: str | None) -> float:
            return AUDIENCE.liking(load_creative(batch.workspace, str(digest)).pixels)

        lifts = {
            edit.ad_id: float(np.expm1(liking(edit.creative_hash) - liking(edit.source_hash)))
            for edit in reversed(edits)  # an ad's first variant is the one that runs
            if edit.creative_hash and not edit.video_hash
        }
        return lambda _connection: add_demo_experiment(batch.workspace, lifts).id


def add_demo_experiment(
    workspace: Workspace, true_lifts: Mapping[str, float], *, seed: int = 0
) -> Experiment:
    """Store the test, in place of an earlier one.

    `true_lifts` gives the made-up audience's lift for each ad's first variant, by ad id. The
    model's predictions play no part, so they can be compared.
    """
    with workspace.write() as connection:
        ads = [ad for ad in first_variants(connection) if ad.ad_id in true_lifts]
        if not ads:
            raise InputError("The demo's experiment needs variants. Enhance some ads first.")
        design = replace(TEST, ads=len(ads))
        simulated = simulate_experiment(
            design,
            lift=np.array([true_lifts[ad.ad_id] for ad in ads]),
            random=np.random.default_rng(seed),
            first_day=date.today() - timedelta(days=design.days),
            click_rates=np.array([ad.click_rate or design.click_rate for ad in ads]),
        )
        counts = []
        for row, edited in enumerate(simulated.arm.equals(EDITED)):
            ad, day = ads[simulated.ad.codes[row]], date.fromordinal(simulated.first_day[row])
            counts.append(
                Count(
                    arm=EDITED if edited else ORIGINAL,
                    ad_id=ad.ad_id,
                    creative=(ad.key if edited else ad.creative_hash)[:HASH_DIGITS],
                    first_day=day,
                    last_day=day,
                    impressions=int(simulated.impressions[row]),
                    clicks=int(simulated.clicks[row]),
                )
            )
        for earlier in list_experiments(connection):
            if earlier.name == NAME and earlier.simulated:
                delete_experiment(workspace, earlier)
        plan = Plan(control=ORIGINAL, planned_days=design.days, random_split=True)
        note = "All of these counts are simulated, as if each ad's first variant had been run."
        log = Load(counts, "a simulation", [note])
        return start_with_log(workspace, NAME, plan, log, simulated=True)


def add_demo_click_model(workspace: Workspace) -> None:
    """Store the log and queue training. It may be called inside a write."""
    known = [ad for ad in workspace.query(known_ads) if ad.picture]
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
