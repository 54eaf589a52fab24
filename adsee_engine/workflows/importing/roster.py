"""Find the library's ad for each ad of a table, whatever has been renamed or replaced since."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from adsee_engine.counts.sides import Identity
from adsee_engine.tables import Period
from adsee_engine.workflows.importing.ad_table import TableAd, own_name
from adsee_engine.workflows.importing.matching import PictureFinder, loose_name
from db.queries.importing import AdDetails

Key = tuple[str, str]  # a table's id for an ad, and its owner


class Roster:
    """The library's ads, as an import's tables change them one after another.

    A family is a platform's ad. Its versions are the pictures and headlines that it ran.
    """

    def __init__(
        self,
        stored: Mapping[str, AdDetails],
        days: Mapping[str, Period],
        renamed: Mapping[str, str],
    ) -> None:
        self.ads = dict(stored)
        self.named: set[str] = set()  # the ads that the tables speak of
        self.successors: dict[str, str] = {}  # a new picture's ad → the ad that it follows
        self.regrouped: set[str] = set()  # the families that a table puts in another ad group
        self._days, self._renamed = days, renamed

    def take(self, rows: Sequence[TableAd], pictures: PictureFinder) -> list[AdDetails]:
        """Update the ads from one table, and return the one for each of its rows."""
        versions = self._versions()
        families = self._families(rows, versions)
        rotating = {(row.details.ad_id, row.owner) for row in rows if row.suffix}
        stored = {f: [self.ads[ad_id] for ad_id in versions.get(f, ())] for f in families.values()}
        in_rotation: dict[tuple[str | None, ...], AdDetails] = {
            key: ad
            for family, each in stored.items()
            for ad in each
            for key in (
                (family, loose_name(ad.asset or "")),
                (family, loose_name(ad.asset or ""), ad.title),
            )
        }
        taken = {}
        for at, row in sorted(enumerate(rows), key=lambda pair: pair[1].row.line):
            key = (row.details.ad_id, row.owner)
            family, is_rotating = families[key], key in rotating
            if is_rotating:
                earlier = self._in_rotation(row, family, in_rotation)
            else:
                earlier = self._current(row.details, stored[family])
            named = replace(row.details, version_of=family if is_rotating else None)
            ad = replace(row.details, creative_hash=pictures.picture_of(named, earlier))
            taken[at] = ad = self._version(ad, family + row.suffix, family, earlier, stored[family])
            if earlier and earlier.ad_group not in (None, ad.ad_group):
                self.regrouped.add(family)
            self.ads[ad.ad_id] = replace(ad, category=ad.category or ad.campaign)
            self.named.add(ad.ad_id)
        return [taken[at] for at in range(len(rows))]

    def identities(self) -> dict[str, Identity]:
        return {
            ad.family: Identity(
                *_names(ad),
                picture=ad.creative_hash or "",
                id=ad.platform_id or "",
                advertiser=ad.advertiser or "",
                days=days if (days := self._days.get(ad.ad_id)) and days[0] > date.min else None,
            )
            for ad in self.ads.values()
        }

    def _versions(self) -> dict[str, list[str]]:
        versions: dict[str, list[str]] = {}
        for ad in self.ads.values():
            versions.setdefault(ad.family, []).append(ad.ad_id)
        return versions

    def _families(
        self, rows: Sequence[TableAd], versions: Mapping[str, list[str]]
    ) -> dict[Key, str]:
        """By id; then by names that one ad has on each side; then by the names it first had."""
        new = {(row.details.ad_id, row.owner): row.details for row in rows}
        by_id, by_names = defaultdict(set), defaultdict(set)
        for ad in self.ads.values():
            by_id[ad.platform_id].add(ad.family)
            if ad.name or ad.title or ad.ad_id in self._days:  # more than a file
                by_names[_names(ad)].add(ad.family)
        namesakes = Counter(map(_names, new.values()))
        owners = Counter(ad_id for ad_id, _ in new)
        found: dict[Key, str] = {}
        claimed: set[str] = set()

        def claim(key: Key, candidates: set[str], *, by_its_id: bool = False) -> None:
            fitting = [
                family
                for family in candidates - claimed
                if (stored := self.ads[versions[family][-1]])
                and (
                    _is_of(stored, new[key], key[1])
                    if owners[key[0]] == 1
                    else stored.advertiser == key[1]
                )
                and (by_its_id or not (stored.platform_id and new[key].platform_id))
            ]
            if key not in found and len(fitting) == 1:
                found[key] = fitting[0]
                claimed.add(fitting[0])

        for key, ad in new.items():
            claim(key, by_id[ad.platform_id] if ad.platform_id else set(), by_its_id=True)
        for key, ad in new.items():
            is_telling = _names(ad)[-1] and namesakes[_names(ad)] == 1
            claim(key, by_names[_names(ad)] if is_telling else set())
        for key in new:
            claim(key, {key[0]} if versions.get(key[0]) else set())
        for key in (key for key in new if key not in found):
            ad_id, owner = key
            family = _free(
                [ad_id, *[f"{owner} / {ad_id}"] * bool(owner)], claimed, self.ads, versions
            )
            claimed.add(family)
            while family in self._renamed:
                family = self._renamed[family]
            found[key] = family
        return found

    def _version(
        self,
        ad: AdDetails,
        new_id: str,
        family: str,
        earlier: AdDetails | None,
        stored: list[AdDetails],
    ) -> AdDetails:
        picture = ad.creative_hash
        if earlier is None:
            ad_id = _free([new_id], self.ads)
            return replace(ad, ad_id=ad_id, version_of=None if ad_id == family else family)
        if _shows_another(ad, earlier):
            showing = [each for each in stored if picture and each.creative_hash == picture]
            if not showing:
                return self._successor(ad, earlier)
            earlier = showing[-1]
        return replace(ad, ad_id=earlier.ad_id).filled_from(earlier)

    def _successor(self, ad: AdDetails, earlier: AdDetails) -> AdDetails:
        ends = filter(None, (ad.asset, (ad.creative_hash or "")[:8]))
        ad_id = _free([f"{earlier.family} / {end}" for end in ends], self.ads)
        self.successors[ad_id] = earlier.ad_id
        inherited = replace(earlier, creative_hash=None, asset=None, version_of=earlier.family)
        return replace(ad, ad_id=ad_id).filled_from(inherited)

    def _current(self, ad: AdDetails, stored: list[AdDetails]) -> AdDetails | None:
        """The version that a table means when it gives the ad only one."""
        stored = [each for each in stored if ad.asset and _has_its_asset(each, ad)] or stored
        stored = [each for each in stored if ad.title and each.title == ad.title] or stored

        def last_day(version: AdDetails) -> date:
            """A new picture that has no counts yet is the newest."""
            if days := self._days.get(version.ad_id):
                return days.last_day
            return date.max if version.version_of else date.min

        newest = max(map(last_day, stored), default=None)
        latest = [each for each in stored if last_day(each) == newest]
        if len(latest) > 1 and not ad.asset:  # they rotate, and this table does not say which ran
            return next((each for each in stored if not each.version_of), None)
        return latest[-1] if latest else None

    def _in_rotation(
        self, row: TableAd, family: str, stored: Mapping[tuple[str | None, ...], AdDetails]
    ) -> AdDetails | None:
        """The version with the row's asset and headline. Namesakes differ only in their ids."""
        asset, title = row.details.asset, row.details.title
        key = (family, loose_name(asset or ""))
        keys = {f" / {asset}": key} | dict.fromkeys(
            (f" / {title}", f" / {asset} / {title}"), (*key, title)
        )
        if alike := stored.get(keys.get(row.suffix, ())):
            return alike
        own = self.ads.get(family + row.suffix)
        return own if own and own.family == family else None


def _has_its_asset(one: AdDetails, other: AdDetails) -> bool:
    return loose_name(one.asset or "") == loose_name(other.asset or "")


def _is_of(stored: AdDetails, ad: AdDetails, owner: str) -> bool:
    """Whether an id that two advertisers may share is the same ad's."""
    if not owner or not stored.advertiser or stored.advertiser.casefold() == owner.casefold():
        return True
    return bool(ad.platform_id and ad.title and ad.title == stored.title)


def _names(ad: AdDetails) -> tuple[str, str, str]:
    return ad.campaign or "", ad.ad_group or "", own_name(ad.name, ad.asset, ad.title)


def _shows_another(ad: AdDetails, earlier: AdDetails) -> bool:
    if ad.creative_hash and earlier.creative_hash:
        return ad.creative_hash != earlier.creative_hash
    return bool(ad.asset and earlier.asset and not _has_its_asset(ad, earlier))


def _free(names: Sequence[str], *taken: Mapping[str, object] | set[str]) -> str:
    numbered = (f"{names[0]} ({number})" for number in range(2, 10**9))
    return next(n for each in (names, numbered) for n in each if not any(n in t for t in taken))
