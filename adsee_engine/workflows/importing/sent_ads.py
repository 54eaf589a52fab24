"""Know an exported variant or control again among the ads of an ordinary report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from adsee_engine.counts.ad_names import ORIGINAL, parse_ad_name, short_name
from db.queries.experiment_arms import SentArm
from db.queries.importing import AdDetails


class SentAds:
    """By the key in a name, since an arm's number can differ from one bundle to the next."""

    def __init__(self, arms: Iterable[SentArm]) -> None:
        self._by_key = {(arm.ad_id, arm.key): arm for arm in arms}
        self._by_short_name = {short_name(*key): arm for key, arm in self._by_key.items()}
        self._by_headline: dict[tuple[str, str | None, str], list[SentArm]] = defaultdict(list)
        for arm in self._by_key.values():
            if arm.headline:
                self._by_headline[arm.ad_id, arm.creative_hash, arm.headline].append(arm)

    def arm_of(self, ad: AdDetails) -> SentArm | None:
        """By its name, or else by its file's. An id may be a name too."""
        if ad.name and parse_ad_name(ad.name):
            return self._named(ad.name)
        arm = self._named(ad.asset or "") or self._named(ad.platform_id or ad.ad_id)
        if arm and arm.arm == ORIGINAL and ad.title:
            # A platform may keep one copy of the file that a headline shares with its control.
            return next(iter(self._by_headline[arm.ad_id, arm.creative_hash, ad.title]), arm)
        return arm

    def with_pictures(
        self, ads: Mapping[str, AdDetails], library: Mapping[str, AdDetails]
    ) -> dict[str, AdDetails]:
        """Those that are arms, with the picture and headline that they were sent with."""
        arms = {ad_id: arm for ad_id, ad in ads.items() if (arm := self.arm_of(ad))}
        return {
            ad_id: replace(
                ads[ad_id],
                creative_hash=ads[ad_id].creative_hash or arm.creative_hash,
                title=ads[ad_id].title or arm.headline or library[arm.ad_id].title,
            )
            for ad_id, arm in arms.items()
            if arm.ad_id in library
        }

    def _named(self, text: str) -> SentArm | None:
        if "adsee" not in text:
            return None
        if name := parse_ad_name(text):
            return self._by_key.get((name.ad_id, name.creative))
        return next((arm for short, arm in self._by_short_name.items() if short in text), None)
