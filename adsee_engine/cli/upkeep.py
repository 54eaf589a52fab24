"""`adsee backup`, `restore`, `doctor` and `delete`."""

import sys
from datetime import datetime
from pathlib import Path

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import print_json, progress, say
from db.workspace import Workspace

COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@click.argument("output", required=False, type=click.Path(dir_okay=False, path_type=Path))
@answering
def backup(output: Path | None, folder: Path) -> object:
    """Write the whole workspace to a new zip, by default adsee-backup-DATE-TIME.zip.

    The dashboard and its jobs can go on meanwhile. The zip holds the key that signs exports.
    """
    from adsee_engine.workflows.backup import back_up

    output = output or Path(f"adsee-backup-{datetime.now():%Y%m%d-%H%M%S}.zip")
    with progress("Backing up") as update:
        made = back_up(Workspace(folder), output, progress=update)
    say(f"Wrote {output} ({made.bytes / 1e6:,.1f} MB). Files: {made.files:,}.")
    return made


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@answering
def restore(file: Path, folder: Path) -> object:
    """Make a workspace from a backup. Its folder must be new or empty."""
    from adsee_engine.workflows.backup import restore_backup

    with progress("Restoring") as update:
        made = restore_backup(file, folder, progress=update)
    say(f"Restored the workspace in {folder}. Files: {made.files:,}.")
    return made


@click.command()
@click.option("--fetch", is_flag=True, help="Download the models that the settings need.")
@answering
def doctor(fetch: bool, folder: Path) -> None:
    """Check the models, the device and the workspace, and say how to mend what is wrong.

    It exits with 1 if it finds a fault. With a note, AdSEE still works.
    """
    from adsee_engine.workflows.doctor import examine

    with progress("Checking") as update:
        findings = examine(folder, fetch=fetch, progress=update)
    faults = sum(finding.level == "fault" for finding in findings)
    for each in findings:
        level = click.style(f"{each.level:<6}", fg=COLOURS[each.level])
        say(f"{level} {each.subject}: {each.found}")
        if each.mend:
            say(f"       {each.mend}")
    say(f"\nFaults: {faults}." if faults else "\nNo faults.")
    print_json({"faults": faults, "findings": findings})
    sys.exit(1 if faults else 0)


@click.command()
@click.argument("ad_ids", nargs=-1, metavar="AD...")
@click.option("--unused", is_flag=True, help="Also delete every picture that no ad has.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@answering
def delete(ad_ids: tuple[str, ...], unused: bool, yes: bool, folder: Path) -> object:
    """Delete ads for good, with their pictures, faces, edits, reviews and exports.

    Trained models stay, as do the ads' counts in experiments and impression logs.
    """
    if not ad_ids and not unused:
        raise click.UsageError("Name the ads to delete by their ids, or give --unused.")
    workspace = Workspace(folder)
    if not yes:
        doomed = [", ".join(ad_ids), "every unused picture" * unused]
        question = f"Delete {' and '.join(filter(None, doomed))}? This cannot be undone."
        click.confirm(question, abort=True, err=True)
    from adsee_engine.workflows.delete import delete_ads

    with progress("Deleting"):
        deleted = delete_ads(workspace, ad_ids, unused=unused)
    say(deleted.summary())
    return deleted
