"""How often a video's diagnosis is wrong, and how often it finds a real difference. Simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd

from adsee_engine.counts.count import OUT_OF
from adsee_engine.performance import watching
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.simulation.watching import WatchedAd, daily_plays

ACCOUNTS = 200
NO_CLAIM = (watching.FEW_VIEWS, watching.FEW_VIDEOS, watching.DIAGNOSES[0, 0])
PLANTED = {"hook": 0.35, "hold": 0.2}  # where the others have 0.25 and 0.3


def diagnoses(export: pd.DataFrame) -> pd.Series:
    """By ad, with no workspace."""
    sums = export.drop(columns=["date", "ad_name"]).groupby(["ad_id", "placement"]).sum()
    plays = {meaning_of(name): sums[name] for name in sums if meaning_of(name) in OUT_OF}
    rows = pd.DataFrame(plays | {OUT_OF[str(views)]: sums.impressions for views in plays})
    rows = rows.reindex(columns=[*OUT_OF, *OUT_OF.values()]).reset_index()
    pairs = {
        f"{held}_{n}": np.nan for held in watching.HELD.values() for n in ("opening", "paired")
    }
    rows = rows.assign(ad=rows.ad_id, creative=rows.ad_id, **pairs)
    return watching.rates(watching.compared(rows), ["ad"]).diagnosis


def alike(seed: int) -> list[WatchedAd]:
    """3 to 40 videos, most with 1,000 to 400,000 impressions."""
    random = np.random.default_rng([seed, 1])
    sizes = random.lognormal(np.log(20_000), 1.5, random.choice([3, 5, 8, 15, 40]))
    return [WatchedAd(f"Video {number}", size) for number, size in enumerate(sizes)]


def wrong_claims(accounts: int, audience_noise: float, *, placements: bool = True) -> dict:
    """No video differs. Without `placements`, the export does not show that their mixes do."""
    said = []
    for seed in range(accounts):
        export = daily_plays(alike(seed), seed=seed, audience_noise=audience_noise)
        said.append(diagnoses(export if placements else export.assign(placement="")).dropna())
    every = pd.concat(said)
    judged = every[~every.isin(NO_CLAIM[:2])]
    return {
        "videos": len(every),
        "judged": len(judged),
        "share_of_judged_with_a_claim": round(float(1 - judged.isin(NO_CLAIM).mean()), 4),
        "accounts_with_any_claim": sum(not each.isin(NO_CLAIM).all() for each in said),
    }


def found(accounts: int, impressions: int) -> float:
    """The share of videos with a better opening and a worse rest, among ten others, called so."""
    usual, hits = WatchedAd("Usual"), 0
    ads = [replace(usual, impressions=impressions, **PLANTED), *[usual] * 10]  # type: ignore[arg-type]
    for seed in range(accounts):
        said = diagnoses(daily_plays(ads, seed=seed, audience_noise=0.05))
        hits += said.iloc[0] == watching.DIAGNOSES[1, -1]
    return hits / accounts


def run() -> dict[str, object]:
    return {
        "simulated": True,
        "accounts": ACCOUNTS,
        "no_real_differences": {
            **{f"audience noise {n}": wrong_claims(ACCOUNTS, n) for n in (0, 0.1, 0.2)},
            "placements not in the export": wrong_claims(ACCOUNTS, 0, placements=False),
        },
        "found_at_impressions": {n: found(ACCOUNTS // 2, n) for n in (2000, 10_000, 50_000)},
    }
