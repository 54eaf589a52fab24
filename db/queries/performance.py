"""Delivery, summed in the database to what rankings and advice need.

Ads are known here by `key`, a hash of their id, since numbers are far quicker to group and fetch.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from adsee_engine.counts.count import HELD, OUT_OF
from adsee_engine.goal import Goal
from db.bulk import staged
from db.schema.ads import ads, delivery, imports

SUMS = ("impressions", "clicks", "spend", "conversions", "revenue")

_row = delivery.c
_last_day = sa.func.coalesce(_row.last_date, _row.date)
_key = sa.func.hash(_row.ad_id).label("key")
# Null for a row with no money, and "" for money whose report named no currency.
_currency = sa.case(
    (
        _row.spend.is_not(None) | _row.revenue.is_not(None),
        sa.func.coalesce(_row.currency, sa.literal_column("''")),
    )
).label("currency")
_sums = [sa.cast(sa.func.sum(_row[name]), sa.Double).label(name) for name in SUMS]
_ads = sa.select(
    sa.func.hash(ads.c.ad_id).label("key"),
    *ads.c["ad_id", "creative_hash", "campaign", "ad_group", "simulated"],
    sa.func.coalesce(*ads.c["name", "title", "asset", "ad_id"]).label("ad_name"),
    sa.func.coalesce(*ads.c["asset", "name", "title", "ad_id"]).label("name"),
    sa.func.coalesce(*ads.c["creative_hash", "asset", "name", "ad_id"]).label("runs"),
)


def counts_version(connection: sa.Connection) -> tuple[object, ...]:
    """Changes with the ads or their counts, which change only by an import or a deletion."""
    queries = (
        sa.select(sa.func.bit_xor(sa.func.hash(*_ads.subquery().c))),
        sa.select(sa.func.bit_xor(sa.func.hash(*imports.c["id", "created_at"]))),
        sa.select(sa.func.count()).select_from(delivery),
    )
    return tuple(map(connection.scalar, queries))


def described_ads(connection: sa.Connection) -> pd.DataFrame:
    """`runs` is what ads with the same creative share, even when it has not been imported."""
    return _frame(connection, _ads.order_by(ads.c.ad_id))


def placements(connection: sa.Connection) -> list[str | None]:
    return list(connection.scalars(sa.select(_row.placement).distinct()))


def sums_by_period(connection: sa.Connection) -> pd.DataFrame:
    """The account's, for each currency and each `first` to `last` day that its rows cover."""
    keys = (_row.date.label("first"), _last_day.label("last"), _currency)
    return _frame(connection, sa.select(*keys, *_sums).group_by(sa.text("ALL")))


def sums_by_ad(connection: sa.Connection, first: date | None, last: date | None) -> pd.DataFrame:
    """By placement and currency too, over the rows that lie wholly within these days."""
    return _frame(connection, _by_ad(_sums, first, last))


def views_by_ad(connection: sa.Connection, first: date | None, last: date | None) -> pd.DataFrame:
    """As `sums_by_ad`, of the rows that report plays, and as `watching.compared` takes them."""
    sums: dict[str, Any] = {name: _row[name] for name in (*OUT_OF, *OUT_OF.values())}
    for opening, held in HELD.items():
        shown, also_shown = _row[OUT_OF[opening]], _row[OUT_OF[held]]
        sums[f"{held}_paired"] = sa.case((shown > 0, also_shown))
        sums[f"{held}_opening"] = sa.case((shown > 0, _row[opening] * also_shown / shown))
    columns = [sa.func.sum(each).label(name) for name, each in sums.items()]
    reports_plays = sa.or_(*(_row[name] > 0 for name in OUT_OF.values()))
    return _frame(connection, _by_ad(columns, first, last).where(reports_plays))


def _by_ad(sums: Sequence[sa.Label[Any]], first: date | None, last: date | None) -> sa.Select:
    query = sa.select(_key, _row.placement, _currency, *sums).group_by(sa.text("ALL"))
    if first and last:
        query = query.where(_row.date >= first, _row.date <= last, _last_day <= last)
    return query


def sums_by_week(
    connection: sa.Connection, goal: Goal, last: date, yields: pd.DataFrame
) -> pd.DataFrame:
    """By ad, audience, placement and currency. A row is in the week of its last day, and `age`
    counts weeks back from `last`. Undated rows are in the latest.

    `yields` has a row for each day to include, by days `ago`: what an outlay on that day yielded in
    `clicks`, and in the goal's `result`, as a multiple of its week's. `exposure` is impressions
    weighted by the first, and `outlay` is the goal's outlay weighted by the second.
    """
    length = sa.type_coerce(_last_day - _row.date, sa.Integer) + 1
    result = sa.case((_row[goal.outlay].is_not(None), _row[goal.result]))
    orders = sa.func.greatest(_row.conversions, 1)
    with staged(connection, pa.Table.from_pandas(yields)) as days:
        ago = days.c.ago

        def on_its_day(figure: sa.ColumnElement[Any], name: str) -> sa.ColumnElement[Any]:
            return sa.case((length == 1, figure * days.c[name]), else_=figure)

        figures = {name: _row[name] for name in ("impressions", "clicks", "spend", "reach")} | {
            "exposure": on_its_day(_row.impressions, "clicks"),
            "outlay": on_its_day(_row[goal.outlay], "result"),
            "result": result,
            # What chance adds to a sum of revenue grows with the square of each order's value.
            "squares": result * result / orders if goal.metric == "roas" else result,
        }
        query = sa.select(
            _key,
            sa.func.hash(_row.audience).label("audience"),
            sa.func.hash(_row.placement).label("placement"),
            _currency,
            ago.op("//")(7).label("age"),
            *(sa.cast(sa.func.sum(v), sa.Double).label(name) for name, v in figures.items()),
            sa.func.min(sa.case((_row.impressions > 0, ago))).label("idle_days"),
            sa.func.max(ago + length).label("days_since_start"),
            sa.func.max(length).label("row_days"),
        ).join_from(
            delivery, days, ago == sa.cast(last - sa.func.coalesce(_last_day, last), sa.BigInteger)
        )
        return _frame(connection, query.group_by(sa.text("ALL")))


def _frame(connection: sa.Connection, query: sa.Select) -> pd.DataFrame:
    cursor: Any = connection.execute(query).cursor
    return cursor.to_arrow_table().to_pandas(date_as_object=False)
