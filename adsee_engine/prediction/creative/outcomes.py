"""What each ad earned, how sure that is, and where it was shown."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

_LEAST_SPREAD = 0.1**2  # ads are taken to differ by at least 10%, however alike they look


@dataclass(frozen=True)
class Outcomes:
    """One row for each ad. A stratum is one campaign, audience and placement."""

    target: np.ndarray  # log click rate
    noise: np.ndarray  # the target's sampling variance
    campaign: np.ndarray  # strings; empty when unknown
    shares: sparse.csr_array  # (ads, strata): the share of the ad's impressions shown in each
    rates: sparse.csr_array  # (ads, strata): its click rate there

    @classmethod
    def from_counts(
        cls,
        *,
        ad: np.ndarray,
        stratum: np.ndarray,
        impressions: np.ndarray,
        clicks: np.ndarray,
        campaign: np.ndarray,
    ) -> Self:
        """From one row for each ad (numbered from 0) and stratum. Impressions are above zero."""
        clicks = np.minimum(clicks, impressions)
        shown, clicked = np.bincount(ad, impressions), np.bincount(ad, clicks)
        usual = (clicked.sum() + 0.5) / (shown.sum() + 1)
        cells = (ad, pd.factorize(stratum)[0])
        return cls(
            # Half a click at the usual rate keeps an ad with no clicks finite and unsurprising.
            np.log((clicked + 0.5) / (shown + 0.5 / usual)),
            # From expected clicks: the ad's own would give lucky ads more weight.
            1 / (shown * usual),
            np.asarray(campaign, dtype=object),
            sparse.csr_array((impressions / shown[ad], cells)),
            sparse.csr_array((clicks / impressions, cells)),
        )

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, rows: np.ndarray) -> Self:
        rows = np.arange(len(self))[rows]
        return type(self)(
            self.target[rows],
            self.noise[rows],
            self.campaign[rows],
            self.shares[rows],
            self.rates[rows],
        )

    def weights(self) -> np.ndarray:
        """Inverse variances with mean 1. Past some traffic, an ad's own quirks set the limit."""
        first = 1 / (self.target.var() + _LEAST_SPREAD + self.noise)
        spread = np.cov(self.target, aweights=first) - np.average(self.noise, weights=first)
        weights = 1 / (max(float(spread), _LEAST_SPREAD) + self.noise)
        return weights / weights.mean()


@dataclass(frozen=True)
class WithinStrata:
    """Takes from each ad the average of the ads that it ran beside."""

    shares: sparse.csr_array  # (ads, strata)
    averaging: sparse.csr_array  # (strata, ads); each row sums to 1

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        weighted = outcomes.shares.T * outcomes.weights()
        totals = np.maximum(weighted.sum(axis=1), 1e-12)
        return cls(outcomes.shares, sparse.csr_array(weighted / totals[:, None]))

    @property
    def used_up(self) -> float:
        """The degrees of freedom that the averages cost."""
        return float((self.shares * self.averaging.T).sum())

    def centre(self, values: np.ndarray) -> np.ndarray:
        return values - self.shares @ (self.averaging @ values)

    def target(self, outcomes: Outcomes) -> np.ndarray:
        """The log of each ad's click rate over what its mix of strata would lead one to expect."""
        expected = self.shares @ (self.averaging * outcomes.rates.T).sum(axis=1)
        floor = 0.01 * np.exp(outcomes.target.mean())
        return self.centre(outcomes.target - np.log(np.maximum(expected, floor)))
