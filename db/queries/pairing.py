"""The names that creatives go by, and the ads that still have none."""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from db.bulk import insert_rows
from db.schema.ads import ads, asset_names, delivery


@dataclass(frozen=True)
class Unpaired:
    name: str  # an asset name, or else the ad's id
    known_by: str | None  # the name, title or campaign of one of its ads
    ads: int
    impressions: int


def known_names(connection: sa.Connection, *, chosen: bool) -> dict[str, str]:
    query = sa.select(asset_names.c.name, asset_names.c.creative_hash)
    return dict(connection.execute(query.where(asset_names.c.chosen == chosen)).all())


def remember_names(connection: sa.Connection, hashes: Mapping[str, str], *, chosen: bool) -> None:
    """A file's name never overrides a person's choice."""
    settled = {} if chosen else known_names(connection, chosen=True)
    rows = [
        {"name": name, "creative_hash": content_hash, "chosen": chosen}
        for name, content_hash in hashes.items()
        if name not in settled
    ]
    insert_rows(connection, asset_names, rows, existing="replace")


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
