"""`adsee performance`, `report` and `goal`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from adsee_engine.cli.options import answering
from adsee_engine.cli.output import print_table, say, wants_json
from adsee_engine.goal import METRICS, written
from adsee_engine.performance import watching
from adsee_engine.performance.ranking import NAMES
from adsee_engine.performance.reasons import LABELS
from adsee_engine.workflows import performance as workflow
from adsee_engine.workflows.goal import AUTOMATIC, set_goal
from adsee_engine.workflows.performance_view import GROUPS, SORTS, View
from db.files import write_atomically
from db.queries.goal import read_goal
from db.workspace import Workspace

SHOWN = 25
DAY = click.DateTime(["%Y-%m-%d"])
FILE = click.Path(dir_okay=False, path_type=Path)
goal_option = click.option(
    "--goal", type=click.Choice(list(METRICS), False), help="By default, the workspace's."
)


@click.command()
@goal_option
@click.option("--from", "first", type=DAY, metavar="DAY", help="As 2026-03-01.")
@click.option("--to", "last", type=DAY, metavar="DAY", help="Actions see nothing after it.")
@click.option("--by", "group", type=click.Choice(GROUPS), default=GROUPS[0])
@click.option("--sort", type=click.Choice(SORTS), default=SORTS[0])
@click.option("--ascending", is_flag=True, help="The lowest first.")
@click.option("--campaign", help="Only this campaign's ads.")
@click.option("--placement", help="Only their counts in this placement.")
@click.option("--tag", help="Only the ads with this tag.")
@click.option("--action", type=click.Choice(list(LABELS)), help="Only these creatives.")
@click.option("--currency", metavar="CODE", help="Only the counts in this currency.")
@click.option("--limit", type=click.IntRange(1), default=SHOWN, help="Rows to print. JSON has all.")
@click.option("-o", "--output", type=FILE, help="Also write every row as CSV.")
@answering
def performance(
    first: datetime | None,
    last: datetime | None,
    limit: int,
    output: Path | None,
    folder: Path,
    **chosen: Any,
) -> object:
    """Say how each creative did, and whether to scale, keep, refresh or pause it.

    With no dates, the figures cover all of the history.
    """
    view = View(first=first and first.date(), last=last and last.date(), **chosen)
    found = workflow.performance(Workspace(folder), view)
    if found.rows.empty:
        say("No counts match. Import an export, or choose other dates or filters.")
    else:
        _print(found, limit)
    for note in found.notes:
        say(note)
    if output:
        write_atomically(output, found.csv())
        say(f"Wrote {output}.")
    return found.results() if wants_json() else None


def _print(found: workflow.Performance, limit: int) -> None:
    figures, currencies = found.figures, found.account.currencies
    advised, diagnosed = found.view.group == "creative", "diagnosis" in found.rows
    watched = [name for name in found.video_figures if name in watching.MAIN_RATES]

    def cells(row: Any) -> list[str]:
        shown = [written(name, getattr(row, name), currencies[row.currency]) for name in figures]
        return shown + [watching.written_share(getattr(row, name)) for name in watched]

    simulated = " Some counts are simulated." * found.simulated
    say(f"{found.days or 'All of the history'}. The goal is {found.goal}.{simulated}\n")
    rows = [["Total", *cells(row)] for row in found.totals.reset_index().itertuples()]
    for row in found.rows[:limit].itertuples():
        rows.append([row.name, *cells(row)])
        rows[-1] += [watching.diagnosis_of(row)] if diagnosed else []
        rows[-1] += [LABELS[row.status], found.reason(row)] if advised else []
    header = [found.view.group.capitalize(), *(NAMES[name] for name in figures)]
    header += [*(watching.NAMES[name] for name in watched), *["Diagnosis"] * diagnosed]
    print_table([*header, *["Action", "Why"] * advised], rows)
    if (more := len(found.rows) - limit) > 0:
        say(f"\nAnd {more:,} more. Raise --limit, or write them all with -o FILE.")


@click.command()
@click.option("-o", "--output", type=FILE, required=True, help="The HTML file to write.")
@goal_option
@click.option("--to", "last", type=DAY, metavar="DAY", help="By default, the counts' last day.")
@answering
def report(output: Path, goal: str | None, last: datetime | None, folder: Path) -> object:
    """Write a week's results, winners, waste, fatigue, tests and next steps as one page."""
    from adsee_engine.workflows.weekly_report import weekly_report

    week = weekly_report(Workspace(folder), last=last and last.date(), goal=goal)
    write_atomically(output, week.html.encode())
    say(f"Wrote {output}, for {week.days or 'counts with no dates'}.")
    return {"file": output, "days": week.days}


@click.command()
@click.argument(
    "metric", required=False, type=click.Choice([*METRICS, AUTOMATIC], case_sensitive=False)
)
@click.option("--target", type=float, help="A CTR as a share (0.02), a CPA, or a ROAS (3).")
@click.option("--currency", metavar="CODE", help="Of a target CPA, where the counts have several.")
@answering
def goal(metric: str | None, target: float | None, currency: str | None, folder: Path) -> object:
    """Show or choose what ads are judged by. With "auto", it is the best the counts support."""
    if not metric and (target is not None or currency):
        raise click.UsageError("Name the goal too, as in: adsee goal cpa --target 25")
    workspace = Workspace(folder, create=bool(metric))
    now = set_goal(workspace, metric, target, currency) if metric else workspace.query(read_goal)
    say(f"The goal is {now}{'' if now.chosen else ', the best that the counts support'}.")
    return now
