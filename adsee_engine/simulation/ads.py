"""Made-up ads with simulated delivery, written as the files that an analyst would import."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from adsee_engine.editing.generator.generator import face_generator, to_pixels
from adsee_engine.simulation.audience import Audience
from adsee_engine.simulation.layouts import BRANDS, Copy, compose
from adsee_engine.weights.device import device

_DAYS = 14
_SEASONS = ("spring", "summer", "autumn")
_TRUNCATION = 0.65
# Model-labelled: the seeds below 384 that look clearly adult and free of artefacts.
# fmt: off
ADULT_SEEDS = (
    0, 75, 1, 100, 4, 64, 7, 155, 18, 8, 172, 12, 15, 21, 20, 355, 17, 25, 26, 90, 30, 32, 33, 36,
    42, 46, 49, 51, 52, 54, 55, 65, 68, 69, 70, 71, 73, 83, 84, 85, 89, 93, 94, 96, 97, 101, 102,
    103, 107, 109, 111, 112, 115, 116, 117, 118, 120, 122, 124, 130, 132, 135, 136, 139, 140, 141,
    146, 147, 149, 150, 151, 152, 154, 158, 159, 160, 165, 166, 168, 174, 177, 178, 183, 186, 187,
    191, 194, 195, 198, 204, 209, 211, 213, 214, 215, 219, 220, 226, 230, 231, 232, 233, 236, 237,
    242, 244, 245, 247, 249, 250, 252, 254, 256, 262, 265, 267, 269, 270, 271, 273, 279, 282, 289,
    290, 296, 300, 306, 307, 309, 310, 311, 312, 314, 315, 317, 318, 323, 326, 327, 332, 335, 336,
    337, 338, 340, 346, 348, 352, 356, 365, 366, 367, 370, 372, 374, 375, 378, 379,
)
# fmt: on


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


def seed_latent(seed: int) -> torch.Tensor:
    generator = face_generator()
    z = np.random.RandomState(seed).randn(1, 512)  # this generator's stream never changes
    w = generator.network.map(torch.tensor(z, dtype=torch.float32, device=device()))
    mean = w.new_tensor(generator.encoder.w_mean)
    return generator.every_row(mean + _TRUNCATION * (w - mean))


def portrait(number: int, *, smile: float = 0.0) -> np.ndarray:
    """A 1024 px headshot of an adult. Numbers past the last face start again."""
    return seed_portrait(ADULT_SEEDS[number % len(ADULT_SEEDS)], smile=smile)


def seed_portrait(seed: int, *, smile: float) -> np.ndarray:
    generator = face_generator()
    w_plus = seed_latent(seed) + smile * generator.named_step("smile")
    return to_pixels(generator.render(w_plus))[0]
