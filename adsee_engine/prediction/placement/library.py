"""Join a log's ads to what the workspace knows of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from adsee_engine.prediction.placement.log import (
    AD,
    AD_ID,
    AD_TYPE,
    ADVERTISER,
    CAMPAIGN,
    CATEGORY,
    CREATIVE,
    FORMAT,
    NO_GROUP,
    PICTURE,
    SIZE,
    ClickLog,
    Field,
)


@dataclass(frozen=True)
class KnownAd:
    """Anything that is not known is ""."""

    ad_id: str = ""
    picture: str = ""  # its content hash
    advertiser: str = ""
    campaign: str = ""
    category: str = ""
    size: str = ""
    format: str = ""
    other_names: tuple[str, ...] = ()  # that a log may give it

    @property
    def cells(self) -> dict[str, str]:
        return {
            AD: self.ad_id,
            PICTURE: self.picture,
            CREATIVE: self.picture or self.ad_id,
            ADVERTISER: self.advertiser,
            CAMPAIGN: self.campaign,
            CATEGORY: self.category,
            SIZE: self.size,
            FORMAT: self.format,
        }


def with_library(log: ClickLog, ads: Iterable[KnownAd]) -> ClickLog:
    """The log gains pictures, and whatever it does not say itself about its ads."""
    index = _by_name(ads)
    naming = [name for name in (AD, CREATIVE) if name in log.fields]
    numbers, examples = log.numbered(naming)
    found = []
    for row in examples:
        names = [log.fields[name].values[log.fields[name].codes[row]] for name in naming]
        # An ad that rotates several pictures is imported as one ad for each.
        cells = next((index[n] for n in (" / ".join(names), *names) if n in index), KnownAd().cells)
        found.append(cells | {name: cells[name] or names[0] for name in (AD, CREATIVE)})

    groups = {CREATIVE: AD_ID, ADVERTISER: AD_ID, CAMPAIGN: AD_ID, CATEGORY: AD_TYPE}
    if not set(log.names_in(AD_TYPE)) - {CATEGORY}:
        groups |= {SIZE: AD_TYPE, FORMAT: AD_TYPE}
    fields = {name: field for name, field in log.fields.items() if name != AD and field.count}
    for name, group in ({AD: AD_ID, PICTURE: NO_GROUP} | groups).items():
        stored = Field.of(name, group, [cells[name] for cells in found], numbers)
        if name in fields:
            fields[name] = _filled(name, fields[name], stored)
        elif name in (AD, PICTURE, CREATIVE) or stored.count > 1:
            fields[name] = stored
    if fields[AD].count <= fields[CREATIVE].count:  # it would only say the same again
        fields[AD] = replace(fields[AD], group=NO_GROUP)
    return replace(log, fields={AD: fields[AD]} | fields)


def _by_name(ads: Iterable[KnownAd]) -> Mapping[str, dict[str, str]]:
    """Of ads that share a name, only what they agree on is known."""
    by_id, named = {}, defaultdict(list)
    for ad in ads:
        by_id[ad.ad_id] = ad.cells
        for name in set(ad.other_names):
            named[name].append(ad.cells)
    agreed = {
        name: {
            key: cell if all(c[key] == cell for c in alike) else ""
            for key, cell in alike[0].items()
        }
        for name, alike in named.items()
    }
    return agreed | by_id


def _filled(name: str, own: Field, stored: Field) -> Field:
    if own.known.all():
        return own
    fallback = stored.codes.astype(np.int32) + len(own.values)
    codes = np.where(own.known[own.codes], own.codes, fallback)
    return Field.of(name, own.group, own.values + stored.values, codes)
