"""`adsee review`."""

import getpass
from pathlib import Path
from typing import BinaryIO

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table
from adsee_engine.workflows.enhancing.edit_words import describe_changes
from adsee_engine.workflows.reviewing import review as workflow
from db.queries.reviews import Edit, approved_edits, review_queue
from db.workspace import Workspace


@click.command()
@click.option("--approve", type=int, multiple=True, metavar="EDIT", help="Repeatable.")
@click.option("--rights-held", is_flag=True, help="You hold the rights to alter those pictures.")
@click.option("--reject", type=int, multiple=True, metavar="EDIT", help="Repeatable.")
@click.option("--reason", default="", help="Why they are rejected.")
@click.option("--undo", type=int, multiple=True, metavar="EDIT", help="Take a decision back.")
@click.option("--never-edit", multiple=True, metavar="AD", help="Never edit or export this ad.")
@click.option("--allow-edits", multiple=True, metavar="AD", help="Lift that mark.")
@click.option("--reviewer", default=getpass.getuser, help="By default, your account's name.")
@click.option("--audit", type=click.File("xb"), help="Write the audit trail to this new CSV file.")
@workspace_option
@json_option
def review(
    approve: tuple[int, ...],
    rights_held: bool,
    reject: tuple[int, ...],
    reason: str,
    undo: tuple[int, ...],
    never_edit: tuple[str, ...],
    allow_edits: tuple[str, ...],
    reviewer: str,
    audit: BinaryIO | None,
    folder: Path,
    as_json: bool,
) -> None:
    """Approve or reject edits, and list those that still wait. Look at each picture first."""
    workspace = Workspace(folder)
    with workspace.write() as connection:  # every decision is made, or none
        for edit_id in undo:
            workflow.undo(workspace, edit_id, reviewer=reviewer)
        for ad_id in (*allow_edits, *never_edit):
            workflow.set_never_edit(workspace, ad_id, ad_id in never_edit, reviewer=reviewer)
        for edit_id in approve:
            workflow.approve(workspace, edit_id, reviewer=reviewer, rights_held=rights_held)
        for edit_id in reject:
            workflow.reject(workspace, edit_id, reviewer=reviewer, reason=reason)
        pending, approved = review_queue(connection), approved_edits(connection)
    if audit:
        audit.write(workflow.audit_trail_csv(workspace))

    def picture(edit: Edit) -> Path | None:
        return workspace.files.find(str(edit.creative_hash))

    if as_json:
        lists = {"pending": pending, "approved": approved}
        print_json({k: [vars(e) | {"image": picture(e)} for e in v] for k, v in lists.items()})
        return
    if pending:
        print_table(
            ["Edit", "Ad", "Verdict", "Predicted lift", "Changes", "Picture"],
            [
                (e.id, e.ad_id, e.verdict, _lift(e), " ".join(describe_changes(e)), picture(e))
                for e in pending
            ],
        )
    click.echo(f"{len(pending):,} waiting for review, {len(approved):,} approved.")


def _lift(edit: Edit) -> str:
    if edit.predicted_lift is None:
        return ""
    return f"{edit.predicted_lift:+.1%}{' (simulated)' if edit.simulated else ''}"
