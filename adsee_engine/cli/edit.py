"""`adsee edit`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option
from adsee_engine.cli.output import print_json


def _changes(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, float]:
    changes = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        try:
            changes[name.strip().lower()] = float(value.replace("−", "-"))
        except ValueError:
            raise click.BadParameter(f'"{pair}" should look like smile=0.5') from None
    return changes


@click.command()
@click.argument("image", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--set",
    "changes",
    multiple=True,
    required=True,
    metavar="NAME=VALUE",
    callback=_changes,
    help="Repeatable. In standard deviations among faces.",
)
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--face", type=int, help="Only this face, counted from 1 at the left.")
@click.option("--paper", is_flag=True, help="For study: sefa1 to sefa20, pasted as in the paper.")
@json_option
def edit(
    image: Path,
    changes: dict[str, float],
    output: Path,
    face: int | None,
    paper: bool,
    as_json: bool,
) -> None:
    """Edit the faces in IMAGE, with no workspace or training.

    \b
    Positive values mean:
      smile  a wider smile       pitch  chin up
      eyes   wider open          yaw    turned to the picture's right
      brow   higher
    """
    from adsee_engine.workflows.edit import edit_file

    result = edit_file(image, output, changes, face=face, paper=paper)
    if as_json:
        print_json(result)
        return
    click.echo(
        f"Wrote {output}. Identity distance {result.identity_distance:.2f}; 0.6 is another person."
    )
    for number, applied in enumerate(result.applied, start=1):
        words = ", ".join(f"{name} {value:+g}" for name, value in applied.items())
        click.echo(f"Face {number}: {words or 'unchanged'}")
    for note in result.notes:
        click.echo(note)
