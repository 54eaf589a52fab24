"""Match columns to roles, by the names that Google Ads, Meta, TikTok and Microsoft give them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from adsee_engine.errors import InputError
from adsee_engine.tables.table import ChoiceNeededError, Table

# Each role has tiers of names, best first. Two columns in one tier are a question for the user.
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "ad_id": ("ad id", "creative id|item id|asset id|banner id", "id"),
    "ad_name": ("ad name", "ad|creative name|creative|image ad name"),
    "asset": ("asset name|image name|video name", "asset|video|image video and slideshow"),
    "ad_group": ("ad group id|ad set id", "ad group|ad group name|ad set name|ad set"),
    "pair": ("pair|pair id",),
    "test": ("experiment id|test id|experiment name|test name|experiment",),
    "image": ("image|image file|image path", "file|file name|path|picture|photo|thumbnail"),
    "title": ("title|ad title", "headline|headline 1|title part 1", "text|ad text|primary text"),
    "category": ("category|ad category", "genre|vertical|industry"),
    "advertiser": ("advertiser|advertiser name", "account name|account|brand"),
    "campaign": ("campaign|campaign name", "campaign id"),
    "audience": ("audience|audience name|audience segment",),
    "placement": ("placement|placements", "ad distribution|network|network with search partners"),
    "arm": (
        "arm|experiment arm|test arm|variant|variant name|variant id|variation|variation id",
        "treatment|test group|experiment group|ab group|a b group|group|bucket|cell|condition",
        "experiment|version|test|con treat",
    ),
    "date": (
        "date|day|by day|gregorian date|stat time day|event date|datum|tag|fecha|día|jour|日期",
        "timestamp|time period|datetime|date time|event time|event timestamp|ts",
    ),
    "week": ("week",),
    "period_start": ("reporting starts|date start|period start",),
    "period_end": ("reporting ends|date stop|period end",),
    "impressions": (
        "impressions|impression|impr|imps|impressionen|impresiones|impressões|展示次数|表示回数",
        "pageviews|page views",
    ),
    "clicks": (
        "clicks|click|clicked|is click|link clicks|clicks all|clicks destination|website clicks"
        "|klicks|link klicks|clics|cliques|点击次数|クリック数",
        "outbound clicks",
    ),
    "event": ("event|event type|event name",),
    "spend": ("spend|amount spent|cost|total cost|spent|kosten|coût|coste",),
    "conversions": ("conversions|conversion|conv|converted", "purchases|purchase", "leads"),
}
# Near enough to offer, too different to use unasked: interactions include video views.
DOUBTFUL_NAMES = {
    "clicks": "interactions|engagements|results|unique link clicks|unique clicks all",
    "impressions": "views|reach|visitors|users|sessions",
}
UNIT = re.compile(r"\s*[(\[](?:[A-Za-z]{3}|[$€£¥]|\d+)[)\]]$")
COUNT_OF = re.compile(r"^(?:#|(?:no|number|num|sum) of|total|num|n)\W+(?:of\W+)?| count$")


def plain_name(column: str) -> str:
    """A name without case, spacing or units: "# of Website Clicks" gives "websiteclicks"."""
    name = unicodedata.normalize("NFKC", column).casefold().replace("_", " ").strip()
    if not name.endswith("(all)"):
        name = UNIT.sub("", name)
    return re.sub(r"\W+", "", COUNT_OF.sub("", name))


def _tier(names: str) -> frozenset[str]:
    return frozenset(map(plain_name, names.split("|")))


TIERS = {role: tuple(map(_tier, tiers)) for role, tiers in USUAL_NAMES.items()}
KNOWN_NAMES = frozenset(name for tiers in TIERS.values() for tier in tiers for name in tier)


def count_known_names(cells: Iterable[str]) -> int:
    return len(KNOWN_NAMES.intersection(map(plain_name, cells)))


def names_an_id(column: str) -> bool:
    return bool(re.search(r"(?:^|[\W_])[iI][dD]$|[a-z]I[dD]$", column))


def candidate_columns(table: Table, role: str) -> list[str]:
    """The columns in the best tier of the role's usual names that the table has."""
    for tier in TIERS[role]:
        if found := [column for column in table.columns if plain_name(column) in tier]:
            return found
    return []


def find_column(table: Table, name: str) -> str:
    """The column that the user named, forgiving case and spacing."""
    for spelling in (str, str.casefold, plain_name):
        found = [column for column in table.columns if spelling(column) == spelling(name)]
        if len(found) == 1:
            return found[0]
    listed = ", ".join(f'"{column}"' for column in table.columns)
    raise InputError(f'{table.name} has no column "{name}". Its columns are {listed}.')


def match_columns(
    table: Table, roles: Iterable[str], *, chosen: Mapping[str, str | None] | None = None
) -> dict[str, str]:
    """The column of each role that the table has.

    `chosen` overrides the usual names; "" there means that no column has the role.
    """
    given = {role: name for role, name in (chosen or {}).items() if name is not None}
    matched = {role: find_column(table, name) for role, name in given.items() if name}
    for role in (role for role in roles if role not in given):
        found = [name for name in candidate_columns(table, role) if name not in matched.values()]
        doubtful = _tier(DOUBTFUL_NAMES[role]) if role in DOUBTFUL_NAMES else frozenset()
        near = [column for column in table.columns if plain_name(column) in doubtful]
        if len(found) == 1:
            matched[role] = found[0]
        elif found:
            question = f"{table.name} has more than one column for {role.replace('_', ' ')}."
            raise ChoiceNeededError(question, option=role, choices=found)
        elif near:
            question = f"{table.name} has no {role} column, only one that may count other things."
            raise ChoiceNeededError(question, option=role, choices=near)
    return matched
