"""`adsee score`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table, progress
from db.workspace import Workspace


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--title", help="The headline that they will run with.")
@click.option("--category", help="The category that they will run in.")
@workspace_option
@json_option
def score(
    files: tuple[Path, ...], title: str | None, category: str | None, folder: Path, as_json: bool
) -> None:
    """Predict the click rate of creatives that have not run.

    An HTML5 banner is given as its zip, its folder or its page.
    """
    workspace = Workspace(folder)
    from adsee_engine.workflows.learning.score import score_files

    with progress("Scoring") as update:
        result = score_files(workspace, files, title=title, category=category, progress=update)
    if as_json:
        print_json(result)
        return
    print_table(
        ["File", "Predicted click rate" + " (from simulated clicks)" * result.simulated],
        [(score.file, f"{score.predicted_click_rate:.2%}") for score in result.scores],
    )
    if not result.informative:
        click.echo("\nThis is the category mean: no model has beaten it on held-out ads.")
