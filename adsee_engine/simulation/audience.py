"""A made-up audience. It sees a face through dlib's points, which no feature uses."""

import zlib
from dataclasses import dataclass

import numpy as np

from adsee_engine.faces.dlib_measures import dlib_measures, largest_face_shape

# dlib's measures among the demo's faces.
_MEAN = np.array([0.89, 0.29, 0.3, -0.06, 0.0])
_SPREAD = np.array([0.14, 0.047, 0.045, 0.13, 0.12])


@dataclass(frozen=True)
class Audience:
    """Effects are on the log of the click rate."""

    # For each standard deviation of smile, eyes, brow, pitch and yaw.
    taste: tuple[float, ...] = (0.2, 0.06, 0.0, -0.05, 0.0)
    brightness: float = 0.0  # for a white picture over a black one
    click_rate: float = 0.02
    category_sd: float = 0.2
    campaign_sd: float = 0.1
    ad_sd: float = 0.15
    median_impressions: int = 20_000

    def liking(self, pixels: np.ndarray, *, has_face: bool = True) -> float:
        """The effect of its brightness and of its largest face, if one is found."""
        of_light = self.brightness * (float(pixels.mean()) / 255 - 0.5)
        if not has_face or (shape := largest_face_shape(pixels)) is None:
            return of_light
        return of_light + float((dlib_measures(shape) - _MEAN) / _SPREAD @ self.taste)

    def counts(
        self, pixels: np.ndarray, *, ad_id: str, category: str, campaign: str, days: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Impressions and clicks on each day. The same ad always gets the same."""
        own, of_category, of_campaign = (
            np.random.default_rng(zlib.crc32(name.encode())) for name in (ad_id, category, campaign)
        )
        luck = (
            of_category.normal(0, self.category_sd)
            + of_campaign.normal(0, self.campaign_sd)
            + own.normal(0, self.ad_sd)
        )
        daily = self.median_impressions * own.lognormal(0, 0.7) / days
        impressions = own.poisson(daily * own.lognormal(0, 0.2, days))
        rate = min(self.click_rate * np.exp(self.liking(pixels) + luck), 1)
        return impressions, own.binomial(impressions, rate)
