"""Stored creatives, the names that they go by, and the ads that still have none."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from db.bulk import insert_rows
from db.schema.ads import ads, asset_names, creatives, delivery


@dataclass(frozen=True)
class StoredCreative:
    content_hash: str
    format: str
    width: int
    height: int
    frames: int
    byte_size: int


def add_creatives(connection: sa.Connection, stored: Iterable[StoredCreative]) -> None:
    rows = [asdict(creative) for creative in dict.fromkeys(stored)]
    insert_rows(connection, creatives, rows, existing="keep")


@dataclass(frozen=True)
class Unpaired:
    name: str  # an asset name, or else the ad's id
    known_by: str | None  # the name, title or campaign of one of its ads
    ads: int
    impressions: int


def unpaired(connection: sa.Connection, *, limit: int, offset: int = 0) -> list[Unpaired]:
    """Those with the most impressions first."""
    name = sa.func.coalesce(ads.c.asset, ads.c.ad_id).label("known_as")
    shown = sa.func.coalesce(sa.func.sum(delivery.c.impressions), 0).label("shown")
    known_by = sa.func.min(sa.func.coalesce(ads.c.name, ads.c.title, ads.c.campaign))
    query = (
        sa.select(name, known_by, sa.func.count(ads.c.ad_id.distinct()), shown)
        .outerjoin(delivery, delivery.c.ad_id == ads.c.ad_id)
        .where(ads.c.creative_hash.is_(None))
        .group_by(name)
        .order_by(shown.desc(), name)
    )
    return [Unpaired(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def count_unpaired(connection: sa.Connection) -> int:
    names = sa.func.count(sa.func.coalesce(ads.c.asset, ads.c.ad_id).distinct())
    return connection.execute(sa.select(names).where(ads.c.creative_hash.is_(None))).scalar_one()


def pairing_choices(connection: sa.Connection, *, limit: int) -> dict[str, str]:
    """Imported files' hashes by name, starting with those that no ad uses."""
    used = sa.exists().where(ads.c.creative_hash == asset_names.c.creative_hash)
    query = sa.select(asset_names.c.name, asset_names.c.creative_hash).where(~asset_names.c.chosen)
    return dict(connection.execute(query.order_by(used, asset_names.c.name).limit(limit)).all())


def chosen_names(connection: sa.Connection, ad_id: str) -> list[str]:
    """The ad's id, and then its asset name, if a person has paired that with its picture."""
    is_its = asset_names.c.name.in_([ads.c.ad_id, ads.c.asset])
    query = sa.select(asset_names.c.name).where(ads.c.ad_id == ad_id, is_its, asset_names.c.chosen)
    shows = asset_names.c.creative_hash == ads.c.creative_hash
    return list(connection.scalars(query.where(shows).order_by(asset_names.c.name != ad_id)))
