"""The models that have been trained, and how their predictions compare with what happened."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from adsee_engine.errors import InputError
from db.schema.ads import ads, delivery
from db.schema.learning import models, predictions


@dataclass(frozen=True)
class ModelSummary:
    id: int
    created_at: datetime
    kind: str
    informative: bool
    ad_count: int
    simulated: bool
    active: bool
    report: dict[str, Any]


class HeldOut(NamedTuple):
    label: str
    predicted: float
    actual: float
    impressions: int


def model_history(connection: sa.Connection) -> list[ModelSummary]:
    """Newest first."""
    columns = (column for column in models.c if column.name != "file_hash")
    rows = connection.execute(sa.select(*columns).order_by(models.c.id.desc())).mappings()
    return [ModelSummary(**{**row, "report": json.loads(row["report"])}) for row in rows]


def model_in_use(connection: sa.Connection) -> ModelSummary | None:
    return next((model for model in model_history(connection) if model.active), None)


def set_in_use(connection: sa.Connection, model_id: int) -> None:
    if not connection.scalar(sa.select(sa.exists().where(models.c.id == model_id))):
        raise InputError(f"There is no model {model_id}.")
    connection.execute(models.update().values(active=models.c.id == model_id))


def scored_sample(connection: sa.Connection, model_id: int, *, limit: int) -> list[str]:
    query = sa.select(predictions.c.ad_id).where(predictions.c.model_id == model_id)
    return list(connection.scalars(query.order_by(sa.func.hash(predictions.c.ad_id)).limit(limit)))


def held_out_sample(connection: sa.Connection, model_id: int, *, limit: int) -> list[HeldOut]:
    """Up to `limit` ads, picked without regard to how well they were predicted."""
    held_out = predictions.c.held_out_click_rate
    sample = (
        sa.select(predictions.c.ad_id, held_out)
        .where(predictions.c.model_id == model_id, held_out.is_not(None))
        .order_by(sa.func.hash(predictions.c.ad_id))
        .limit(limit)
        .subquery()
    )
    label = sa.func.coalesce(ads.c.title, ads.c.name, ads.c.ad_id)
    shown = sa.func.sum(delivery.c.impressions)
    rate = sa.cast(sa.func.sum(delivery.c.clicks), sa.Double) / shown
    query = (
        sa.select(sa.func.min(label), sample.c.held_out_click_rate, rate, shown)
        .join_from(sample, ads, ads.c.ad_id == sample.c.ad_id)
        .join(delivery, delivery.c.ad_id == sample.c.ad_id)
        .group_by(*sample.c)
        .having(shown > 0)
    )
    return [HeldOut(*row) for row in connection.execute(query)]


def share_predicted_below(
    connection: sa.Connection, model_id: int, rates: tuple[float, ...], category: str | None = None
) -> list[float | None]:
    """For each rate, the share of the library's ads that the model expects to do worse."""
    shares = (sa.func.avg(sa.cast(predictions.c.click_rate < rate, sa.Integer)) for rate in rates)
    query = sa.select(*shares).join_from(predictions, ads, ads.c.ad_id == predictions.c.ad_id)
    if category is not None:
        query = query.where(ads.c.category == category)
    return list(connection.execute(query.where(predictions.c.model_id == model_id)).one())
