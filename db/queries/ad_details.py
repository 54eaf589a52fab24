"""What one ad's page shows beyond its row in the library."""

import datetime
import json
from typing import NamedTuple

import sqlalchemy as sa

from db.schema.ads import ads, delivery
from db.schema.learning import faces


class FaceBox(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    editable: bool
    reason: str | None


class DeliveryPeriod(NamedTuple):
    date: datetime.date
    impressions: int
    clicks: int


class DeliverySegment(NamedTuple):
    audience: str | None
    placement: str | None
    impressions: int
    clicks: int


_SUMS = (sa.func.sum(delivery.c.impressions), sa.func.sum(delivery.c.clicks))


def faces_in(connection: sa.Connection, creative_hash: str | None) -> list[FaceBox]:
    query = sa.select(*faces.c[FaceBox._fields]).where(faces.c.creative_hash == creative_hash)
    return [FaceBox(*row) for row in connection.execute(query.order_by(faces.c.position))]


def own_details(connection: sa.Connection, ad_id: str) -> dict[str, str]:
    """From the user's own columns."""
    return json.loads(
        connection.scalar(sa.select(ads.c.details).where(ads.c.ad_id == ad_id)) or "{}"
    )


def delivery_by_date(connection: sa.Connection, ad_id: str) -> list[DeliveryPeriod]:
    day = delivery.c.date
    query = sa.select(day, *_SUMS).where(delivery.c.ad_id == ad_id, day.is_not(None))
    return [DeliveryPeriod(*row) for row in connection.execute(query.group_by(day).order_by(day))]


def delivery_by_segment(connection: sa.Connection, ad_id: str) -> list[DeliverySegment]:
    segment = delivery.c["audience", "placement"]
    query = sa.select(*segment, *_SUMS).where(delivery.c.ad_id == ad_id).group_by(*segment)
    return [
        DeliverySegment._make(row) for row in connection.execute(query.order_by(_SUMS[0].desc()))
    ]
