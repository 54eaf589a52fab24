"""Merge imported ads and counts into those that are stored."""

import datetime
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import pyarrow as pa
import sqlalchemy as sa

from db.bulk import insert_rows, staged
from db.schema.ads import ads, delivery
from db.schema.edits import edits
from db.schema.learning import predictions


@dataclass(frozen=True)
class AdDetails:
    ad_id: str
    creative_hash: str | None = None
    name: str | None = None
    asset: str | None = None
    title: str | None = None
    category: str | None = None
    advertiser: str | None = None
    campaign: str | None = None

    def filled_from(self, other: Self) -> Self:
        gaps = {key: getattr(other, key) for key, value in vars(self).items() if value is None}
        return replace(self, **gaps)


class Counts(NamedTuple):
    ad_id: str
    date: datetime.date | None
    last_date: datetime.date | None
    audience: str | None
    placement: str | None
    impressions: int
    clicks: int


@dataclass(frozen=True)
class SavedCounts:
    """Ad ids, by what happened to their counts."""

    changed: set[str]
    restated: set[str]
    clashing: set[str]


COUNTS_SCHEMA = pa.schema(
    zip(Counts._fields, ["string", *["date32"] * 2, *["string"] * 2, *["int64"] * 2], strict=True)
)


def stored_ads(connection: sa.Connection) -> dict[str, AdDetails]:
    query = sa.select(*(ads.c[field.name] for field in fields(AdDetails)))
    return {row[0]: AdDetails(*row) for row in connection.execute(query).all()}


def save_ads(
    connection: sa.Connection,
    imported: Iterable[AdDetails],
    before: Mapping[str, AdDetails],
    *,
    simulated: bool,
) -> set[str]:
    """Write the ads that differ, and return their ids. Once simulated, an ad stays labelled so."""
    flagged = set(connection.scalars(sa.select(ads.c.ad_id).where(ads.c.simulated)))
    rows = [
        vars(ad) | {"simulated": simulated or ad.ad_id in flagged}
        for ad in imported
        if ad != before.get(ad.ad_id) or (simulated and ad.ad_id not in flagged)
    ]
    insert_rows(connection, ads, rows, existing="replace")
    changed = {str(row["ad_id"]) for row in rows}
    _forget_predictions(connection, changed & before.keys())
    return changed


def _forget_predictions(connection: sa.Connection, ad_ids: Collection[str]) -> None:
    """For ads that have changed since they were scored."""
    with staged(connection, pa.table({"ad_id": pa.array(ad_ids, pa.string())})) as stale:
        connection.execute(
            predictions.delete().where(predictions.c.ad_id.in_(sa.select(stale.c.ad_id)))
        )


def remove_bare_ads(connection: sa.Connection, imported: Iterable[AdDetails]) -> None:
    """Drop ads that were only ever a file, now that a table says which ad that file is."""
    rows = [{"ad_id": ad.ad_id, "hash": ad.creative_hash or ""} for ad in imported]
    if not rows:
        return
    with staged(connection, rows) as new:
        described = sa.func.coalesce(*ads.c["name", "title", "category", "advertiser", "campaign"])
        connection.execute(
            ads.delete().where(
                ads.c.creative_hash.in_(sa.select(new.c.hash)),
                *(ads.c.ad_id.not_in(sa.select(table.c.ad_id)) for table in (new, delivery, edits)),
                sa.func.contains(ads.c.asset, ads.c.ad_id),
                described.is_(None),
                ~ads.c.never_edit,
            )
        )


def save_counts(
    connection: sa.Connection, counts: Sequence[Counts], *, replace: bool = False
) -> SavedCounts:
    """New counts replace stored ones that may count the same impressions, so none counts twice.

    Where that would lose part of a stored period, the ad keeps what it has, unless `replace`.
    """
    if not counts:
        return SavedCounts(set(), set(), set())
    arrow = pa.table(list(map(list, zip(*counts, strict=True))), schema=COUNTS_SCHEMA)
    with staged(connection, arrow) as new:
        overlapped = sa.exists().where(_may_overlap(new))
        old = sa.select(delivery).where(overlapped)
        restated = _ad_ids(connection, sa.except_(old, sa.select(new)))
        changed = restated | _ad_ids(connection, sa.except_(sa.select(new), old))
        clashing = set() if replace else _ad_ids(connection, _partly_covered(old.subquery(), new))
        if changed := changed - clashing:
            with staged(connection, pa.table({"ad_id": list(changed)})) as chosen:
                ids = sa.select(chosen.c.ad_id)
                connection.execute(delivery.delete().where(delivery.c.ad_id.in_(ids), overlapped))
                rows = sa.select(new).where(new.c.ad_id.in_(ids))
                connection.execute(delivery.insert().from_select(Counts._fields, rows))
    return SavedCounts(changed, restated - clashing, clashing)


def _ad_ids(connection: sa.Connection, query: sa.SelectBase) -> set[str]:
    return set(connection.scalars(sa.select(query.subquery().c.ad_id).distinct()))


def _may_overlap(new: sa.TableClause) -> sa.ColumnElement[bool]:
    """An unknown period, audience or placement may be any."""
    old = delivery.c
    comparisons = (
        old.date <= new.c.last_date,
        old.last_date >= new.c.date,
        old.audience == new.c.audience,
        old.placement == new.c.placement,
    )
    return sa.and_(old.ad_id == new.c.ad_id, *(sa.func.coalesce(c, sa.true()) for c in comparisons))


def _partly_covered(overlapped: sa.FromClause, imported: sa.FromClause) -> sa.Select:
    """Ads whose new counts span less than the stored counts that they would replace."""
    old, new = (
        sa.select(
            rows.c.ad_id,
            sa.func.min(rows.c.date).label("first"),
            sa.func.max(rows.c.last_date).label("last"),
            sa.func.sum(rows.c.impressions).label("impressions"),
        )
        .group_by(rows.c.ad_id)
        .subquery()
        for rows in (overlapped, imported)
    )
    shorter = (old.c.first < new.c.first) | (old.c.last > new.c.last)
    # With dates on one side alone, only the totals can show which covers more.
    one_undated = old.c.first.is_(None) != new.c.first.is_(None)
    smaller = one_undated & (new.c.impressions < old.c.impressions)
    return sa.select(old.c.ad_id).join(new, old.c.ad_id == new.c.ad_id).where(shorter | smaller)
