"""`adsee dashboard` and `adsee demo`."""

import sys
from pathlib import Path

import click

from adsee_engine.cli.options import DEFAULT_WORKSPACE, answering
from adsee_engine.cli.output import print_json, say
from adsee_engine.limits import MIN_TRAINING_ADS
from adsee_engine.workflows.demo import DEMO_ADS, start_demo
from adsee_engine.workflows.serve import LOOPBACK, serve
from db.workspace import Workspace

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="8501 by default, or any free port if it is taken.",
)
DEMO_WORKSPACE = "adsee-demo"


@click.command()
@port_option
@click.option("--host", default=LOOPBACK, show_default=True, help="Any other needs --sign-in.")
@click.option(
    "--sign-in",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file that names the OpenID Connect provider and who may sign in.",
)
@answering
def dashboard(port: int | None, host: str, sign_in: Path | None, folder: Path) -> None:
    """Start the dashboard and its worker. A missing workspace is made."""
    run_dashboard(Workspace(folder, create=True), port=port, host=host, sign_in=sign_in)


def run_dashboard(
    workspace: Workspace,
    *,
    port: int | None = None,
    host: str = LOOPBACK,
    sign_in: Path | None = None,
) -> None:
    """Say where the dashboard is, open it if a person is at the terminal, and serve till Ctrl-C."""
    with serve(workspace, port=port, host=host, sign_in=sign_in) as running:
        print_json({"url": running.url, "workspace": workspace.folder})
        say(f"The dashboard is at {running.url} (Ctrl-C stops it).")
        running.wait(open_browser=sys.stdout.isatty() and sign_in is None)


@click.command()
@click.option(
    "--ads", type=click.IntRange(MIN_TRAINING_ADS, 999), default=DEMO_ADS, show_default=True
)
@port_option
@answering
def demo(ads: int, port: int | None, folder: Path) -> None:
    """Make up a shop's ads, with simulated clicks and sales, and run the whole loop on them.

    The dashboard opens at once and fills as the work is done. Unless you name another, the
    workspace is adsee-demo, apart from your own ads.
    """
    workspace = Workspace(
        DEMO_WORKSPACE if folder == Path(DEFAULT_WORKSPACE) else folder, create=True
    )
    start_demo(workspace, ads=ads)
    run_dashboard(workspace, port=port)
