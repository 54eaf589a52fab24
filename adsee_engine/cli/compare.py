"""`adsee compare`."""

from pathlib import Path

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import print_table, progress, say
from adsee_engine.papers.contenders import CONTENDERS, MEASURES, PLACES, QUESTIONS, Standing
from adsee_engine.workflows.compare import (
    MAX_SEEDS,
    SEEDS,
    compare_here,
    read_comparison,
)
from db.workspace import Workspace


@click.command()
@click.option(
    "--seeds",
    type=click.IntRange(1, MAX_SEEDS),
    default=SEEDS,
    show_default=True,
    help="Each seed deals five new folds, and trains every model again.",
)
@answering
def compare(seeds: int, folder: Path) -> object:
    """Compare the paper's 15 base models and its feature sets on your held-out ads.

    The model in use does not change.
    """
    workspace = Workspace(folder)
    with progress("Comparing models") as update:
        job_id = compare_here(workspace, seeds=seeds, progress=update)
    comparison = workspace.query(read_comparison, job_id)
    say(f"{comparison.method()} --json has every measure's interval.")
    spearman, *others = (measure.label for measure in MEASURES.values())
    for name, found in comparison.questions.items():
        question = QUESTIONS[name]
        say(f"\n{question.title}. {question.about}\n")
        if found.rows:
            print_table(["", spearman, "95% interval", *others, "Place"], map(_cells, found.rows))
        say(f"\n{found.verdict}")
        for key in (key for key in question.contenders if key in comparison.left_out):
            say(f"Left out “{CONTENDERS[key].label}”. {comparison.left_out[key]}")
    return comparison


def _cells(row: Standing) -> list[str]:
    first, *others = (format(row.measures[name].mean, m.form) for name, m in MEASURES.items())
    span = row.measures["spearman"]
    return [row.label, first, f"{span.low:z.2f} to {span.high:z.2f}", *others, PLACES[row.place]]
