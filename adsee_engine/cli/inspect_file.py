"""`adsee inspect`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option
from adsee_engine.cli.output import print_json, print_table
from adsee_engine.features.multimedia.names import FEATURES


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@json_option
def inspect(file: Path, as_json: bool) -> None:
    """Print a creative's multimedia features. An HTML5 banner may be a zip or a folder."""
    from adsee_engine.workflows.library.inspect_file import inspect_file

    found = inspect_file(file)
    if as_json:
        print_json(found)
        return
    frames = f", {found.frames:,} frames" if found.frames > 1 else ""
    click.echo(f"{found.format}, {found.width}×{found.height}{frames}\n")
    print_table(
        ["Group", "Feature", "Value", "Name"],
        [(f.group, f.label, f.written(found.features[f.name]), f.name) for f in FEATURES],
    )
