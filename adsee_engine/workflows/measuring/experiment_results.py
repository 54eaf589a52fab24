"""What a stored experiment shows: the same for the command line, the page and the report."""

from collections import defaultdict
from dataclasses import dataclass, replace

from adsee_engine.counts.arms import arm_key
from adsee_engine.counts.load import Load
from adsee_engine.counts.logs import with_arms_spelt_alike
from adsee_engine.errors import InputError
from adsee_engine.experiments.analysis import Analysis, Comparison, analyse
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.headline import side_by_side
from adsee_engine.experiments.per_ad import AdResult, ad_results
from adsee_engine.workflows.downloads import csv_bytes
from adsee_engine.workflows.enhancing.edit_words import DIRECTIONS
from adsee_engine.workflows.measuring.experiments import plan_of
from db.queries import experiment_counts
from db.queries.experiment_counts import ShownPicture
from db.queries.experiments import Experiment, StoredLoad, loads_of
from db.workspace import Workspace

CSV_HEADER = (
    "ad_id title category control treatment control_impressions control_clicks "
    "treatment_impressions treatment_clicks measured_lift low high predicted_lift simulated"
)


@dataclass(frozen=True)
class ExperimentResults:
    experiment: Experiment
    loads: list[StoredLoad]
    counts: Counts
    counted: Counts  # those that the verdict covers
    analysis: Analysis
    pictures: dict[tuple[str, str], ShownPicture]  # by ad and arm
    titles: dict[str, str]

    def counts_of(self, comparison: Comparison) -> Counts:
        return side_by_side(self.counted, comparison.control, comparison.treatment)

    def ads(self, comparison: Comparison) -> list[AdResult]:
        predicted = {
            ad_id: picture.predicted_lift
            for (ad_id, arm), picture in self.pictures.items()
            if arm == comparison.treatment and picture.predicted_lift is not None
        }
        return ad_results(self.counts_of(comparison), comparison.treatment, predicted)


def experiment_results(workspace: Workspace, experiment: Experiment) -> ExperimentResults:
    with workspace.read() as connection:
        loads = loads_of(connection, experiment.id)
        rows = experiment_counts.standing_counts(connection, experiment.id)
        categories = experiment_counts.ad_categories(connection, experiment.id)
        pictures = experiment_counts.shown_pictures(connection, experiment.id)
        titles = experiment_counts.ad_titles(connection, experiment.id)
    if not rows:
        raise InputError(f'Nothing has been loaded into "{experiment.name}" yet. Load a log first.')
    kinds = _edit_kinds(pictures)
    [log] = with_arms_spelt_alike([Load(rows, experiment.name)])
    rows = [
        c if c.category else c._replace(category=categories.get(c.ad_id, "")) for c in log.counts
    ]
    counts = Counts.of(rows, edit_kinds=[kinds.get(r.ad_id, "") for r in rows])
    plan = plan_of(experiment)
    awaited = []
    if plan.control and arm_key(plan.control) not in map(arm_key, counts.arm.names):
        # The control's own log may be yet to come, and the page must open so that it can be loaded.
        awaited = [f'The planned control, "{plan.control}", is not in the logs loaded so far.']
        plan = replace(plan, control=None)
    analysis = analyse(counts, plan)
    analysis = replace(analysis, warnings=[*awaited, *analysis.warnings])
    by_arm = {(picture.ad_id, picture.arm): picture for picture in pictures}
    later = analysis.later
    counted = counts[counts.first_day < later.first_day.toordinal()] if later else counts
    return ExperimentResults(experiment, loads, counts, counted, analysis, by_arm, titles)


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


def _edit_kinds(pictures: list[ShownPicture]) -> dict[str, str]:
    """Each edited ad's largest change, such as "smiles more"."""
    kinds = defaultdict(set)
    for picture in pictures:
        changes = [
            change
            for face in picture.coefficients
            for change in zip(picture.directions, face, strict=True)
        ]
        if changes:
            direction, size = max(changes, key=lambda change: abs(change[1]))
            words = DIRECTIONS.get(direction, ("", "a raw direction", "a raw direction"))
            kinds[picture.ad_id].add(words[2 if size > 0 else 1])
    return {ad: found.pop() if len(found) == 1 else "several edits" for ad, found in kinds.items()}
