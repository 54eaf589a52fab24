"""The columns that could play each role in a table, by what their names mean."""

import re
from collections.abc import Iterable

from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import QUARTILES, meaning_of, plain_name
from adsee_engine.tables.table import Table

# Each role's meanings, best first. Those in one string are equally good. Any other role has the
# one meaning of its own name.
MEANINGS = {
    "ad_id": ("ad_id", "creative_id", "bare_id"),
    "ad_name": ("ad_name", "creative_name"),
    "asset": ("asset", "bare_asset"),
    "image": ("image", "file"),
    "title": ("title", "headline", "ad_text"),
    "category": ("category", "genre"),
    "advertiser": ("advertiser", "brand"),
    "campaign": ("campaign", "campaign_id"),
    "ad_group": ("ad_group", "ad_group_id"),
    "test": ("test", "experiment"),
    "arm": ("arm", "group", "experiment version"),
    "placement": ("placement", "network"),
    "date": ("day", "time"),
    "month": ("month", "quarter"),
    "period_start": ("period_start", "start"),
    "period_end": ("period_end", "end"),
    "impressions": ("impressions", "total_impressions", "page_views"),
    "clicks": ("clicks link_clicks all_clicks", "outbound_clicks"),
    "spend": ("spend", "spend_micros"),
    "conversions": ("conversions", "purchases", "leads"),
    "revenue": ("revenue", "purchase_revenue", "revenue_micros"),
    "video_plays": ("video_3s", "video_plays", "video_starts"),
    **{quartile: (quartile, f"{quartile}_rate") for quartile in QUARTILES},
}
ID_MEANINGS = ("ad_id", "creative_id", "bare_id", "ad_group_id", "campaign_id", "advertiser_id")


def count_known_names(cells: Iterable[str]) -> int:
    return len({cell for cell in cells if meaning_of(cell)})


def names_an_id(column: str) -> bool:
    spelt_so = re.search(r"(?:^|[\W_])[iI][dD]$|[a-z]I[dD]$|^I[dD]\W|[^\0-~]ID$", column)
    return bool(spelt_so) or meaning_of(column) in ID_MEANINGS


def columns_by_tier(columns: Iterable[str], role: str) -> list[list[str]]:
    """The columns that have each of the role's meanings, best first."""
    meanings = {column: meaning_of(column) for column in columns}
    tiers = (tier.split() for tier in MEANINGS.get(role, (role,)))
    return [[column for column in meanings if meanings[column] in tier] for tier in tiers]


def candidate_columns(table: Table, role: str) -> list[str]:
    """The columns with the best of the role's meanings that the table has."""
    return next(filter(None, columns_by_tier(table.columns, role)), [])


def find_column(table: Table, name: str) -> str:
    """The column that the user named, forgiving case and spacing."""
    for spelling in (str, str.casefold, plain_name):
        found = [column for column in table.columns if spelling(column) == spelling(name)]
        if len(found) == 1:
            return found[0]
    listed = ", ".join(f'"{column}"' for column in table.columns)
    raise InputError(f'{table.name} has no column "{name}". Its columns are {listed}.')
