"""Edits together with what people decided about them."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from adsee_engine.errors import InputError
from db.schema.ads import ads
from db.schema.edits import edits, reviews
from db.schema.learning import models

# Each edit's last word from a person, unless that was to undo.
standing = (
    sa.select(reviews)
    .where(
        reviews.c.id.in_(sa.select(sa.func.max(reviews.c.id)).group_by(reviews.c.edit_id)),
        reviews.c.decision.in_(("approved", "rejected")),
    )
    .subquery("standing")
)

# An edit counts only while its ad has the picture that it was made from,
# and a decision only for the pixels that were judged.
of_this_picture = (edits.c.ad_id == ads.c.ad_id) & edits.c.source_hash.is_not_distinct_from(
    ads.c.creative_hash
)
on_these_pixels = (standing.c.edit_id == edits.c.id) & (
    standing.c.creative_hash == edits.c.creative_hash
)
reviewed_edits = edits.join(ads, of_this_picture).outerjoin(standing, on_these_pixels)
is_newest = edits.c.id.in_(
    sa.select(sa.func.max(edits.c.id)).group_by(edits.c.ad_id, edits.c.source_hash).correlate(None)
)
is_pending = edits.c.creative_hash.is_not(None) & standing.c.id.is_(None) & ~ads.c.never_edit
is_approved = (standing.c.decision == "approved") & ~ads.c.never_edit
is_last_approved = standing.c.id.in_(
    sa.select(sa.func.max(standing.c.id))
    .select_from(reviewed_edits)
    .where(is_approved)
    .group_by(edits.c.ad_id)
    .correlate(None)
)


@dataclass(frozen=True)
class Edit:
    id: int
    ad_id: str
    source_hash: str | None
    creative_hash: str | None
    model_id: int | None
    verdict: str
    reason: str | None
    predicted_lift: float | None
    low: float | None
    high: float | None
    editor: str | None
    directions: list[str]
    coefficients: list[list[float]]
    seed: int | None
    identity_distance: float | None
    origin: str
    created_at: datetime
    title: str | None
    campaign: str | None
    simulated: bool  # the ad's counts, or those that its model learnt from
    never_edit: bool
    decision: str | None
    decision_reason: str | None
    reviewer: str | None
    decided_at: datetime | None


def get_edit(connection: sa.Connection, edit_id: int) -> Edit:
    found = _edits(connection, _query().where(edits.c.id == edit_id))
    if not found:
        raise InputError(f"There is no edit {edit_id} of an ad's present picture.")
    return found[0]


def edits_of(connection: sa.Connection, ad_id: str) -> list[Edit]:
    """Newest first."""
    return _edits(connection, _query().where(edits.c.ad_id == ad_id).order_by(edits.c.id.desc()))


def review_queue(connection: sa.Connection, *, limit: int | None = None) -> list[Edit]:
    """Each ad's newest edit, if it is undecided, with the most promising first."""
    query = _query().where(is_newest, is_pending)
    order = (edits.c.verdict != "recommended", edits.c.predicted_lift.desc().nulls_last())
    return _edits(connection, query.order_by(*order, edits.c.id).limit(limit))


def approved_edits(connection: sa.Connection, *, limit: int | None = None) -> list[Edit]:
    """For each ad, the edit that was approved last. The latest approvals come first."""
    query = _query().where(is_last_approved)
    return _edits(connection, query.order_by(standing.c.id.desc()).limit(limit))


def count_pending_and_approved(connection: sa.Connection) -> tuple[int, int]:
    """In ads."""
    counts = (
        sa.func.count(edits.c.ad_id.distinct()).filter(condition)
        for condition in (is_newest & is_pending, is_approved)
    )
    row = connection.execute(sa.select(*counts).select_from(reviewed_edits)).one()
    return row[0], row[1]


def last_decided(connection: sa.Connection, reviewer: str) -> Edit | None:
    query = _query().where(standing.c.reviewer == reviewer).order_by(standing.c.id.desc())
    return next(iter(_edits(connection, query.limit(1))), None)


def add_review(connection: sa.Connection, **row: Any) -> None:
    connection.execute(reviews.insert().values(row))


def set_never_edit(connection: sa.Connection, ad_id: str, never: bool) -> None:
    statement = ads.update().where(ads.c.ad_id == ad_id).values(never_edit=never)
    if not connection.execute(statement).rowcount:
        raise InputError(f'There is no ad "{ad_id}".')


def audit_trail(connection: sa.Connection) -> tuple[list[str], list[sa.Row]]:
    """Every review ever made, with its column names."""
    query = (
        sa.select(
            reviews.c.created_at.label("time_utc"),
            *reviews.c["reviewer", "decision", "reason", "rights_held", "ad_id"],
            ads.c.title,
            reviews.c.edit_id,
            edits.c.source_hash.label("original_sha256"),
            reviews.c.creative_hash.label("edited_sha256"),
        )
        .select_from(reviews)
        .outerjoin(ads, ads.c.ad_id == reviews.c.ad_id)
        .outerjoin(edits, edits.c.id == reviews.c.edit_id)
        .order_by(reviews.c.id)
    )
    result = connection.execute(query)
    return list(result.keys()), list(result.all())


def _query() -> sa.Select:
    from_simulation = edits.c.model_id.in_(sa.select(models.c.id).where(models.c.simulated))
    return sa.select(
        edits,
        *ads.c["title", "campaign", "never_edit"],
        (ads.c.simulated | sa.func.coalesce(from_simulation, sa.false())).label("simulated"),
        standing.c.decision,
        standing.c.reason.label("decision_reason"),
        standing.c.reviewer,
        standing.c.created_at.label("decided_at"),
    ).select_from(reviewed_edits)


def _edits(connection: sa.Connection, query: sa.Select) -> list[Edit]:
    rows = [dict(row) for row in connection.execute(query).mappings()]
    for row in rows:
        row.update({key: json.loads(row[key] or "[]") for key in ("directions", "coefficients")})
    return [Edit(**row) for row in rows]
