"""Store what a search or a person made of an ad."""

import json
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from db.bulk import staged_texts
from db.schema.edits import edits


@dataclass(frozen=True)
class NewEdit:
    ad_id: str
    source_hash: str | None
    verdict: str
    reason: str
    creative_hash: str | None = None
    model_id: int | None = None
    predicted_lift: float | None = None
    low: float | None = None
    high: float | None = None
    editor: str | None = None
    directions: tuple[str, ...] = ()
    coefficients: tuple[tuple[float, ...], ...] = ()
    seed: int | None = None
    identity_distance: float | None = None
    origin: str = "search"


def add_edit(connection: sa.Connection, edit: NewEdit) -> int:
    """Returns its id. A repeat of the ad's newest edit is that edit, and so keeps its review.

    It takes the newer lift, which tests may have changed with no new model.
    """
    same = ("source_hash", "creative_hash", "model_id", "verdict", "reason")
    newest = connection.execute(
        sa.select(edits.c.id, *edits.c[same])
        .where(edits.c.ad_id == edit.ad_id)
        .order_by(edits.c.id.desc())
        .limit(1)
    ).first()
    if newest and newest[1:] == tuple(getattr(edit, name) for name in same):
        lift = {name: getattr(edit, name) for name in ("predicted_lift", "low", "high")}
        connection.execute(edits.update().where(edits.c.id == newest.id).values(lift))
        return newest.id
    lists = {name: json.dumps(getattr(edit, name)) for name in ("directions", "coefficients")}
    statement = edits.insert().values(vars(edit) | lists).returning(edits.c.id)
    return connection.execute(statement).scalar_one()


def newest_edits(connection: sa.Connection, ad_ids: Collection[str]) -> list[sa.Row]:
    """Each named ad's newest edit, in the order of their ids."""
    with staged_texts(connection, ad_ids) as wanted:
        newest = sa.select(sa.func.max(edits.c.id)).where(edits.c.ad_id.in_(wanted))
        query = sa.select(edits).where(edits.c.id.in_(newest.group_by(edits.c.ad_id)))
        return list(connection.execute(query.order_by(edits.c.ad_id)).all())
