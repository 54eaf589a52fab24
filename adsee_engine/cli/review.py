"""`adsee variant`, `review` and `adsee export`."""

import getpass
from pathlib import Path
from typing import BinaryIO

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import print_table, progress, say
from adsee_engine.creatives.signing import Credentials
from adsee_engine.workflows import review as workflow
from adsee_engine.workflows.export import (
    PLATFORM_LIMITS,
    check_unused,
    copy_bundle,
    export_approved,
)
from db.queries.variants import StoredVariant, approved_variants, review_queue
from db.workspace import Workspace

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--ad", "ad_id", required=True, metavar="ID")
@click.option("--image", type=FILE, help="A picture in place of the ad's own.")
@click.option("--title", help="A headline in place of the ad's own.")
@answering
def variant(ad_id: str, image: Path | None, title: str | None, folder: Path) -> object:
    """Add your own picture, headline or both as a variant, to review, export and test."""
    from adsee_engine.workflows.variants import add_own_variant

    workspace = Workspace(folder)
    added = add_own_variant(workspace, ad_id, image=image, headline=title)
    state = f"It was {added.decision} earlier." if added.decision else "Next: adsee review."
    say(f"Variant {added.id}: {' '.join(added.description)} {state}")
    return workflow.listed(workspace, [added])[0] | {"edit_id": added.id}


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
@answering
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
) -> object:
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
        pending, approved = review_queue(connection), approved_variants(connection)
    if audit:
        audit.write(workflow.audit_trail_csv(workspace))

    waiting = workflow.listed(workspace, pending)
    if pending:
        print_table(
            ["Edit", "Ad", "Verdict", "Predicted lift", "Changes", "Picture"],
            [
                (e.id, e.ad_id, e.verdict, _lift(e), " ".join(e.description), row["image"])
                for e, row in zip(pending, waiting, strict=True)
            ],
        )
    say(f"{len(pending):,} waiting for review, {len(approved):,} approved.")
    return {"pending": waiting, "approved": workflow.listed(workspace, approved)}


def _lift(edit: StoredVariant) -> str:
    if edit.predicted_lift is None:
        return ""
    return f"{edit.predicted_lift:+.1%}{' (simulated)' if edit.simulated else ''}"


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A new .zip file, or a new or empty folder. By default, adsee-export-N.zip.",
)
@click.option("--ad", "ad_ids", multiple=True, metavar="ID", help="Only this ad. Repeatable.")
@click.option("--new", "only_new", is_flag=True, help="Only edits that no earlier export holds.")
@click.option("--platform", type=click.Choice(list(PLATFORM_LIMITS)), help="Fit its size limit.")
@click.option("--max-kb", type=click.IntRange(1), help="Fit each file into this many kilobytes.")
@click.option("--certificate", type=FILE, help="Your C2PA certificate chain, in PEM.")
@click.option("--key", type=FILE, help="Its private key, in PEM.")
@answering
def export(
    output: Path | None,
    ad_ids: tuple[str, ...],
    only_new: bool,
    platform: str | None,
    max_kb: int | None,
    certificate: Path | None,
    key: Path | None,
    folder: Path,
) -> object:
    """Write out the approved edits, each beside its control, with a manifest."""
    if bool(certificate) != bool(key):
        raise click.UsageError("--certificate and --key go together.")
    if output:
        check_unused(output)
    limits = [PLATFORM_LIMITS.get(platform or ""), max_kb and max_kb * 1000]
    own = Credentials(certificate.read_bytes(), key.read_bytes()) if certificate and key else None
    with progress("Exporting") as update:
        bundle = export_approved(
            Workspace(folder),
            ad_ids=ad_ids,
            only_new=only_new,
            max_bytes=min(filter(None, limits), default=None),
            credentials=own,
            progress=update,
        )
    output = output or Path(f"adsee-export-{bundle.id}.zip")
    copy_bundle(bundle, output, as_folder=output.suffix.lower() != ".zip")
    say(f"Wrote {output}. Ads: {bundle.ads:,}, each as a control and its variants.")
    for reason in bundle.left_out:
        say(f"Left out: {reason}")
    for line in bundle.licences:
        say(line)
    return {"path": output, "files": bundle.files, "left_out": bundle.left_out}
