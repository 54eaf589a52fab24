"""A person's decisions. Each is added to the audit trail, and none is ever erased."""

from collections.abc import Iterable
from typing import Any

from adsee_engine.errors import InputError
from adsee_engine.tables.writing import csv_bytes
from db.queries import variants
from db.queries.variants import StoredVariant
from db.workspace import Workspace


def approve(workspace: Workspace, edit_id: int, *, reviewer: str, rights_held: bool) -> None:
    if not rights_held:
        raise InputError(
            "An approval must confirm that you hold the rights to alter this picture, "
            "including the consent of the people in it (--rights-held)."
        )
    _decide(workspace, edit_id, "approved", reviewer, rights_held=True)


def reject(workspace: Workspace, edit_id: int, *, reviewer: str, reason: str) -> None:
    if not reason.strip():
        raise InputError("Say why the edit is rejected (--reason).")
    _decide(workspace, edit_id, "rejected", reviewer, reason=reason.strip())


def undo(workspace: Workspace, edit_id: int, *, reviewer: str) -> None:
    """Take back an edit's approval or rejection."""
    _decide(workspace, edit_id, "undone", reviewer)


def set_never_edit(workspace: Workspace, ad_id: str, never: bool, *, reviewer: str) -> None:
    """While an ad is marked, no edit of it is made, approved or exported."""
    with workspace.write() as connection:
        variants.set_never_edit(connection, ad_id, never)
        decision = "never_edit" if never else "allow_edits"
        variants.add_review(connection, ad_id=ad_id, decision=decision, reviewer=reviewer)


def audit_trail_csv(workspace: Workspace) -> bytes:
    return csv_bytes(*workspace.query(variants.audit_trail))


def _decide(
    workspace: Workspace,
    edit_id: int,
    decision: str,
    reviewer: str,
    *,
    reason: str | None = None,
    rights_held: bool = False,
) -> None:
    with workspace.write() as connection:
        edit = variants.get_variant(connection, edit_id)
        if not edit.changes:
            raise InputError(f"Edit {edit_id} kept the original, so there is nothing to review.")
        if decision == "approved" and edit.never_edit:
            raise InputError(f'Ad "{edit.ad_id}" is marked "never edit". Lift the mark first.')
        if decision == "undone" and edit.decision is None:
            raise InputError(f"Edit {edit_id} has no decision to undo.")
        variants.add_review(
            connection,
            ad_id=edit.ad_id,
            edit_id=edit.id,
            creative_hash=edit.creative_hash,
            decision=decision,
            reason=reason,
            reviewer=reviewer,
            rights_held=rights_held,
        )


def listed(workspace: Workspace, found: Iterable[StoredVariant]) -> list[dict[str, Any]]:
    """For JSON or a DataFrame, with the paths of both pictures."""
    return [
        {name: value for name, value in vars(each).items() if name != "pixels"}
        | {
            "original": each.source_hash and workspace.files.find(each.source_hash),
            "image": each.creative_hash and workspace.files.find(each.creative_hash),
        }
        for each in found
    ]
