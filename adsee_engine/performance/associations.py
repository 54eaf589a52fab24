"""Compare the click rates of sets of ads, with the ad and not the impression as the unit.

A campaign with several different pictures is levelled: its ads are compared with each other only.
Near-copies, and the ads of a smaller campaign, make one unit of evidence together.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from adsee_engine.prediction.creative.outcomes import Outcomes
from adsee_engine.prediction.creative.splits import campaign_numbers, joined

_LEAST_TO_LEVEL = 5  # different pictures in a campaign
_LEAST_UNITS = 3  # for an interval
MOST_RELATIVE = 4.0  # in a test or ranking, a runaway ad counts as this many times the usual rate


@dataclass(frozen=True)
class Rate:
    ads: int
    rate: float  # of the average ad, after levelling
    low: float | None  # of the 95% interval; None with too few units
    high: float | None
    pooled: float  # all clicks over all impressions


@dataclass(frozen=True, eq=False)
class Evidence:
    impressions: np.ndarray
    clicks: np.ndarray
    weights: np.ndarray
    strata: np.ndarray  # a levelled campaign, or all other ads together
    units: np.ndarray
    relative: np.ndarray  # each ad's click rate over its stratum's
    residuals: np.ndarray  # weighted, and summing to nothing in each stratum
    usual: float
    levelled: int  # campaigns

    @classmethod
    def of(
        cls, impressions: np.ndarray, clicks: np.ndarray, campaign: np.ndarray, copies: np.ndarray
    ) -> Self:
        """Impressions are above zero. `campaign` is empty where unknown."""
        ads, clicks = np.arange(len(clicks)), np.minimum(clicks, impressions)
        outcomes = Outcomes.from_counts(
            ad=ads, stratum=0 * ads, impressions=impressions, clicks=clicks, campaign=campaign
        )
        campaigns, copies = campaign_numbers(campaign), pd.factorize(copies)[0]
        pictures = np.bincount(np.unique(campaigns * len(ads) + copies) // len(ads))
        large = pictures[campaigns] >= _LEAST_TO_LEVEL
        strata = pd.factorize(np.where(large, campaigns, -1))[0]
        units = joined(copies, np.where(large, -1 - ads, campaigns))
        weights = outcomes.weights() / np.bincount(copies)[copies]
        rates = clicks / impressions
        expected = _stratum_means(rates, weights, strata)
        relative = np.divide(rates, expected, out=np.ones(len(ads)), where=expected > 0)
        # With few clicks, most ads that have any are far above the usual rate, and are no runaways.
        capped = np.minimum(relative, MOST_RELATIVE * (1 + outcomes.noise))
        residuals = weights * (capped - _stratum_means(capped, weights, strata))
        usual = float(np.average(rates, weights=weights))
        levelled = len(np.unique(campaigns[large]))
        return cls(
            impressions, clicks, weights, strata, units, relative, residuals, usual, levelled
        )

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    def z_scores(self, contrasts: np.ndarray) -> np.ndarray:
        """For each row of numbers, one an ad: how surely the click rate rises with them.

        A score test. Its variance is the larger of the cluster-robust one, which a few ads with
        no clicks can make too small, and the one that takes all units to vary alike.
        """
        freedom = self.unit_count - self.strata.max() - 1
        sizes = np.bincount(self.units, self.weights)
        spread = (np.bincount(self.units, self.residuals) ** 2 / sizes).mean()
        scores = np.zeros(len(contrasts))
        for row, values in enumerate(contrasts if freedom > 0 else ()):
            centred = values - _stratum_means(values, self.weights, self.strata)
            terms = np.bincount(self.units, centred * self.residuals)
            alike = spread * (np.bincount(self.units, centred * self.weights) ** 2 / sizes).sum()
            variance = max(np.square(terms).sum(), alike) * self.unit_count / freedom
            scores[row] = terms.sum() / np.sqrt(variance) if variance > 1e-12 else 0
        return scores

    def rate(self, chosen: np.ndarray) -> Rate:
        """Of the ads in a mask, with a leave-one-unit-out interval on the log scale."""
        units, weights = pd.factorize(self.units[chosen])[0], self.weights[chosen]
        sizes = np.bincount(units, weights)
        sums = np.bincount(units, weights * self.relative[chosen])
        mean, clicks = sums.sum() / sizes.sum(), self.clicks[chosen].sum()
        rate, shown = float(self.usual * mean), self.impressions[chosen].sum()
        low = high = None
        if len(sizes) >= _LEAST_UNITS and clicks:
            without = (sums.sum() - sums) / (sizes.sum() - sizes)
            variance = max((len(sizes) - 1) * without.var() / mean**2, 1 / clicks)
            freedom = max(sizes.sum() ** 2 / np.square(sizes).sum() - 1, 1)
            factor = float(np.exp(special.stdtrit(freedom, 0.975) * np.sqrt(variance)))
            low, high = rate / factor, max(min(rate * factor, 1.0), rate)
        elif len(sizes) >= _LEAST_UNITS:
            rate, low, high = 0.0, 0.0, min(3.69 / shown, 1.0)  # Poisson's limit for a count of 0
        return Rate(len(units), rate, low, high, float(clicks / shown))


def p_values(z_scores: np.ndarray) -> np.ndarray:
    return 2 * special.ndtr(-np.abs(z_scores))


def _stratum_means(values: np.ndarray, weights: np.ndarray, strata: np.ndarray) -> np.ndarray:
    return (np.bincount(strata, weights * values) / np.bincount(strata, weights))[strata]
