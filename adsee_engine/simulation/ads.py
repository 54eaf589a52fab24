"""Made-up ads with simulated delivery, written as the files that an analyst would import."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from PIL import Image

from adsee_engine.simulation.audience import Audience
from adsee_engine.simulation.brands import BRANDS
from adsee_engine.simulation.layouts import Copy, compose
from adsee_engine.simulation.portraits import ADULT_SEEDS, portrait

_DAYS = 14
_SEASONS = ("spring", "summer", "autumn")


@dataclass(frozen=True)
class MadeUpAd:
    ad_id: str
    picture: Image.Image
    title: str
    category: str
    advertiser: str
    campaign: str
    file: str | None = None  # one that is written already; otherwise the picture is saved


def made_up_ad(number: int) -> MadeUpAd:
    """Most have one face. One in fifteen has two, and another one in fifteen has none."""
    random = np.random.default_rng(number)
    brand = BRANDS[number % len(BRANDS)]
    copy = Copy(brand, str(random.choice(brand.headlines)), str(random.choice(brand.offers)))
    people = {9: [number, number + len(ADULT_SEEDS) // 2], 14: []}.get(number % 15, [number])
    photos = [portrait(person, smile=random.uniform(-1.2, 0.3)) for person in people]
    picture = compose(copy, photos, style=int(random.integers(8)))
    campaign = f"{brand.category} {random.choice(_SEASONS)}"
    return MadeUpAd(
        f"demo-{number + 1:03}", picture, copy.headline, brand.category, brand.name, campaign
    )


def write_ads(ads: Iterable[MadeUpAd], folder: Path, *, last_day: date, name: str = "ads") -> Path:
    """Write the pictures and a table of their simulated counts, and return the table's path."""
    table = folder / f"{name}.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        names = ["ad_id", "image", "title", "category", "advertiser", "campaign"]
        writer.writerow([*names, "date", "impressions", "clicks"])
        for ad in ads:
            image = ad.file or f"{ad.ad_id}.jpg"
            if not ad.file:
                ad.picture.save(folder / image, quality=93, subsampling=0)
            counts = Audience().counts(
                np.array(ad.picture),
                ad_id=ad.ad_id,
                category=ad.category,
                campaign=ad.campaign,
                days=_DAYS,
            )
            details = [ad.ad_id, image, ad.title, ad.category, ad.advertiser, ad.campaign]
            for back, (impressions, clicks) in enumerate(zip(*counts, strict=True)):
                writer.writerow([*details, last_day - timedelta(days=back), impressions, clicks])
    return table
