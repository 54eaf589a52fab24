"""Simulated audiences for the closed loop. They see a face through dlib's 68 points alone."""

import zlib
from dataclasses import dataclass

import numpy as np

from adsee_engine.prediction.creative.outcomes import Outcomes
from benchmarks.edit_bank import Pictures

TASTE = 0.1  # in log click rate, for one standard deviation
AD_SD, CAMPAIGN_SD = 0.3, 0.1
CLICK_RATE, MEDIAN_IMPRESSIONS = 0.02, 5000
ADS_PER_CAMPAIGN = 25
_PEAK = 0.7  # standard deviations of smile, above the mean in half of the categories and below it
_SMILING_CAMPAIGNS = 0.2  # their advantage, for one standard deviation of their ads' mean smile


@dataclass(frozen=True)
class Audience:
    kind: str  # smile, category, indifferent or confounded
    mean: float  # of dlib's smile among the training ads
    spread: float
    fond_of_smiles: frozenset[str]  # categories

    def lifts(self, pictures: Pictures) -> np.ndarray:
        """The true lift of each picture over the first."""
        liking = self._liking(pictures)
        return np.expm1(liking - liking[0])

    def outcomes(self, ads: Pictures, seed: int) -> Outcomes:
        random = np.random.default_rng([seed, zlib.crc32(self.kind.encode())])
        smile = self._smile(ads)
        count, confounded = len(smile), self.kind == "confounded"
        # Smiling ads fall mostly, not wholly, into the same campaigns.
        order = np.argsort(np.argsort(smile * confounded + random.normal(0, 0.7, count)))
        campaign = order // ADS_PER_CAMPAIGN
        advantage = random.normal(0, CAMPAIGN_SD, campaign.max() + 1)
        if confounded:
            advantage += _SMILING_CAMPAIGNS * np.bincount(campaign, smile) / np.bincount(campaign)
        luck = advantage[campaign] + random.normal(0, AD_SD, count)
        impressions = np.ceil(random.lognormal(np.log(MEDIAN_IMPRESSIONS), 1, count)).astype(int)
        names = np.array([f"campaign {number}" for number in campaign], dtype=object)
        return Outcomes.from_counts(
            ad=np.arange(count),
            stratum=names,
            impressions=impressions,
            clicks=random.binomial(impressions, CLICK_RATE * np.exp(self._liking(ads) + luck)),
            campaign=names,
        )

    def _smile(self, pictures: Pictures) -> np.ndarray:
        return np.nan_to_num((pictures.seen[:, 0] - self.mean) / self.spread)

    def _liking(self, pictures: Pictures) -> np.ndarray:
        smile = self._smile(pictures)
        if self.kind != "category":
            return TASTE * smile * (self.kind == "smile")
        peak = np.where(np.isin(pictures.features.category, [*self.fond_of_smiles]), _PEAK, -_PEAK)
        # The divisor is the standard deviation of the square, for a normal smile.
        return -TASTE * (smile - peak) ** 2 / np.sqrt(2 + 4 * _PEAK**2)


def audiences(ads: Pictures) -> dict[str, Audience]:
    smile = ads.seen[:, 0]
    fond = frozenset(sorted(set(ads.features.category))[::2])
    return {
        kind: Audience(kind, float(np.nanmean(smile)), float(np.nanstd(smile)), fond)
        for kind in ("smile", "category", "indifferent", "confounded")
    }
