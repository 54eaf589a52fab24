"""`adsee backup` and `adsee restore`."""

from datetime import datetime
from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, progress
from db.workspace import Workspace


@click.command()
@click.argument("output", required=False, type=click.Path(dir_okay=False, path_type=Path))
@workspace_option
@json_option
def backup(output: Path | None, folder: Path, as_json: bool) -> None:
    """Write the whole workspace to a new zip, by default adsee-backup-DATE-TIME.zip.

    The dashboard and its jobs can go on meanwhile. The zip holds the key that signs exports.
    """
    from adsee_engine.workflows.backup import back_up

    output = output or Path(f"adsee-backup-{datetime.now():%Y%m%d-%H%M%S}.zip")
    with progress("Backing up") as update:
        made = back_up(Workspace(folder), output, progress=update)
    if as_json:
        print_json(made)
    else:
        click.echo(f"Wrote {output} ({made.bytes / 1e6:,.1f} MB). Files: {made.files:,}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@workspace_option
@json_option
def restore(file: Path, folder: Path, as_json: bool) -> None:
    """Make a workspace from a backup. Its folder must be new or empty."""
    from adsee_engine.workflows.backup import restore_backup

    with progress("Restoring") as update:
        made = restore_backup(file, folder, progress=update)
    if as_json:
        print_json(made)
    else:
        click.echo(f"Restored the workspace in {folder}. Files: {made.files:,}.")
