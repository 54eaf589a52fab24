"""The record of what an ad got in one period, for the library and for experiments alike."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

from adsee_engine.platforms.column_names import QUARTILES, TIMED_VIEWS

BETWEEN_KINDS, BETWEEN_VALUES = ", ", " | "
BREAKDOWNS = (
    *("audience", "placement", "network", "platform", "device", "age", "gender"),
    *("country", "region", "city", "hour", "language", "keyword", "advertiser_id"),
)
# The plays that show an opening to have worked, Meta's first, and those that then count as held.
HELD = {"video_3s": "video_15s", "video_2s": "video_6s"}


class Count(NamedTuple):
    """A label that is not known is "", and a figure that the report does not give is None."""

    arm: str = ""
    ad_id: str = ""
    creative: str = ""  # in an experiment, the first digits of a stored picture's content hash
    category: str = ""
    first_day: date | None = None
    last_day: date | None = None
    breakdown_by: str = ""  # the kinds of column that split the rows, such as "age, placement"
    breakdown: str = ""  # their values in this row
    currency: str = ""  # of spend and revenue
    version: str = ""  # in the library, the ad that has the picture and headline that ran
    impressions: int = 0
    clicks: int = 0
    spend: float | None = None
    conversions: float | None = None
    revenue: float | None = None
    reach: float | None = None
    video_plays: float | None = None  # whatever the platform calls a view
    video_25: float | None = None  # plays that reached a quarter of the video
    video_50: float | None = None
    video_75: float | None = None
    video_100: float | None = None
    video_95: float | None = None
    video_2s: float | None = None  # plays of two seconds or more
    video_3s: float | None = None
    video_6s: float | None = None
    video_15s: float | None = None  # or of the whole of a shorter video: Meta's ThruPlays
    # What each is out of. A later report may restate the impressions and not the views.
    video_2s_impressions: float | None = None
    video_3s_impressions: float | None = None
    video_6s_impressions: float | None = None
    video_15s_impressions: float | None = None
    video_25_impressions: float | None = None
    video_50_impressions: float | None = None
    video_75_impressions: float | None = None
    video_95_impressions: float | None = None
    video_100_impressions: float | None = None


LABEL_FIELDS = Count._fields.index("impressions")
FIGURES = Count._fields[LABEL_FIELDS:]
OPTIONAL_FIGURES = FIGURES[2:]
MONEY = ("spend", "revenue")
VIEWS = (*TIMED_VIEWS, *QUARTILES)
OUT_OF = {views: f"{views}_impressions" for views in VIEWS}


def by_field(counts: Sequence[Count]) -> dict[str, Iterable[Any]]:
    """Each can be walked once."""
    return {name: map(itemgetter(at), counts) for at, name in enumerate(Count._fields)}


def from_fields(fields: Mapping[str, Iterable[Any]]) -> list[Count]:
    """As `Count._make` on each row, without a call into Python for each of a million."""
    rows = zip(*(fields[name] for name in Count._fields), strict=True)
    return list(map(tuple.__new__, repeat(Count), rows))


def written_breakdown(parts: Mapping[str, str]) -> tuple[str, str]:
    """A count's `breakdown_by` and `breakdown`, from each kind's value."""
    kinds = sorted(parts)
    values = (parts[kind].replace("|", r"\|") for kind in kinds)
    return BETWEEN_KINDS.join(kinds), BETWEEN_VALUES.join(values)


@lru_cache(maxsize=100_000)
def breakdown_parts(breakdown_by: str, breakdown: str) -> Mapping[str, str]:
    """Each kind's value. Stored kinds may start with some that have none, such as "day"."""
    kinds, values = breakdown_by.split(BETWEEN_KINDS), breakdown.split(BETWEEN_VALUES)
    pairs = zip(reversed(kinds), reversed(values), strict=False)
    return {
        kind: value.replace(r"\|", "|")
        for kind, value in pairs
        if kind not in ("", "ad", "category", "day", "week")
    }


def summed(counts: Iterable[Count]) -> list[Count]:
    """One count for each distinct set of labels."""
    totals: dict[tuple[object, ...], Count] = {}
    for count in counts:
        key = count[:LABEL_FIELDS]
        if known := totals.get(key):
            count = Count._make((*key, *map(_add, known[LABEL_FIELDS:], count[LABEL_FIELDS:])))
        totals[key] = count
    return list(totals.values())


def _add(one: Any, other: Any) -> Any:
    return other if one is None else one if other is None else one + other
