"""What models are trained on, and the models and predictions that come of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from db.bulk import insert_rows
from db.schema.ads import ads, delivery
from db.schema.learning import models, predictions


class Delivered(NamedTuple):
    ad_id: str
    audience: str | None
    placement: str | None
    impressions: int
    clicks: int


@dataclass(frozen=True)
class ActiveModel:
    id: int
    file_hash: str
    simulated: bool


def delivery_totals(connection: sa.Connection) -> list[Delivered]:
    """Over all days, wherever an ad had impressions."""
    keys = delivery.c["ad_id", "audience", "placement"]
    shown, clicked = sa.func.sum(delivery.c.impressions), sa.func.sum(delivery.c.clicks)
    query = sa.select(*keys, shown, clicked).group_by(*keys).having(shown > 0).order_by(*keys)
    return [Delivered._make(row) for row in connection.execute(query).all()]


def count_delivered_ads(connection: sa.Connection) -> int:
    query = sa.select(sa.func.count(delivery.c.ad_id.distinct())).where(delivery.c.impressions > 0)
    return connection.execute(query).scalar_one()


def active_model(connection: sa.Connection) -> ActiveModel | None:
    query = sa.select(*models.c["id", "file_hash", "simulated"]).where(models.c.active)
    row = connection.execute(query).first()
    return ActiveModel(*row) if row else None


def retire_model(connection: sa.Connection) -> bool:
    """Leave no model in use. Returns whether one was."""
    had_one = active_model(connection) is not None
    connection.execute(models.update().where(models.c.active).values(active=False))
    return had_one


def add_model(
    connection: sa.Connection, file_hash: str, report: Mapping[str, Any], *, simulated: bool
) -> int:
    """Store a model as the one in use, and return its id."""
    retire_model(connection)
    statement = models.insert().values(
        file_hash=file_hash,
        **{name: report[name] for name in ("kind", "informative", "ad_count")},
        simulated=simulated,
        report=json.dumps(report),
        active=True,
    )
    return connection.execute(statement.returning(models.c.id)).scalar_one()


def add_predictions(
    connection: sa.Connection,
    model_id: int,
    ad_ids: Sequence[str],
    click_rates: Sequence[float],
    held_out: Mapping[str, float] | None = None,
) -> None:
    """Without `held_out`, any held-out predictions that are stored stay as they are."""
    rows = {"model_id": [model_id] * len(ad_ids), "ad_id": ad_ids, "click_rate": click_rates}
    if held_out is not None:
        rows["held_out_click_rate"] = pa.array(map(held_out.get, ad_ids), pa.float64())
    insert_rows(connection, predictions, pa.table(rows), existing="replace")


def unscored_ads(connection: sa.Connection, model_id: int) -> set[str]:
    scored = sa.select(predictions.c.ad_id).where(predictions.c.model_id == model_id)
    return set(connection.scalars(sa.select(ads.c.ad_id).where(ads.c.ad_id.not_in(scored))))
