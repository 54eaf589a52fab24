"""A simulated log of single impressions, with the paper's fourteen columns and long tails."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.special import expit, logit

URLS, CREATIVES = 50_000, 5_000
DAYS = 35
CLICK_RATE = 0.01
# Each column, with how many values it has. A URL settles the first five, a creative the rest.
OF_URL = {"url": URLS, "section_id": 5000, "host": 1000, "publisher_id": 500, "network_id": 20}
OF_CREATIVE = {
    "creative_id": CREATIVES,
    "campaign_id": 1250,
    "advertiser_id": 250,
    "advertiser_network_id": 10,
    "ad_size": 8,
    "offer_type": 3,
    "pop_type": 2,
}
OF_USER = {"age": 7, "gender": 3}
COLUMNS = (*OF_URL, *OF_USER, *OF_CREATIVE)
_EFFECT_SD = 0.2  # of each column, on the log-odds
_BATCH_ROWS = 500_000
_START = np.datetime64("2026-01-05T00:00:00")


def creative_appeal() -> np.ndarray:
    return np.random.default_rng(1).normal(0, 2 * _EFFECT_SD, CREATIVES)


def write_log(path: Path, rows: int, columns: Sequence[str] = COLUMNS) -> None:
    """URLs follow Zipf's law, and creatives' traffic is log-normal. A tenth arrive late."""
    random = np.random.default_rng(0)
    sizes = OF_URL | OF_USER | OF_CREATIVE
    effects = {name: random.normal(0, _EFFECT_SD, size) for name, size in sizes.items()}
    effects["creative_id"] = creative_appeal()
    labels = {
        name: pa.array([f"{name[:3]}-{n}" for n in range(size)]) for name, size in sizes.items()
    }
    by_url = random.permutation(1 / np.arange(1, URLS + 1))
    by_creative = random.lognormal(0, 1.5, CREATIVES)
    arrives_late = np.arange(CREATIVES) >= 0.9 * CREATIVES
    by_gender = random.normal(0, _EFFECT_SD, (sizes["advertiser_id"], sizes["gender"]))
    with path.open("wb") as file:
        for start in range(0, rows, _BATCH_ROWS):
            share = np.arange(start, min(start + _BATCH_ROWS, rows)) / rows
            url = random.choice(URLS, len(share), p=by_url / by_url.sum())
            creative = random.choice(CREATIVES, len(share), p=by_creative / by_creative.sum())
            creative[arrives_late[creative] & (share < 0.8)] -= CREATIVES // 10
            codes = {name: url * size // URLS for name, size in OF_URL.items()}
            codes |= {
                name: random.integers(size, size=len(share)) for name, size in OF_USER.items()
            }
            for name, size in OF_CREATIVE.items():
                codes[name] = (
                    creative * size // CREATIVES if name.endswith("id") else creative % size
                )
            odds = sum(effects[name][codes[name]] for name in COLUMNS)
            odds += by_gender[codes["advertiser_id"], codes["gender"]]
            batch = {
                "timestamp": _START + (share * DAYS * 86_400).astype("timedelta64[s]"),
                **{name: labels[name].take(codes[name]) for name in columns},
                "clicked": random.binomial(1, expit(logit(CLICK_RATE) + odds)),
            }
            options = csv.WriteOptions(include_header=not start, quoting_style="none")
            csv.write_csv(pa.table(batch), file, options)
