"""The parts of an experiment's result."""

from functools import lru_cache

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from adsee_engine.experiments import exhibits, figures, wording
from adsee_engine.experiments.analysis import Comparison
from adsee_engine.experiments.per_ad import distributions
from adsee_engine.experiments.verdict import Outcome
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


def results_of(experiment: Experiment) -> ExperimentResults:
    return _results(experiment, session.workspace().stamp)


@lru_cache(maxsize=32)
def _results(experiment: Experiment, stamp: str) -> ExperimentResults:
    return experiment_results(session.workspace(), experiment)


def verdict(results: ExperimentResults, comparison: Comparison) -> None:
    said, simulated = comparison.verdict, results.experiment.simulated
    title = text.typed(f"In this simulation: {said.title}" if simulated else said.title, tag="h3")
    tone, reason = TONES[said.outcome], text.typed(said.reason)
    st.html(f'<div role="status" class="notice {tone}">{title}{reason}</div>')
    if comparison.p_value is None:
        return
    shown = {
        "Simulated lift" if simulated else "Measured lift": wording.percent(comparison.lift),
        "95% interval, for one look": wording.span(comparison.low, comparison.high),
        "Chance to win": wording.chance(comparison.chance_to_win),
        "p-value": wording.p_value(comparison.p_value),
    }
    for column, (label, value) in zip(st.columns([2, 3, 2, 2]), shown.items(), strict=True):
        column.metric(label, value, border=True)
    arms = f'"{comparison.treatment}" against "{comparison.control}".'
    days = " These figures stop at the planned end." if results.analysis.later else ""
    text.caption(f"{arms}{days} {comparison.explanation}")


def exhibit(shown: exhibits.Exhibit, figure: go.Figure | None = None) -> None:
    text.heading(shown.title, shown.about)
    if figure is not None:
        show_chart(figure, height=figure.layout.height or 300)
    text.table(shown.header, shown.rows)


def summary(results: ExperimentResults, comparison: Comparison) -> None:
    later = results.analysis.later
    if daily := figures.daily_figure(results.counts, comparison, COLOURS, later):
        about = "All ads pooled, so these also move with what the server chose to show."
        shaded = " The shaded days came after the planned end." if later else ""
        text.heading("Day by day", about + shaded)
        show_chart(daily, height=280)
    exhibit(exhibits.arms_exhibit(results.analysis))
    if later:
        exhibit(exhibits.later_exhibit(later))
    if comparison.p_value is not None:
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
            "Title": results.titles.get(ad.ad_id),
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
