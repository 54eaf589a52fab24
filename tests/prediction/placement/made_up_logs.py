"""Small simulated logs, whose pictures' first two features follow their appeal."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.prediction.placement.library import KnownAd, with_library
from adsee_engine.prediction.placement.log import PICTURE, ClickLog, Field
from adsee_engine.simulation.impressions import Traffic, simulate_log

TRAFFIC = Traffic(days=10, last_days=2, click_rate=0.03, daily_impressions=600)
GROUPS = {
    "advertiser": "ad",
    "campaign": "ad",
    "placement": "publisher",
    "age": "user",
    "gender": "user",
}


def appeal(ads):
    return np.random.default_rng(0).normal(0, 0.6, ads)


def vectors(ads):
    made = np.random.default_rng(1).normal(size=(ads, len(NAMES)))
    made[:, :2] = appeal(ads)[:, None] + 0.05 * made[:, :2]
    return made.astype(np.float32)


def counts(ads, traffic=TRAFFIC):
    numbers = pd.Series(range(ads))
    table = pd.DataFrame(
        {
            "ad_id": numbers.map("ad {:03}".format),
            "advertiser": (numbers // 4).map("brand {}".format),
            "campaign": (numbers // 2).map("campaign {}".format),
            "appeal": appeal(ads),
        }
    )
    return simulate_log(table, traffic, last_day=date(2026, 6, 30), seed=0)


def as_log(table, *, groups=GROUPS, pictures=True):
    fields = {"ad": Field.of("ad", "ad", table.ad_id.tolist())}
    fields |= {name: Field.of(name, group, table[name].tolist()) for name, group in groups.items()}
    day = np.zeros(len(table), np.int32)
    if "date" in table:
        day[:] = [date.fromisoformat(each).toordinal() for each in table.date]
    log = ClickLog(fields, day, table.impressions.to_numpy(), table.clicks.to_numpy())
    ids = fields["ad"].values
    log = with_library(log, [KnownAd(ad_id, f"picture of {ad_id}") for ad_id in ids if pictures])
    return replace(log, multimedia=vectors(len(log.fields[PICTURE].values))) if pictures else log
