"""`adsee effects`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table, progress
from adsee_engine.settings import CHOICES
from db.workspace import Workspace


@click.command()
@click.option(
    "--one-at-a-time",
    "count",
    type=click.IntRange(min=1),
    metavar="ADS",
    help="First search so many ads once for each direction, with the others held still.",
)
@click.option("--procedure", type=click.Choice(CHOICES["procedure"]), help="For those searches.")
@workspace_option
@json_option
def effects(count: int | None, procedure: str | None, folder: Path, as_json: bool) -> None:
    """Sum up the predicted lifts, the winning directions, and what tests have measured."""
    from adsee_engine.workflows.background import jobs
    from adsee_engine.workflows.enhancing import effects as studying

    workspace = Workspace(folder)
    if count:
        with workspace.read() as connection:
            ad_ids = studying.trial_ads(connection, count)
        with progress("Trying each direction") as update:
            jobs.run_here(workspace, "trials", ad_ids, {"procedure": procedure}, progress=update)
    with workspace.read() as connection:
        found = studying.effects(connection)
    if as_json:
        print_json(found)
        return
    source = ", from simulated clicks" * found.simulated
    overall = [found.predicted] if found.predicted else []
    tables = {
        f"Predicted lift{source}": ([*overall, *found.by_category], "+.1%"),
        "Coefficient among proposed edits": (found.coefficients, "+.2f"),
        f"Predicted lift of one direction{source}": (found.one_at_a_time, "+.1%"),
    }
    for title, (spreads, form) in tables.items():
        if spreads:
            rows = [
                (s.name, s.ads, *(format(v, form) for v in (s.mean, *s.quantiles))) for s in spreads
            ]
            print_table([title, "Ads", "Mean", "5%", "25%", "Median", "75%", "95%"], rows)
            click.echo()
    if found.measured:
        title = "Measured lift for one unit" + ", simulated" * found.measured_simulated
        lessons = [
            (
                n.direction,
                n.category or "all",
                n.pairs,
                f"{n.lift:+.1%}",
                f"{n.low:+.1%} to {n.high:+.1%}",
            )
            for n in found.measured
        ]
        print_table([title, "Category", "Pairs", "Lift", "95% interval"], lessons)
    elif not overall and not found.one_at_a_time:
        click.echo("There is nothing to sum up yet. Run `adsee enhance` first.")
