"""How often a video's diagnosis is wrong, and how often it finds a real difference. Simulated."""

import numpy as np
import pandas as pd

from adsee_engine.counts.count import HELD, OUT_OF
from adsee_engine.performance import watching
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.simulation.watching import WatchedAd, daily_plays

ACCOUNTS = 100
PLANTED = {"hook": 0.35, "hold": 0.2}  # where the others have 0.25 and 0.3


def diagnoses(export: pd.DataFrame) -> pd.Series:
    """By name, with no workspace."""
    sums = export.drop(columns="date").groupby(["ad_name", "ad_id", "placement"]).sum()
    plays = {meaning_of(name): sums[name] for name in sums if meaning_of(name) in OUT_OF}
    rows = pd.DataFrame(plays | {OUT_OF[str(views)]: sums.impressions for views in plays})
    rows = rows.reindex(columns=[*OUT_OF, *OUT_OF.values()]).reset_index()
    pairs = {f"{held}_{n}": np.nan for held in HELD.values() for n in ("opening", "paired")}
    rows = rows.assign(ad=rows.ad_id, creative=rows.ad_name, **pairs)
    return watching.rates(watching.compared(rows), ["creative"]).diagnosis


def alike(seed: int, ads_each: int) -> list[WatchedAd]:
    """3 to 40 videos, most with 1,000 to 400,000 impressions."""
    random = np.random.default_rng([seed, 1])
    sizes = random.lognormal(np.log(20_000), 1.5, random.choice([3, 5, 8, 15, 40]))
    return [WatchedAd(f"Video {n}", size / ads_each) for n, size in enumerate(sizes)] * ads_each


def wrong_claims(
    accounts: int, audience_noise: float, ads_each: int, *, placements: bool = True
) -> dict:
    """No video differs. Without `placements`, the export does not show that their mixes do."""
    said = []
    for seed in range(accounts):
        export = daily_plays(alike(seed, ads_each), seed=seed, audience_noise=audience_noise)
        said.append(diagnoses(export if placements else export.assign(placement="")).dropna())
    every = pd.concat(said)
    judged = every[every.isin(list(watching.DIAGNOSES.values()))]
    return {
        "videos": len(every),
        "judged": len(judged),
        "share_of_judged_with_a_claim": round(float(judged.isin(watching.CLAIMS).mean()), 4),
        "accounts_with_any_claim": sum(bool(each.isin(watching.CLAIMS).any()) for each in said),
    }


def found(accounts: int, impressions: int) -> float:
    """The share of videos with a better opening and a worse rest, among ten others, called so."""
    ads = [WatchedAd("Planted", impressions, **PLANTED), *map(WatchedAd, "ABCDEFGHIJ")]
    hits = 0
    for seed in range(accounts):
        said = diagnoses(daily_plays(ads, seed=seed, audience_noise=0.05))
        hits += said["Planted"] == watching.DIAGNOSES[1, -1]
    return hits / accounts


def run() -> dict[str, object]:
    return {
        "simulated": True,
        "accounts": ACCOUNTS,
        "no_real_differences": {
            f"{ads} ad(s) for each video": {
                **{f"audience noise {n}": wrong_claims(ACCOUNTS, n, ads) for n in (0, 0.1, 0.2)},
                "placements not exported": wrong_claims(ACCOUNTS, 0, ads, placements=False),
            }
            for ads in (1, 3)
        },
        "found_at_impressions": {n: found(ACCOUNTS // 2, n) for n in (2000, 10_000, 50_000)},
    }
