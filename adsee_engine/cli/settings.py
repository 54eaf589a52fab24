"""`adsee settings`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table
from adsee_engine.settings import CHOICES, PRESETS
from db.workspace import Workspace


@click.command()
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS), case_sensitive=False),
    help="Set everything at once. commercial uses no non-commercial model.",
)
@click.option("--set", "pairs", multiple=True, metavar="NAME=VALUE", help="Repeatable.")
@workspace_option
@json_option
def settings(preset: str | None, pairs: tuple[str, ...], folder: Path, as_json: bool) -> None:
    """Show or change which models the workspace uses."""
    from adsee_engine.workflows.settings import change_settings

    workspace = Workspace(folder, create=bool(preset or pairs))
    changes = {name.strip(): value.strip() for name, _, value in (p.partition("=") for p in pairs)}
    chosen, retired = change_settings(workspace, preset, changes)
    if as_json:
        print_json(chosen)
        return
    rows = [(name, value, ", ".join(CHOICES[name])) for name, value in vars(chosen).items()]
    print_table(["Setting", "Value", "Choices"], rows)
    if retired:
        click.echo("\nThe model was trained on other features. Run `adsee train` for a new one.")
