"""What a stored experiment shows: the same for the command line, the page and the report."""

import base64
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from adsee_engine.counts.arms import arm_key, arm_spellings, respelt
from adsee_engine.editing.variant import phrase_for
from adsee_engine.errors import InputError
from adsee_engine.experiments import exhibits, figures, wording
from adsee_engine.experiments.analysis import Analysis, Comparison, analyse
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.headline import side_by_side
from adsee_engine.experiments.per_ad import AdResult, ad_results, distributions
from adsee_engine.goal import Goal
from adsee_engine.tables.writing import csv_bytes
from adsee_engine.workflows.experiments import plan_of
from db.queries import experiment_counts
from db.queries.experiment_counts import ShownVersion
from db.queries.experiments import Experiment, StoredLoad, loads_of
from db.queries.goal import read_goal
from db.workspace import Workspace

CSV_HEADER = (
    "ad_id title category control treatment control_impressions control_clicks "
    "treatment_impressions treatment_clicks measured_lift low high predicted_lift simulated"
)
COLOURS = figures.Colours("#0072B2", "#E69F00", "#8A919C")
MOST_ADS = 50  # each brings two pictures into the file


@dataclass(frozen=True)
class ExperimentResults:
    experiment: Experiment
    loads: list[StoredLoad]
    counts: Counts
    counted: Counts  # those that the verdict covers
    analysis: Analysis
    pictures: dict[tuple[str, str], ShownVersion]  # by ad and arm
    titles: dict[str, str]

    def counts_of(self, comparison: Comparison) -> Counts:
        return side_by_side(self.counted, comparison.control, comparison.treatment)

    def ads(self, comparison: Comparison) -> list[AdResult]:
        predicted = {
            ad_id: variant.predicted_lift
            for (ad_id, arm), (_, variant) in self.pictures.items()
            if arm == comparison.treatment and variant and variant.predicted_lift is not None
        }
        return ad_results(self.counts_of(comparison), comparison.treatment, predicted)


def experiment_results(
    workspace: Workspace, experiment: Experiment, goal: str | None = None
) -> ExperimentResults:
    """By the workspace's goal, unless another is named. With none, by what its own logs support."""
    with workspace.read() as connection:
        usual = read_goal(connection)
        goal = Goal(goal.lower()).metric if goal else usual.metric if usual != Goal() else None
        loads = loads_of(connection, experiment.id)
        rows = experiment_counts.standing_counts(connection, experiment.id)
        categories = experiment_counts.ad_categories(connection, experiment.id)
        pictures = experiment_counts.shown_by_arm(connection, experiment.id)
        titles = experiment_counts.ad_titles(connection, experiment.id)
    if not rows:
        raise InputError(
            f'Nothing has been loaded into "{experiment.name}" yet. Load a log first, or import '
            "a report in which its exported ads have run."
        )
    kinds = _edit_kinds(pictures)
    spelt = respelt(rows, arm_spellings(rows))
    rows = [c if c.category else c._replace(category=categories.get(c.ad_id, "")) for c in spelt]
    counts = Counts.of(rows, edit_kinds=[kinds.get(r.ad_id, "") for r in rows])
    plan = plan_of(experiment)
    awaited = []
    if plan.control and arm_key(plan.control) not in map(arm_key, counts.arm.names):
        # The control's own log may be yet to come, and the page must open so that it can be loaded.
        awaited = [f'The planned control, "{plan.control}", is not in the logs loaded so far.']
        plan = replace(plan, control=None)
    analysis = analyse(counts, plan, goal)
    analysis = replace(analysis, warnings=[*awaited, *analysis.warnings])
    later = analysis.later
    counted = counts[counts.first_day < later.first_day.toordinal()] if later else counts
    return ExperimentResults(experiment, loads, counts, counted, analysis, pictures, titles)


def results_csv(results: ExperimentResults) -> bytes:
    """A row for each ad and comparison, over the days that the verdict covers. A log with no ads
    has one for each comparison."""
    rows = (
        (
            ad.ad_id,
            results.titles.get(ad.ad_id, ""),
            ad.category,
            comparison.control,
            comparison.treatment,
            ad.control_impressions,
            ad.control_clicks,
            ad.treatment_impressions,
            ad.treatment_clicks,
            ad.lift,
            ad.low,
            ad.high,
            ad.predicted_lift,
            results.experiment.simulated,
        )
        for comparison in results.analysis.comparisons
        for ad in results.ads(comparison)
    )
    return csv_bytes(CSV_HEADER.split(), rows)


def _edit_kinds(shown: dict[tuple[str, str], ShownVersion]) -> dict[str, str]:
    """The largest change of each ad's variant, such as "smiles more"."""
    kinds = defaultdict(set)
    for (ad_id, _), (_, variant) in shown.items():
        if variant and variant.changes:
            kinds[ad_id].add(phrase_for(*max(variant.sizes.items(), key=lambda each: abs(each[1]))))
    return {ad: found.pop() if len(found) == 1 else "several edits" for ad, found in kinds.items()}


def report_html(workspace: Workspace, results: ExperimentResults) -> str:
    def thumbnail(ad_id: str, arm: str) -> str | None:
        picture = results.pictures.get((ad_id, arm))
        if picture is None or picture.creative_hash is None:
            return None
        path = workspace.files.thumbnail_path(picture.creative_hash)
        return base64.b64encode(path.read_bytes()).decode() if path.exists() else None

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["chart"] = _chart
    return environment.get_template("experiment_report.html").render(
        results=results,
        today=date.today(),
        colours=COLOURS,
        most_ads=MOST_ADS,
        plotly_js=get_plotlyjs(),
        exhibits=exhibits,
        figures=figures,
        wording=wording,
        distributions=distributions,
        thumbnail=thumbnail,
    )


def _chart(figure: go.Figure | None) -> str:
    if figure is None:
        return ""
    figure.update_layout(
        template="plotly_white",
        height=figure.layout.height or 320,
        margin={"l": 50, "r": 10, "t": 30, "b": 50},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )
    return figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
