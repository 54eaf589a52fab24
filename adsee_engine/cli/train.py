"""`adsee train`."""

from pathlib import Path

import click

from adsee_engine.cli.options import json_option, workspace_option
from adsee_engine.cli.output import print_json, print_table, progress
from adsee_engine.workflows.learning.starting import train_here
from db.workspace import Workspace

HEADER = ["Model", "MAE", "MAPE", "NDCG@10", "NDCG@50", "Spearman", "Kendall", "Pearson"]


@click.command()
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@workspace_option
@json_option
def train(seed: int, folder: Path, as_json: bool) -> None:
    """Extract what is missing, train, and report quality on held-out ads."""
    with progress("Reading ads, then training") as update:
        report = train_here(Workspace(folder), seed=seed, progress=update)
    if as_json:
        print_json(report)
        return
    clicks = "simulated clicks" if report["simulated"] else "clicks"
    apart = "campaign or picture" if report["split_by_campaign"] else "picture"
    click.echo(
        f"Model {report['model_id']} learned from the {clicks} of {report['ad_count']:,} ads."
    )
    click.echo(f"Device: {report['device']}.")
    click.echo(f"Quality on held-out ads, with no {apart} on both sides:\n")
    print_table(
        HEADER,
        [
            [kind + " (in use)" * (kind == report["kind"]), *(f"{v:.4f}" for v in quality.values())]
            for kind, quality in report["held_out"].items()
        ],
    )
    if not report["informative"]:
        click.echo(
            "\nNo model clearly beats the category mean, so `adsee enhance` will offer varied "
            "edits to test, with no predicted lift."
        )
