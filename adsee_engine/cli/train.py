"""`adsee train`, `score` and `inspect`."""

from pathlib import Path

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import print_table, progress, say
from adsee_engine.features.multimedia.names import FEATURES
from adsee_engine.workflows.skill import caveats, skill_in_words
from adsee_engine.workflows.train import train_here
from db.workspace import Workspace

HEADER = ["Model", "MAE", "MAPE", "NDCG@10", "NDCG@50", "Spearman", "Kendall", "Pearson"]


@click.command()
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@answering
def train(seed: int, folder: Path) -> object:
    """Extract what is missing, train, and report quality on held-out ads."""
    with progress("Reading ads, then training") as update:
        report = train_here(Workspace(folder), seed=seed, progress=update)
    clicks = "simulated clicks" if report["simulated"] else "clicks"
    apart = "campaign or picture" if report["split_by_campaign"] else "picture"
    say(f"Model {report['model_id']} learned from the {clicks} of {report['ad_count']:,} ads.")
    say(f"Device: {report['device']}.")
    say(f"Quality on held-out ads, with no {apart} on both sides:\n")
    print_table(
        HEADER,
        [
            [kind + " (in use)" * (kind == report["kind"]), *(f"{v:.4f}" for v in quality.values())]
            for kind, quality in report["held_out"].items()
        ],
    )
    for words in (skill_in_words(report), *caveats(report)):
        say(f"\n{words}")
    return report


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--title", help="The headline that they will run with.")
@click.option("--category", help="The category that they will run in.")
@answering
def score(files: tuple[Path, ...], title: str | None, category: str | None, folder: Path) -> object:
    """Predict the CTR of creatives that have not run.

    An HTML5 banner is given as its zip, its folder or its page.
    """
    workspace = Workspace(folder)
    from adsee_engine.workflows.score import score_files

    with progress("Scoring") as update:
        result = score_files(workspace, files, title=title, category=category, progress=update)
    print_table(
        ["File", "Predicted CTR" + " (from simulated clicks)" * result.simulated],
        [(score.file, f"{score.predicted_click_rate:.2%}") for score in result.scores],
    )
    for caveat in result.caveats:
        say(f"\n{caveat}")
    return result


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@answering
def inspect(file: Path) -> object:
    """Print a creative's features, and a video's cuts. An HTML5 banner may be a zip or a folder."""
    from adsee_engine.features.video.names import VIDEO_FEATURES
    from adsee_engine.workflows.inspect_file import VideoInspection, inspect_file

    found = inspect_file(file)
    frames = f", {found.frames:,} frames" if found.frames > 1 else ""
    say(f"{found.format}, {found.width}×{found.height}{frames}\n")
    shown = {f.name: f for f in (*VIDEO_FEATURES, *FEATURES) if f.name in found.features}
    print_table(
        ["Group", "Feature", "Value", "Name"],
        [(f.group, f.label, f.written(found.features[name]), name) for name, f in shown.items()],
    )
    if isinstance(found, VideoInspection):
        say(f"\n{found.summary()}")
    return found
