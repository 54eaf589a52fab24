"""The parts of an experiment's result."""

from functools import lru_cache

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from adsee_engine.experiments import exhibits, figures, wording
from adsee_engine.experiments.analysis import Comparison
from adsee_engine.experiments.per_ad import distributions
from adsee_engine.experiments.verdict import Outcome, Verdict
from adsee_engine.goal import METRICS
from adsee_engine.workflows.experiment_results import (
    ExperimentResults,
    experiment_results,
)
from dashboard import session
from dashboard.components import numbers, palette, pictures, text
from dashboard.components.charts import show_chart
from db.queries.experiments import Experiment

COLOURS = figures.Colours(palette.CONTROL, palette.EDITED, palette.GREY)
TONES: dict[Outcome, text.Tone] = {
    Outcome.BETTER: "green",
    Outcome.WORSE: "red",
    Outcome.NO_DIFFERENCE: "gray",
    Outcome.KEEP_RUNNING: "blue",
    Outcome.NO_COMPARISON: "gray",
}


def tone_of(said: Verdict) -> text.Tone:
    return "orange" if said.at_a_cost and said.outcome is not Outcome.WORSE else TONES[said.outcome]


def results_of(experiment: Experiment) -> ExperimentResults:
    return _results(experiment, session.workspace().stamp)


@lru_cache(maxsize=32)
def _results(experiment: Experiment, stamp: str) -> ExperimentResults:
    return experiment_results(session.workspace(), experiment)


def verdict(results: ExperimentResults, comparison: Comparison) -> None:
    said, simulated = comparison.verdict, results.experiment.simulated
    title = text.typed(f"In this simulation: {said.title}" if simulated else said.title, tag="h3")
    tone, reason = tone_of(said), text.typed(said.reason)
    st.html(f'<div role="status" class="notice {tone}">{title}{reason}</div>')
    analysis, changed = results.analysis, exhibits.figures_exhibit(comparison)
    shown = [(name, change, f"95%: {interval}") for name, change, interval in changed.rows]
    for arm in (arm for arm in analysis.ranking if arm.arm == comparison.treatment):
        by = f"by {METRICS[analysis.goal].label}"
        shown.append(("Chance of being best", wording.chance(arm.chance_best), by))
    if not shown:
        return
    for column, (label, value, about) in zip(st.columns(len(shown)), shown, strict=True):
        column.metric(label, value, about, delta_color="off", delta_arrow="off", border=True)
    source = "Simulated" if simulated else "Measured"
    days = " These figures stop at the planned end." if analysis.later else ""
    text.caption(f"{source}: {changed.title}.{days} {changed.about}")


def exhibit(shown: exhibits.Exhibit, figure: go.Figure | None = None) -> None:
    text.heading(shown.title, shown.about)
    if figure is not None:
        show_chart(figure, height=figure.layout.height or 300)
    text.table(shown.header, shown.rows)


def summary(results: ExperimentResults, comparison: Comparison) -> None:
    later = results.analysis.later
    if ranking := exhibits.ranking_exhibit(results.analysis):
        exhibit(ranking)
    if daily := figures.daily_figure(results.counts, comparison, COLOURS, later):
        about = "All ads pooled, so these also move with what the server chose to show."
        shaded = " The shaded days came after the planned end." if later else ""
        text.heading("Day by day", about + shaded)
        show_chart(daily, height=280)
    exhibit(exhibits.arms_exhibit(results.analysis))
    if later:
        exhibit(exhibits.later_exhibit(later))


def tests(results: ExperimentResults, comparison: Comparison) -> None:
    if comparison.p_value is None:
        text.empty_state("No tests", "There are no clicks to compare yet.")
    else:
        exhibit(exhibits.tests_exhibit(comparison))


def breakdown(results: ExperimentResults, comparison: Comparison) -> None:
    found = exhibits.segment_exhibits(comparison)
    for shown, segments in found:
        exhibit(shown, figures.segment_figure(segments, COLOURS))
    if not found:
        text.empty_state(
            "No categories",
            "Choose a category column when you load a log, or import these ads with categories.",
        )


def spread(results: ExperimentResults, comparison: Comparison) -> None:
    if found := distributions(results.counts_of(comparison), comparison.treatment):
        figure = figures.distribution_figure(found, comparison, COLOURS)
        exhibit(exhibits.distributions_exhibit(found), figure)
    else:
        text.empty_state("Too few ads", "Distributions need at least five ads in each arm.")


def ads(results: ExperimentResults, comparison: Comparison) -> None:
    found = [ad for ad in results.ads(comparison) if ad.ad_id]
    if not found:
        text.empty_state("No ads", "Choose an ad column when you load a log.")
        return

    def picture(ad_id: str, arm: str) -> str | None:
        shown = results.pictures.get((ad_id, arm))
        return pictures.url(shown.creative_hash) if shown and shown.creative_hash else None

    lift = "Simulated lift" if results.experiment.simulated else "Measured lift"
    table = pd.DataFrame(
        {
            "Control": picture(ad.ad_id, comparison.control),
            "Treatment": picture(ad.ad_id, comparison.treatment),
            "Ad": ad.ad_id,
            lift: numbers.in_percent(ad.lift),
            "95% interval": wording.span(ad.low, ad.high),
            "Predicted lift": numbers.in_percent(ad.predicted_lift),
            "Control clicks": f"{ad.control_clicks:,} / {ad.control_impressions:,}",
            "Treatment clicks": f"{ad.treatment_clicks:,} / {ad.treatment_impressions:,}",
            "Category": ad.category or None,
            "Headline": results.titles.get(ad.ad_id),
        }
        # Ads with both pictures lead.
        for ad in sorted(
            found, key=lambda ad: (ad.ad_id, comparison.treatment) not in results.pictures
        )
    ).dropna(axis="columns", how="all")
    text.heading(
        numbers.count(len(found), "ad") + ", up to the planned end" * bool(results.analysis.later),
        "Click a heading to sort. One ad's lift is mostly chance unless it has hundreds of clicks.",
    )
    st.dataframe(
        table,
        column_config={
            **dict.fromkeys(["Control", "Treatment"], st.column_config.ImageColumn(width=96)),
            **dict.fromkeys(
                [lift, "Predicted lift"], st.column_config.NumberColumn(format="%+.1f%%")
            ),
        },
        hide_index=True,
        row_height=64 if results.pictures else None,
        height=520 if len(table) > 7 else "content",
        placeholder=numbers.NONE,
    )
    if figure := figures.prediction_figure(found, COLOURS):
        text.heading(
            f"Predicted against {lift.lower()}",
            "Dots scatter widely by chance. Look at whether the large ones follow the line.",
        )
        show_chart(figure, height=360)
