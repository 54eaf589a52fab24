"""Impression logs, click models, and the ads that they describe."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from db.schema.ads import ads, creatives, delivery
from db.schema.clicks import click_logs, click_models


class LibraryAd(NamedTuple):
    ad_id: str
    creative_hash: str | None
    advertiser: str | None
    campaign: str | None
    category: str | None
    name: str | None
    asset: str | None
    title: str | None
    simulated: bool
    format: str | None
    width: int | None
    height: int | None


class DeliveredDay(NamedTuple):
    ad_id: str
    placement: str | None
    audience: str | None
    date: date | None
    impressions: int
    clicks: int


@dataclass(frozen=True)
class StoredLog:
    file_hash: str
    source: str
    notes: list[str]
    simulated: bool


@dataclass(frozen=True)
class StoredClickModel:
    id: int
    created_at: datetime
    file_hash: str
    log_hash: str | None
    simulated: bool
    report: dict[str, Any]


def library_ads(connection: sa.Connection) -> list[LibraryAd]:
    columns = {**creatives.c, **ads.c}
    query = sa.select(*(columns[name] for name in LibraryAd._fields)).select_from(
        ads.outerjoin(creatives, creatives.c.content_hash == ads.c.creative_hash)
    )
    return list(map(LibraryAd._make, connection.execute(query.order_by(ads.c.ad_id))))


def delivered_days(connection: sa.Connection) -> list[DeliveredDay]:
    query = sa.select(*delivery.c[DeliveredDay._fields]).where(delivery.c.impressions > 0)
    return list(map(DeliveredDay._make, connection.execute(query).all()))


def has_delivery(connection: sa.Connection) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(delivery.c.impressions > 0))))


def put_log(
    connection: sa.Connection, file_hash: str, source: str, notes: Sequence[str], *, simulated: bool
) -> None:
    """The same counts, loaded again, only become the newest."""
    connection.execute(click_logs.delete().where(click_logs.c.file_hash == file_hash))
    row = {"file_hash": file_hash, "source": source, "notes": json.dumps(notes)}
    connection.execute(click_logs.insert().values(**row, simulated=simulated))


def find_log(connection: sa.Connection, file_hash: str | None = None) -> StoredLog | None:
    """The one named, or else the newest."""
    query = sa.select(click_logs).order_by(click_logs.c.created_at.desc())
    if file_hash is not None:
        query = query.where(click_logs.c.file_hash == file_hash)
    row = connection.execute(query.limit(1)).first()
    return (
        StoredLog(row.file_hash, row.source, json.loads(row.notes), row.simulated) if row else None
    )


def add_click_model(
    connection: sa.Connection,
    file_hash: str,
    log_hash: str | None,
    report: Mapping[str, Any],
    *,
    simulated: bool,
) -> None:
    row = {"file_hash": file_hash, "log_hash": log_hash, "report": json.dumps(report)}
    connection.execute(click_models.insert().values(**row, simulated=simulated))


def newest_click_model(connection: sa.Connection) -> StoredClickModel | None:
    query = sa.select(click_models).order_by(click_models.c.id.desc()).limit(1)
    row = connection.execute(query).mappings().first()
    return StoredClickModel(**{**row, "report": json.loads(row["report"])}) if row else None
