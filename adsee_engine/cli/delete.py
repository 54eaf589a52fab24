"""`adsee delete`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, progress
from db.workspace import Workspace


@click.command()
@click.argument("ad_ids", nargs=-1, metavar="AD...")
@click.option("--unused", is_flag=True, help="Also delete every picture that no ad has.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@workspace_option
@json_option
def delete(ad_ids: tuple[str, ...], unused: bool, yes: bool, folder: Path, as_json: bool) -> None:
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
    from adsee_engine.workflows.library.deleting import delete_ads

    with progress("Deleting"):
        deleted = delete_ads(workspace, ad_ids, unused=unused)
    print_json(deleted) if as_json else click.echo(deleted.summary())
