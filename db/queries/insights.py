"""The ads that insights are drawn from: those with a picture and with impressions."""

import pandas as pd
import sqlalchemy as sa

from db.schema.ads import ads, delivery


def counted_ads(connection: sa.Connection) -> pd.DataFrame:
    """The most shown first."""
    found = connection.execute(_counted().order_by(sa.desc("impressions"), ads.c.ad_id))
    return pd.DataFrame(found.all(), columns=list(found.keys()))


def counted_ads_digest(connection: sa.Connection) -> int | None:
    """Changes whenever `counted_ads` does, and is far cheaper."""
    return connection.scalar(sa.select(sa.func.bit_xor(sa.func.hash(*_counted().subquery().c))))


def _counted() -> sa.Select:
    impressions = sa.func.sum(delivery.c.impressions).label("impressions")
    clicks = sa.func.sum(delivery.c.clicks).label("clicks")
    totals = sa.select(delivery.c.ad_id, impressions, clicks).group_by(delivery.c.ad_id).subquery()
    return (
        sa.select(
            *ads.c["ad_id", "creative_hash", "category", "campaign", "simulated"],
            *totals.c["impressions", "clicks"],
        )
        .join_from(ads, totals, totals.c.ad_id == ads.c.ad_id)
        .where(ads.c.creative_hash.is_not(None), totals.c.impressions > 0)
    )
