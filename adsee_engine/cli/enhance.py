"""`adsee enhance`."""

from pathlib import Path

import click

from adsee_engine.cli.options import editor_option, json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table, progress
from adsee_engine.faces.names import MEASURES, SEFA_DIRECTIONS
from adsee_engine.search.request import USUAL_DIRECTIONS, Request
from adsee_engine.settings import CHOICES
from db.workspace import Workspace


@click.command()
@click.option("--ad", "ad_ids", multiple=True, metavar="ID", help="Repeatable. All ads by default.")
@click.option(
    "--direction",
    "directions",
    multiple=True,
    type=click.Choice((*MEASURES, *SEFA_DIRECTIONS), case_sensitive=False),
    default=USUAL_DIRECTIONS,
    metavar="NAME",
    help=f"What may change, among {', '.join(MEASURES)}. Repeatable. All but light by default.",
)
@click.option(
    "--strength", default=1.0, show_default=True, help="In standard deviations among faces."
)
@click.option(
    "--procedure",
    type=click.Choice(CHOICES["procedure"]),
    help="The paper's are for study: they take minutes an ad, and replace the person.",
)
@click.option("--seed", default=0, show_default=True)
@editor_option
@workspace_option
@json_option
def enhance(
    ad_ids: tuple[str, ...],
    directions: tuple[str, ...],
    strength: float,
    procedure: str | None,
    seed: int,
    editor: str | None,
    folder: Path,
    as_json: bool,
) -> None:
    """Search for the face edit that should earn each ad the most clicks."""
    workspace, request = Workspace(folder), Request(directions, strength, procedure, seed, editor)
    from adsee_engine.workflows.enhancing.enhance import enhance_ads

    with progress("Enhancing") as update:
        batch = enhance_ads(workspace, ad_ids, request, progress=update)
    if as_json:
        print_json(batch)
        return
    rows = [
        (
            edit.ad_id,
            edit.verdict,
            ""
            if edit.low is None
            else f"{edit.predicted_lift:+.1%} ({edit.low:+.1%} to {edit.high:+.1%})",
            edit.image or edit.reason,
        )
        for edit in batch.edits
    ]
    print_table(
        ["Ad", "Verdict", "Predicted lift (95% interval)", "Edit"],
        [*rows, *((ad_id, "failed", "", reason) for ad_id, reason in batch.failed.items())],
    )
    basis = " These come from simulated clicks." * batch.simulated
    click.echo(f"\nA predicted lift is not a measured one: run a test to confirm it.{basis}")
