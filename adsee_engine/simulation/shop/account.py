"""The shop's ads and their simulated counts, written as the files that an analyst would import."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from adsee_engine.simulation.ads import portrait
from adsee_engine.simulation.audience import Audience
from adsee_engine.simulation.shop.designs import GLASS, LOOKS, ShopDesign, picture_of, video_of
from adsee_engine.simulation.shop.products import SHAPES
from adsee_engine.simulation.spending import LAST_DAY, SpendingAd, daily_counts

# What there is to find. Each effect is on the log of the click rate, and a third of it on sales.
AUDIENCE = Audience(taste=(0.16, 0.02, 0.0, 0.0, 0.0), brightness=0.4)
_OF_AN_OFFER, _OF_LUCK = 0.2, 0.08
_CAMPAIGNS = {  # each one's click rate, and its sales for a click
    "Prospecting": (0.011, 0.07),
    "Lookalikes": (0.012, 0.08),
    "Retargeting": (0.013, 0.11),
}
_TIRING, _UNSOLD = (4, 26, 62, 88), (8, 42, 74)  # by number
_PLAYS = ((0.42, 0.2), (0.27, 0.4), (0.25, 0.42), (0.14, 0.4), (0.26, 0.38), (0.28, 0.41))
# fmt: off
_HEADLINES = (
    "Wake up with calmer skin", "Less in the bottle", "Made for winter mornings", "Keep it simple",
    "Glow without the fuss", "Three steps, every day", "Kind to tired skin", "A quiet ritual",
    "Light enough for summer", "Small batch, big care", "Softer by Friday", "Nothing to hide",
    "Good skin takes its time", "Refill it, don't bin it", "For days spent outside",
    "The one you will finish", "Rest, in a bottle", "Start with the basics", "Fresh until evening",
)
_OFFERS = ("20% off this week", "Save 15% on any two", "30% off your first order")
_PROMISES = ("No perfume, no dyes", "Gentle on sensitive skin", "In glass that you can reuse")
# fmt: on


def write_account(numbers: Sequence[int], folder: Path, *, last_day: date) -> Path:
    """Write these ads' files and a daily export, and return the export's path."""
    details, ads = zip(*(_write_ad(number, folder) for number in numbers), strict=True)
    counts = daily_counts(ads).drop(columns="ad_id").merge(pd.DataFrame(details), on="ad_name")
    counts["date"] += pd.Timedelta(last_day - LAST_DAY)
    _with_plays(counts).to_csv(table := folder / "simulated export.csv", index=False)
    return table


def design_of(number: int) -> ShopDesign:
    """Of ten ads, three show a person, two have words alone, and five show products."""
    random, kind = np.random.default_rng([number, 0]), number % 10
    count = (
        0 if kind in (0, 3, 5, 7, 9) else 3 if _is_video(number) else random.choice([1, 1, 2, 3])
    )
    names, colours = (random.permutation(each)[:count].tolist() for each in ([*SHAPES], GLASS))
    person = 3 * (number // 10) + kind // 3
    return ShopDesign(
        _HEADLINES[number % len(_HEADLINES)],
        str(random.choice(_OFFERS if random.random() < 0.4 else _PROMISES)),
        LOOKS[random.integers(len(LOOKS))],
        tuple(zip(names, colours, strict=True)),
        portrait(person, smile=random.uniform(-1.7, 0.8)) if kind in (0, 3, 7) else None,
        seed=number,
    )


def _is_video(number: int) -> bool:
    return number % 20 == 11


def _write_ad(number: int, folder: Path) -> tuple[dict[str, object], SpendingAd]:
    """Returns its columns of the export, and how it truly does."""
    design = design_of(number)
    picture, has_face = picture_of(design), design.photo is not None
    stem = f"{re.sub(r'[^a-z]+', '-', design.headline.lower())}-{number + 1}"
    if _is_video(number):
        (file := folder / f"{stem}.mp4").write_bytes(video_of(design))
    else:
        picture.save(file := folder / f"{stem}.jpg", quality=93, subsampling=0)
    name = f"{'Model' if has_face else 'Product' if design.products else 'Words'}_{number + 1:03}"
    hook, hold = _PLAYS[number // 20 % len(_PLAYS)] if _is_video(number) else (0, 0)
    columns: dict[str, object] = {
        "ad_name": name,
        "ad_id": f"demo-{number + 1:03}",
        "image": file.name,
        "title": design.headline,
        "category": ("Face care", "Body care", "Gifts")[number // 10 % 3],
        "advertiser": "Demo Skincare",
        "hook": hook,
        "hold": hold,
    }
    liking = AUDIENCE.liking(np.asarray(picture), has_face=has_face)
    return columns, _standing(number, name, liking + _OF_AN_OFFER * (design.line in _OFFERS))


def _standing(number: int, name: str, appeal: float) -> SpendingAd:
    random, is_unsold = np.random.default_rng([number, 1]), number in _UNSOLD
    click_rate, sales = _CAMPAIGNS[campaign := str(random.choice([*_CAMPAIGNS]))]
    appeal += random.normal(0, _OF_LUCK)
    return SpendingAd(
        name,
        campaign,
        impressions=6000 * random.lognormal(0, 0.4),
        click_rate=click_rate * np.exp(appeal) * (1.4 if is_unsold else 1),
        conversion_rate=sales * (0.1 if is_unsold else np.exp(appeal / 3)),
        days=int(random.integers(2, 6)) if number % 24 == 22 else 56,
        halves_from=30 if number in _TIRING else None,
    )


def _with_plays(counts: pd.DataFrame) -> pd.DataFrame:
    """In place of each ad's `hook` and `hold`. A picture's cells are empty, as Meta leaves them."""
    random, hook, hold = np.random.default_rng(0), counts.pop("hook"), counts.pop("hold")
    plays = {"3-second video plays": (left := random.binomial(counts.impressions, hook))}
    for share in (50, 75, 100):
        plays[f"Video plays at {share}%"] = left = random.binomial(left, hold ** (1 / 3))
    plays["ThruPlays"] = left
    return counts.join(pd.DataFrame(plays, dtype="Int64").where(hook > 0))
