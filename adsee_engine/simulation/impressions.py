"""A made-up month of display traffic, in which new ads keep arriving."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

PLACEMENTS = ("Feed", "Stories", "Article top", "Article end", "Sidebar", "In-app banner")
AGES = ("18-34", "35-54", "55+")
GENDERS = ("female", "male")


@dataclass(frozen=True)
class Traffic:
    """Effects are standard deviations of the log-odds of a click."""

    days: int = 35
    last_days: int = 7  # the new arrivals come within these
    new_advertisers: float = 0.25  # shares that arrive then
    new_campaigns: float = 0.1
    new_ads: float = 0.1
    click_rate: float = 0.01
    daily_impressions: int = 2000  # of the median ad
    traffic_sd: float = 0.7  # of the log of an ad's impressions
    placement_sd: float = 0.5
    audience_sd: float = 0.2
    advertiser_sd: float = 0.2
    campaign_sd: float = 0.1
    ad_sd: float = 0.15  # what neither its picture nor its owner explains
    ad_by_placement_sd: float = 0.1


def simulate_log(ads: pd.DataFrame, traffic: Traffic, *, last_day: date, seed: int) -> pd.DataFrame:
    """Counts by ad, day, placement, age and gender.

    `ads` has ad_id, advertiser, campaign, and `appeal`: its picture's effect on the log-odds.
    """
    random = np.random.default_rng(seed)
    contexts = pd.DataFrame(
        product(PLACEMENTS, AGES, GENDERS), columns=["placement", "age", "gender"]
    )

    def effects(labels: pd.Series, sd: float) -> np.ndarray:
        numbers, distinct = pd.factorize(labels)
        return random.normal(0, sd, len(distinct))[numbers]

    def first_days(labels: pd.Series, share: float) -> np.ndarray:
        numbers, distinct = pd.factorize(labels)
        late = random.permutation(len(distinct)) < round(share * len(distinct))
        days = traffic.days - random.integers(1, traffic.last_days + 1, len(distinct))
        return (late * days)[numbers]

    of_ad = (
        ads.appeal.to_numpy()
        + effects(ads.advertiser, traffic.advertiser_sd)
        + effects(ads.campaign, traffic.campaign_sd)
        + effects(ads.ad_id, traffic.ad_sd)
    )
    of_context = effects(contexts.placement, traffic.placement_sd) + effects(
        contexts.age + contexts.gender, traffic.audience_sd
    )
    of_pair = random.normal(0, traffic.ad_by_placement_sd, (len(ads), len(PLACEMENTS)))
    odds = of_ad[:, None] + of_context + of_pair[:, pd.factorize(contexts.placement)[0]]
    rates = expit(logit(traffic.click_rate) + odds)  # (ads, contexts)
    arrival = np.maximum.reduce(
        [
            first_days(ads.advertiser, traffic.new_advertisers),
            first_days(ads.campaign, traffic.new_campaigns),
            first_days(ads.ad_id, traffic.new_ads),
        ]
    )
    daily = traffic.daily_impressions * random.lognormal(0, traffic.traffic_sd, len(ads))
    running = np.arange(traffic.days) >= arrival[:, None]
    shares = random.dirichlet(np.full(len(contexts), 5))
    shown = random.poisson((daily[:, None] * running)[:, :, None] * shares)
    ad, day, context = np.nonzero(shown)
    days = [last_day - timedelta(days=back) for back in reversed(range(traffic.days))]
    labels = [(ads[["ad_id", "advertiser", "campaign"]], ad), (contexts, context)]
    return pd.concat(
        [part.astype("category").iloc[rows].reset_index(drop=True) for part, rows in labels], axis=1
    ).assign(
        date=pd.Categorical.from_codes(day, pd.Index(map(str, days))),
        impressions=shown[ad, day, context],
        clicks=random.binomial(shown[ad, day, context], rates[ad, context]),
    )
