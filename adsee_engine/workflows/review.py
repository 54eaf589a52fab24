"""A person's decisions. Each is added to the audit trail once, and none is ever erased."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.tables.writing import csv_bytes
from adsee_engine.workflows.export_checks import export_refusal, read_licences
from adsee_engine.workflows.variants import find_ad
from db.queries import reviews, variants
from db.queries.variants import StoredVariant
from db.workspace import Workspace


class Waiting(NamedTuple):
    variants: list[StoredVariant]  # the most promising first
    total: int
    ruled_out: int  # by the commercial profile, and so not among them


def waiting(connection: sa.Connection, *, limit: int | None = None) -> Waiting:
    licences, (total, _) = (
        read_licences(connection),
        variants.count_pending_and_approved(connection),
    )
    if not licences.settings.commercial:
        return Waiting(variants.review_queue(connection, limit=limit), total, 0)
    allowed = [each for each in variants.review_queue(connection) if not licences.rules_out(each)]
    return Waiting(allowed[:limit], len(allowed), total - len(allowed))


def approve(
    workspace: Workspace,
    edit_id: int,
    *,
    reviewer: str,
    rights_held: bool,
    seen_undecided: bool = False,
) -> None:
    """It overturns only the reviewer's own rejection, and with `seen_undecided` not even that."""
    if not rights_held:
        raise InputError(
            "An approval must confirm that you hold the rights to alter this picture, "
            "including the consent of the people in it (--rights-held)."
        )
    with workspace.write() as connection:
        edit = _reviewable(connection, edit_id)
        if edit.never_edit:
            raise InputError(f'Ad "{edit.ad_id}" is marked "never edit". Lift the mark first.')
        if edit.decision == "rejected" and (seen_undecided or edit.reviewer != reviewer):
            raise InputError(
                f"Variant {edit_id} was not approved, because {edit.reviewer} has rejected that "
                f'picture: "{edit.decision_reason}". To overrule that, undo the rejection first.'
            )
        if refusal := export_refusal(workspace, edit):
            raise InputError(f"Variant {edit_id} could not be exported. {refusal}")
        going_out = variants.approved_variants(connection, ad_id=edit.ad_id)
        if not any(e.review_id == edit.review_id and e.reviewer == reviewer for e in going_out):
            _record(connection, edit, "approved", reviewer, rights_held=True)


def reject(workspace: Workspace, edit_id: int, *, reviewer: str, reason: str) -> None:
    if not (reason := reason.strip()):
        raise InputError("Say why the variant is rejected (--reason).")
    with workspace.write() as connection:
        edit = _reviewable(connection, edit_id)
        if (edit.decision, edit.reviewer, edit.decision_reason) != ("rejected", reviewer, reason):
            _record(connection, edit, "rejected", reviewer, reason=reason)


def undo(workspace: Workspace, edit_id: int, *, reviewer: str) -> None:
    """Take back the approval or rejection that stands for an edit."""
    with workspace.write() as connection:
        if (review_id := _reviewable(connection, edit_id).review_id) is None:
            raise InputError(f"Variant {edit_id} has no decision to undo.")
        take_back(workspace, review_id, reviewer=reviewer)


def take_back(workspace: Workspace, review_id: int, *, reviewer: str) -> None:
    """Undo this one approval, rejection or mark, and never whatever has come after it."""
    with workspace.write() as connection:
        if (made := reviews.standing_review(connection, review_id)) is None:
            raise InputError("That decision was already undone or changed, so nothing was done.")
        if made.edit_id is None:
            set_never_edit(workspace, made.ad_id, False, reviewer=reviewer)
        else:
            about = {name: getattr(made, name) for name in ("ad_id", "edit_id", "creative_hash")}
            reviews.add_review(connection, **about, decision="undone", reviewer=reviewer)


def set_never_edit(workspace: Workspace, ad_id: str, never: bool, *, reviewer: str) -> None:
    """While an ad is marked, no edit of it or of its picture is made, approved or exported."""
    with workspace.write() as connection:
        if (ad := find_ad(workspace, ad_id)).never_edit != never:
            reviews.set_mark(connection, ad_id, ad.creative_hash, never)
            reviews.add_review(
                connection,
                ad_id=ad_id,
                creative_hash=ad.creative_hash,
                decision=reviews.MARKED if never else reviews.ALLOWED,
                reviewer=reviewer,
            )


def audit_trail_csv(workspace: Workspace) -> bytes:
    return csv_bytes(*workspace.query(reviews.audit_trail))


def _reviewable(connection: sa.Connection, edit_id: int) -> StoredVariant:
    edit = variants.get_variant(connection, edit_id)
    if not edit.changes:
        raise InputError(f"Variant {edit_id} kept the original, so there is nothing to review.")
    return edit


def _record(
    connection: sa.Connection, edit: StoredVariant, decision: str, reviewer: str, **more: object
) -> None:
    about = {"ad_id": edit.ad_id, "edit_id": edit.id, "creative_hash": edit.creative_hash}
    reviews.add_review(connection, **about, decision=decision, reviewer=reviewer, **more)


def listed(workspace: Workspace, found: Iterable[StoredVariant]) -> list[dict[str, Any]]:
    """For JSON or a DataFrame, with the paths of both pictures."""
    return [
        each.stored
        | {
            "original": each.source_hash and workspace.files.find(each.source_hash),
            "image": each.creative_hash and workspace.files.find(each.creative_hash),
        }
        for each in found
    ]
