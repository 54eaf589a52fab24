"""A made-up ad account whose true counts are known, as its platform would show them on any day."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from random import Random
from typing import NamedTuple

FIRST_DAY, DAYS = date(2026, 1, 1), 100
PLACEMENTS, AGES = ("feed", "stories", "reels"), ("18-34", "35+")
SETTLING_DAYS = 3  # until invalid traffic has been taken out, and conversions have come in


class Cell(NamedTuple):
    """The finest part of the traffic that any export tells apart."""

    ad: int
    day: date
    placement: str
    age: str


class TrueFigures(NamedTuple):
    impressions: int
    clicks: int
    cents: int
    conversions: int


@dataclass
class AccountAd:
    id: str
    campaign: str
    ad_group: str
    name: str
    arm: str


class Account:
    """Ads start and stop at any time, and get from a few impressions a day to many thousands."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self.ads: list[AccountAd] = []
        self._settled: dict[Cell, TrueFigures] = {}
        self._invalid: dict[Cell, float] = {}
        self._renames = 0
        for campaign, group in product(range(random.randint(1, 3)), range(random.randint(1, 2))):
            for name in random.sample(["Blue", "Red", "Video", "Offer", "Smile"], 2):
                number = len(self.ads)
                names = f"Campaign {campaign}", f"Set {group}", name, "AB"[number % 2]
                self.ads.append(AccountAd(str(238_400_000_000 + 17 * number), *names))
                self._run(number)

    def shown_on(self, today: date, share_of_today: float) -> dict[Cell, TrueFigures]:
        """Today is only partly over, and the last few days have yet to settle."""
        shown = {}
        for cell, settled in self._settled.items():
            age = (today - cell.day).days
            if 0 <= age < SETTLING_DAYS:
                scale = (1 + self._invalid[cell]) * (1 if age else share_of_today)
                scaled = (int(figure * scale) for figure in settled[:3])
                settled = TrueFigures(*scaled, int(settled.conversions * min(scale, 1) * 0.7))  # type: ignore[call-arg]
            if age >= 0 and settled.impressions:
                shown[cell] = settled
        return shown

    def rename_something(self) -> None:
        """A campaign, an ad set or an ad. The platform then shows the new name for all days."""
        self._renames += 1
        chosen, field = (
            self._random.choice(self.ads),
            self._random.choice(["campaign", "ad_group", "name"]),
        )
        depth = ["campaign", "ad_group", "name"].index(field) + 1
        path = (chosen.campaign, chosen.ad_group, chosen.name)[:depth]
        for ad in [ad for ad in self.ads if (ad.campaign, ad.ad_group, ad.name)[:depth] == path]:
            setattr(ad, field, f"{path[-1]} v{self._renames + 1}")

    def _run(self, ad: int) -> None:
        random = self._random
        first = random.choice([0, 0, random.randrange(DAYS // 2)])
        last = random.choice([DAYS, DAYS, random.randint(first + 1, DAYS)])
        size, rate = random.lognormvariate(5, 1.8), random.lognormvariate(-4, 0.4)
        for placement, age in product(PLACEMENTS, AGES):
            share = random.lognormvariate(0, 0.7)
            for day in range(first, last):
                shown = int(size * share * random.lognormvariate(0, 0.3))
                clicks = min(
                    int(shown * rate * random.lognormvariate(0, 0.2) + random.random()), shown
                )
                cell = Cell(ad, FIRST_DAY + timedelta(days=day), placement, age)
                cents = int(shown * random.uniform(0.5, 1.5))
                self._settled[cell] = TrueFigures(
                    shown, clicks, cents, int(clicks * 0.1 + random.random())
                )
                self._invalid[cell] = random.choice([0, random.uniform(0, 0.03)])
