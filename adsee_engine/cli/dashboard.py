"""`adsee dashboard`."""

import sys
from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json
from adsee_engine.workflows.serving.serve import LOOPBACK, serve
from db.workspace import Workspace

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="8501 by default, or any free port if it is taken.",
)


@click.command()
@port_option
@click.option("--host", default=LOOPBACK, show_default=True, help="Any other needs --sign-in.")
@click.option(
    "--sign-in",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file that names the OpenID Connect provider and who may sign in.",
)
@workspace_option
@json_option
def dashboard(
    port: int | None, host: str, sign_in: Path | None, folder: Path, as_json: bool
) -> None:
    """Start the dashboard and its workers. A missing workspace is made."""
    run_dashboard(
        Workspace(folder, create=True), port=port, host=host, sign_in=sign_in, as_json=as_json
    )


def run_dashboard(
    workspace: Workspace,
    *,
    port: int | None = None,
    host: str = LOOPBACK,
    sign_in: Path | None = None,
    as_json: bool = False,
) -> None:
    """Say where the dashboard is, open it if a person is at the terminal, and serve till Ctrl-C."""
    with serve(workspace, port=port, host=host, sign_in=sign_in) as running:
        if as_json:
            print_json({"url": running.url, "workspace": workspace.folder})
        else:
            click.echo(f"The dashboard is at {running.url} (Ctrl-C stops it).")
        running.wait(open_browser=sys.stdout.isatty() and sign_in is None)
