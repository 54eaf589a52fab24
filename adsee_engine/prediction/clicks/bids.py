"""Bids of different kinds, in one currency: expected revenue for a thousand impressions."""

import re
from dataclasses import dataclass
from typing import Self

from adsee_engine.errors import InputError

PRICINGS = ("CPM", "CPC", "CPA")
_NUMBER = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
_WRITTEN = re.compile(rf"(cp[mca]):{_NUMBER}(?:@{_NUMBER})?", re.IGNORECASE)


@dataclass(frozen=True)
class Bid:
    pricing: str
    amount: float
    conversion_rate: float | None = None  # of clicks; a CPA bid needs it

    def __post_init__(self) -> None:
        if self.pricing == "CPA" and not 0 < (self.conversion_rate or 0) <= 1:
            raise InputError(
                "A CPA bid needs the share of clicks that convert, above 0 and up to 1, "
                "as in cpa:20@0.05."
            )

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> Bid.parse("cpc:0.40").ecpm(0.01)
        4.0
        """
        match = _WRITTEN.fullmatch(text.strip())
        if match is None or (match[3] and match[1].upper() != "CPA"):
            raise InputError(
                f'"{text}" is not a bid. Write it like cpm:2.50, cpc:0.40 or cpa:20@0.05.'
            )
        return cls(match[1].upper(), float(match[2]), float(match[3]) if match[3] else None)

    def ecpm(self, click_rate: float) -> float:
        if self.pricing == "CPM":
            return self.amount
        paid_share = (self.conversion_rate or 0) if self.pricing == "CPA" else 1
        return 1000 * click_rate * paid_share * self.amount
