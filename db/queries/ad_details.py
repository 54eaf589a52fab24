"""What one ad's page shows beyond its row in the library."""

import json
from typing import Any, NamedTuple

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


class DeliveryPart(NamedTuple):
    labels: list[Any]  # of the columns that it is summed by
    impressions: int
    clicks: int

    @property
    def click_rate(self) -> float | None:
        return self.clicks / self.impressions if self.impressions else None


def faces_in(connection: sa.Connection, creative_hash: str | None) -> list[FaceBox]:
    query = sa.select(*faces.c[FaceBox._fields]).where(faces.c.creative_hash == creative_hash)
    return [FaceBox(*row) for row in connection.execute(query.order_by(faces.c.position))]


def own_details(connection: sa.Connection, ad_id: str) -> dict[str, str]:
    """From the user's own columns."""
    return json.loads(
        connection.scalar(sa.select(ads.c.details).where(ads.c.ad_id == ad_id)) or "{}"
    )


def delivery_by(connection: sa.Connection, ad_id: str, *columns: str) -> list[DeliveryPart]:
    """The most shown first."""
    keys = delivery.c[columns]
    shown, clicked = sa.func.sum(delivery.c.impressions), sa.func.sum(delivery.c.clicks)
    query = sa.select(shown, clicked, *keys).where(delivery.c.ad_id == ad_id).group_by(*keys)
    rows = connection.execute(query.order_by(shown.desc()))
    return [DeliveryPart(labels, impressions, clicks) for impressions, clicks, *labels in rows]
