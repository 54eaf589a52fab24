"""A week's results in one file, for someone who will not open the dashboard."""

import base64
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from adsee_engine.errors import InputError
from adsee_engine.goal import written
from adsee_engine.performance import ranking, watching
from adsee_engine.performance.periods import DateRange, day_name
from adsee_engine.performance.reasons import rough_money
from adsee_engine.workflows.advice import AccountCounts, account_of
from adsee_engine.workflows.experiment_results import ExperimentResults, experiment_results
from adsee_engine.workflows.performance import Performance, performance
from adsee_engine.workflows.performance_view import View
from db.queries.experiments import list_experiments, loads_of
from db.queries.overview import standing
from db.workspace import Workspace

MOST_CREATIVES, MOST_TESTS, CHARTED_WEEKS = 5, 3, 8


@dataclass(frozen=True)
class WeeklyReport:
    days: DateRange | None
    html: str


def weekly_report(
    workspace: Workspace, *, last: date | None = None, goal: str | None = None
) -> WeeklyReport:
    """Of the seven days up to `last`, or of the whole rows that hold them. Each currency has its
    own part."""
    account = account_of(workspace)
    if account.periods.sums.empty:
        raise InputError("There are no counts to report on. Import an export (`adsee import`).")
    extent = account.periods.extent
    days = account.periods.latest(7, last or extent.last) if extent else None
    view = View(goal, days.first, days.last) if days else View(goal, last=last)
    parts = [performance(workspace, replace(view, currency=c)) for c in account.currencies]
    if not (parts := [part for part in parts if len(part.rows)]):
        raise InputError(f"There are no counts up to {last}. They cover {extent}.")

    def thumbnail(row: Any) -> str | None:
        if not isinstance(row.creative_hash, str):
            return None
        path = workspace.files.thumbnail_path(row.creative_hash)
        return base64.b64encode(path.read_bytes()).decode() if path.exists() else None

    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    html = template.render(
        parts=parts,
        days=days,
        today=date.today(),
        tests=_tests(workspace),
        work=workspace.query(standing),
        most=MOST_CREATIVES,
        summary=_summary,
        weeks=lambda part: _weeks(account, part),
        thumbnail=thumbnail,
        ranking=ranking,
        watching=watching,
        written=written,
        rough_money=rough_money,
    )
    return WeeklyReport(days, html)


def _summary(part: Performance) -> str:
    total, goal = part.totals.iloc[0], part.goal

    def figure(name: str) -> str:
        return written(name, total[name], part.view.currency)

    outlay = f"{figure('impressions')} impressions" if pd.isna(total.spend) else figure("spend")
    result = figure(goal.result) + (" of revenue" if goal.metric == "roas" else f" {goal.result}")
    if pd.isna(total[goal.result]):
        return f"{outlay} brought {figure('clicks')} clicks."
    said = f"{outlay} brought {result}, a {goal.label} of {figure(goal.metric)}."
    if pd.isna(change := total[f"{goal.metric}_change"]):
        return said
    better = ranking.is_better(goal.metric, change)
    way = (
        "the same as"
        if better is None
        else f"{abs(change):.0%} {'better' if better else 'worse'} than"
    )
    return f"{said} That is {way} the {'week' if len(part.before or ()) == 7 else 'period'} before."


def _weeks(account: AccountCounts, part: Performance) -> pd.DataFrame:
    """Its currency's figures for this period and those before, the oldest first."""
    found: dict[str, pd.Series] = {}
    days = part.days
    while days and len(found) < CHARTED_WEEKS:
        counts = ranking.with_paid(account.numbered(account.periods.within(days)))
        found[day_name(days.last)] = ranking.summed(counts).reindex(part.totals.index).iloc[0]
        days = account.periods.before(days)
    return pd.DataFrame(found).T[::-1]


def _tests(workspace: Workspace) -> list[ExperimentResults]:
    with workspace.read() as connection:
        loaded = [each for each in list_experiments(connection) if loads_of(connection, each.id)]
    return [experiment_results(workspace, each) for each in loaded[:MOST_TESTS]]
