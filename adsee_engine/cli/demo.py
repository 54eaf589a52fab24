"""`adsee demo`."""

from pathlib import Path

import click

from adsee_engine.cli.dashboard import port_option, run_dashboard
from adsee_engine.cli.options import DEFAULT_WORKSPACE, json_option, workspace_option
from adsee_engine.limits import MIN_TRAINING_ADS
from adsee_engine.workflows.demo.start import DEMO_ADS, start_demo
from db.workspace import Workspace

DEMO_WORKSPACE = "adsee-demo"


@click.command()
@click.option(
    "--ads", type=click.IntRange(MIN_TRAINING_ADS, 999), default=DEMO_ADS, show_default=True
)
@port_option
@workspace_option
@json_option
def demo(ads: int, port: int | None, folder: Path, as_json: bool) -> None:
    """Make ads from generated faces, with simulated clicks, and run the whole loop on them.

    The dashboard opens at once and fills as the work is done. Unless you name another, the
    workspace is adsee-demo, apart from your own ads.
    """
    workspace = Workspace(
        DEMO_WORKSPACE if folder == Path(DEFAULT_WORKSPACE) else folder, create=True
    )
    start_demo(workspace, ads=ads)
    run_dashboard(workspace, port=port, as_json=as_json)
