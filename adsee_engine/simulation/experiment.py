"""A made-up A/B test, with the uneven traffic that ad servers really give."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from adsee_engine.counts.labels import Labels
from adsee_engine.experiments.ad_names import EDITED, ORIGINAL
from adsee_engine.experiments.counts import Counts, Floats


@dataclass(frozen=True)
class Design:
    """The defaults are the paper's test. Each `_sd` is a standard deviation of logs."""

    ads: int = 250  # in each arm
    days: int = 5
    median_impressions: float = 1000  # for one ad in one arm, over the whole test
    click_rate: float = 0.02
    traffic_sd: float = 2.0  # drawn for each ad and arm
    daily_traffic_sd: float = 0.3
    ad_sd: float = 0.5
    day_sd: float = 0.1  # drawn once for each day, and again for each ad, arm and day
    arm_sd: float = 0.1  # between an ad's arms, for the whole test
    control_share: float = 0.5
    paired: bool = True


def simulate_experiment(
    design: Design,
    *,
    lift: float | Floats,
    random: np.random.Generator,
    first_day: date = date(2026, 1, 5),
    click_rates: Floats | None = None,
) -> Counts:
    """Daily counts, in the order arm (original first), ad, day.

    `lift` and `click_rates` may give each ad's true lift and original click rate.
    """
    shape = (2, design.ads, design.days)

    def factor(sd: float, *size: int) -> Floats:
        return random.lognormal(0.0, sd, size)

    shares = 2 * np.array([design.control_share, 1 - design.control_share])
    traffic = design.median_impressions / design.days * shares[:, None, None]
    traffic = traffic * factor(design.traffic_sd, 2, design.ads, 1)
    impressions = random.poisson(traffic * factor(design.daily_traffic_sd, *shape))

    if click_rates is None:
        rates = design.click_rate * factor(design.ad_sd, 1 if design.paired else 2, design.ads, 1)
    else:
        rates = click_rates[None, :, None]
    effect = np.stack([np.ones(design.ads), np.ones(design.ads) + lift])[:, :, None]
    rates = rates * effect * factor(design.arm_sd, 2, design.ads, 1)
    rates = rates * factor(design.day_sd, design.days) * factor(design.day_sd, *shape)
    clicks = random.binomial(impressions, np.minimum(rates, 1.0))

    arm, ad, day = (index.ravel() for index in np.indices(shape))
    ad = ad if design.paired else ad + arm * design.ads
    unknown = Labels(("",), np.zeros_like(ad))
    return Counts(
        arm=Labels((EDITED, ORIGINAL), 1 - arm),
        ad=Labels(tuple(f"ad-{number:06}" for number in range(ad.max() + 1)), ad),
        category=unknown,
        edit_kind=unknown,
        first_day=day + first_day.toordinal(),
        last_day=day + first_day.toordinal(),
        impressions=impressions.ravel().astype(float),
        clicks=clicks.ravel().astype(float),
        spend=np.full(len(ad), np.nan),
        conversions=np.full(len(ad), np.nan),
    )
