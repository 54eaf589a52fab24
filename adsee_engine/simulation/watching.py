"""A made-up account's plays of its videos, in which each video's true standing is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from adsee_engine.simulation.spending import LAST_DAY

PLACEMENTS = {"Feed": 0.0, "Reels": -0.5, "In-stream": 1.5}  # what each adds to the log odds


@dataclass(frozen=True)
class WatchedAd:
    name: str
    impressions: float = 50_000  # in all
    hook: float = 0.25  # in the feed
    hold: float = 0.3


def daily_plays(
    ads: Sequence[WatchedAd], *, days: int = 14, seed: int = 0, audience_noise: float = 0
) -> pd.DataFrame:
    """An export by day and placement. Each ad has a mix of placements of its own, and daily noise.

    `audience_noise` is the spread, in log odds, of lasting differences in who is shown each ad.
    """
    random = np.random.default_rng(seed)
    shape = (len(ads), len(PLACEMENTS), days)
    own = pd.DataFrame(map(vars, ads))
    mix = random.dirichlet([3, 2, 0.5], len(ads)) * own[["impressions"]].to_numpy()
    shown = random.poisson(mix[..., None] / days, shape)

    def chance(rate: str) -> np.ndarray:
        lasting = logit(own[rate].to_numpy()) + random.normal(0, audience_noise, len(ads))
        placed = np.add.outer(lasting, list(PLACEMENTS.values()))
        return expit(placed[..., None] + random.normal(0, 0.1, shape))

    counts = {"impressions": shown, "clicks": random.binomial(shown, 0.01)}
    left = counts["3-second video plays"] = random.binomial(shown, chance("hook"))
    stays = chance("hold") ** 0.5  # for each quarter of 30 seconds
    for share in (25, 50, 75, 100):
        left = counts[f"Video plays at {share}%"] = random.binomial(left, stays)
    counts["ThruPlays"] = counts["Video plays at 50%"]
    dates = pd.date_range(end=LAST_DAY, periods=days)
    labels = pd.MultiIndex.from_product([own.index, list(PLACEMENTS), dates])
    table = labels.to_frame(index=False, name=["ad_id", "placement", "date"])
    table = table.assign(ad_name=own.name.to_numpy()[table.ad_id], ad_id=table.ad_id + 5000)
    return table.assign(**{name: values.ravel() for name, values in counts.items()})
