"""Variants, and what people decided about them."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from adsee_engine.counts.ad_names import HASH_DIGITS
from adsee_engine.editing.variant import OWN, Variant
from adsee_engine.errors import InputError
from db.bulk import staged_texts
from db.files import content_hash
from db.schema.ads import ads
from db.schema.edits import edits, reviews
from db.schema.learning import models

_IN_JSON = ("changes", "directions", "coefficients")
# Each variant's last word from a person, unless that was to undo.
standing = (
    sa.select(reviews)
    .where(
        reviews.c.id.in_(sa.select(sa.func.max(reviews.c.id)).group_by(reviews.c.edit_id)),
        reviews.c.decision.in_(("approved", "rejected")),
    )
    .subquery("standing")
)
# A variant counts only while its ad has the picture that it was made from,
# and a decision only for the pixels that were judged.
of_this_picture = (edits.c.ad_id == ads.c.ad_id) & edits.c.source_hash.is_not_distinct_from(
    ads.c.creative_hash
)
on_these_pixels = (standing.c.edit_id == edits.c.id) & (
    standing.c.creative_hash.is_not_distinct_from(edits.c.creative_hash)
)
reviewed_edits = edits.join(ads, of_this_picture).outerjoin(standing, on_these_pixels)
is_own = sa.func.coalesce(edits.c.editor == OWN, sa.false())
# A later variant of an ad takes the place of an earlier one, but each of the user's own stands.
_rivals = (edits.c.ad_id, edits.c.source_hash, edits.c.id * sa.cast(is_own, sa.Integer))
is_newest = edits.c.id.in_(sa.select(sa.func.max(edits.c.id)).group_by(*_rivals).correlate(None))
is_pending = edits.c.key.is_not(None) & standing.c.id.is_(None) & ~ads.c.never_edit
is_approved = (standing.c.decision == "approved") & ~ads.c.never_edit
is_last_approved = standing.c.id.in_(
    sa.select(sa.func.max(standing.c.id))
    .select_from(reviewed_edits)
    .where(is_approved)
    .group_by(*_rivals)
    .correlate(None)
)


@dataclass(frozen=True, kw_only=True)
class StoredVariant(Variant):
    """With its ad, and its review."""

    created_at: datetime
    title: str | None
    campaign: str | None
    simulated: bool  # the ad's counts, or those that its model learnt from
    never_edit: bool
    decision: str | None
    decision_reason: str | None
    reviewer: str | None
    decided_at: datetime | None


def add_variant(connection: sa.Connection, variant: Variant) -> int:
    """Returns its id. A repeat of one that stands is that one, and so keeps its review.

    It takes the newer lift, which tests may have changed with no new model.
    """
    same = ("source_hash", "creative_hash", "headline", "model_id", "verdict", "reason")
    query = sa.select(edits.c.id, edits.c.key, is_own.label("is_own"), *edits.c[same])
    of_ad = query.where(edits.c.ad_id == variant.ad_id).order_by(edits.c.id.desc())
    earlier = connection.execute(of_ad).all()
    alike = [row for row in earlier if row.is_own == (variant.editor == OWN)]
    for row in alike if variant.editor == OWN else alike[:1]:
        if row[3:] == tuple(getattr(variant, name) for name in same):
            lift = {name: getattr(variant, name) for name in ("predicted_lift", "low", "high")}
            connection.execute(edits.update().where(edits.c.id == row.id).values(lift))
            return row.id
    if variant.changes:
        taken = {(variant.source_hash or "")[:HASH_DIGITS], *(row.key for row in earlier)}
        digest = variant.creative_hash or content_hash(repr(variant.changes).encode())
        while digest[:HASH_DIGITS] in taken:
            digest = content_hash(digest.encode())
        variant = replace(variant, key=digest[:HASH_DIGITS])
    values = {name: v for name, v in vars(variant).items() if name not in ("id", "pixels")}
    values |= {name: json.dumps(values[name]) for name in _IN_JSON}
    return connection.execute(edits.insert().values(values).returning(edits.c.id)).scalar_one()


def variants_by_id(connection: sa.Connection, wanted: sa.Select | list[int]) -> dict[int, Variant]:
    """Whatever has since become of their ads' pictures."""
    columns = (column for column in edits.c if column.name != "created_at")
    rows = connection.execute(sa.select(*columns).where(edits.c.id.in_(wanted))).mappings()
    return {row["id"]: Variant(**_decoded(row)) for row in rows}


def newest_verdicts(connection: sa.Connection, ad_ids: Collection[str]) -> list[Variant]:
    """Each named ad's, in the order of their ids."""
    with staged_texts(connection, ad_ids) as wanted:
        newest = sa.select(sa.func.max(edits.c.id)).where(edits.c.ad_id.in_(wanted), ~is_own)
        found = variants_by_id(connection, newest.group_by(edits.c.ad_id).correlate(None))
    return sorted(found.values(), key=lambda variant: variant.ad_id)


def get_variant(connection: sa.Connection, edit_id: int) -> StoredVariant:
    found = _variants(connection, _query().where(edits.c.id == edit_id))
    if not found:
        raise InputError(f"There is no edit {edit_id} of an ad's present picture.")
    return found[0]


def variants_of(connection: sa.Connection, ad_id: str) -> list[StoredVariant]:
    """Newest first."""
    return _variants(connection, _query().where(edits.c.ad_id == ad_id).order_by(edits.c.id.desc()))


def review_queue(connection: sa.Connection, *, limit: int | None = None) -> list[StoredVariant]:
    """The variants that stand and are undecided, with the most promising first."""
    query = _query().where(is_newest, is_pending)
    order = (edits.c.verdict != "recommended", edits.c.predicted_lift.desc().nulls_last())
    return _variants(connection, query.order_by(*order, edits.c.id).limit(limit))


def approved_variants(
    connection: sa.Connection, *, limit: int | None = None
) -> list[StoredVariant]:
    """The user's own, and of each ad's others the one approved last. The latest come first."""
    query = _query().where(is_last_approved)
    return _variants(connection, query.order_by(standing.c.id.desc()).limit(limit))


def count_pending_and_approved(connection: sa.Connection) -> tuple[int, int]:
    counts = (sa.func.count().filter(each) for each in (is_newest & is_pending, is_last_approved))
    row = connection.execute(sa.select(*counts).select_from(reviewed_edits)).one()
    return row[0], row[1]


def last_decided(connection: sa.Connection, reviewer: str) -> StoredVariant | None:
    query = _query().where(standing.c.reviewer == reviewer).order_by(standing.c.id.desc())
    return next(iter(_variants(connection, query.limit(1))), None)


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


def _variants(connection: sa.Connection, query: sa.Select) -> list[StoredVariant]:
    return [StoredVariant(**_decoded(row)) for row in connection.execute(query).mappings()]


def _decoded(row: Mapping[Any, Any]) -> dict[str, Any]:
    return {**row, **{name: json.loads(row[name] or "[]") for name in _IN_JSON}}
