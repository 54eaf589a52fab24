"""Ads with no history: the second paper's study of what pictures add to a click model."""

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.prediction.placement import words
from adsee_engine.prediction.placement.evaluation import RECALLS
from adsee_engine.prediction.placement.log import GROUPS
from adsee_engine.prediction.placement.words import Report
from dashboard import navigation, session
from dashboard.components import palette, text
from dashboard.components.charts import show_chart
from dashboard.components.job_status import redraw_as_work_lands
from db.queries.clicks import newest_click_model

COLOURS = dict(zip(words.VARIANTS, (palette.GREY, *palette.SERIES), strict=False))


def show() -> None:
    text.title(
        "Ads with no history", "Does a creative's look predict its clicks before it has run?"
    )
    if model := session.query(newest_click_model):
        if model.simulated:
            text.notice(words.SIMULATED, kind="warning")
        text.caption(words.learned_from(model.report))
        _results(model.report)
    else:
        advice = "Train on counts by ad, placement and audience, and the study shows here."
        navigation.lead_on("No study yet", advice, "clicks", "Go to Placements")
    redraw_as_work_lands()


def _results(report: Report) -> None:
    verdict, helped = words.verdict(report)
    text.notice(" ".join([verdict, *report["notes"]]), kind="success" if helped else "info")
    if judged := [name for name, tested in report["slices"].items() if tested["results"]]:
        name = st.segmented_control(
            "Tested on",
            judged,
            default="new_creative" if "new_creative" in judged else judged[0],
            format_func=words.SLICES.__getitem__,
            required=True,
        )
        _slice(report, str(name))
    new_ads, features = st.columns(2, gap="large")
    with new_ads:
        text.heading(
            "New ads by day", "Of those running, the share that is new since the test began."
        )
        if report["new_ads"]:
            _new_ads(report["new_ads"])
        else:
            text.empty_state("No days to show", "This needs a log with dates.")
    with features:
        _features(report)


def _slice(report: Report, name: str) -> None:
    tested = report["slices"][name]
    curves, gains = st.columns(2, gap="large")
    with curves:
        text.heading("Precision and recall", words.slice_size(tested))
        _curves(tested)
    if len(tested["results"]) > 1:
        with gains:
            text.heading("Gain over the baseline", "In precision-recall area, with 95% intervals.")
            _gains(tested["results"])
    text.table(*words.result_table(report, name))
    text.caption(" ".join([report["split"], *[words.ABOUT_TESTS] * (len(tested["results"]) > 1)]))


def _curves(tested: Report) -> None:
    figure = go.Figure(
        [
            go.Scatter(
                x=RECALLS,
                y=result["precisions"],
                name=words.VARIANTS[variant],
                mode="lines",
                line_color=COLOURS[variant],
            )
            for variant, result in tested["results"].items()
        ]
    )
    figure.add_hline(
        tested["clicks"] / tested["impressions"],
        line={"dash": "dot", "color": palette.GREY, "width": 1},
        annotation_text="A random order",
        annotation_position="top left",
    )
    figure.update_xaxes(title="Share of clicks found (recall)", tickformat=".0%")
    figure.update_yaxes(title="CTR so far (precision)", tickformat=".2~%")
    show_chart(figure.update_layout(hovermode="x unified"))


def _gains(results: Report) -> None:
    figure = go.Figure()
    for variant, result in results.items():
        if (gain := result["gain"]) is None:
            continue
        low, high = (gain if result[end] is None else result[end] for end in ("low", "high"))
        figure.add_scatter(
            x=[gain],
            y=[words.VARIANTS[variant]],
            error_x={"array": [high - gain], "arrayminus": [gain - low], "thickness": 2},
            text=[words.percent(gain)],
            textposition="top center",
            mode="markers+text",
            marker={"color": COLOURS[variant], "size": 11},
            hoverinfo="skip",
        )
    figure.add_vline(0, line={"color": palette.GREY, "width": 1})
    figure.update_xaxes(tickformat=".1~%", title="Change in area")
    figure.update_yaxes(range=[len(figure.data) - 0.5, -0.5])
    show_chart(figure.update_layout(showlegend=False))


def _new_ads(new: Report) -> None:
    figure = go.Figure(
        [
            go.Scatter(x=new["days"], y=shares, name=f"{level.capitalize()}s", mode="lines+markers")
            for level, shares in new["shares"].items()
        ]
    )
    if len(new["days"]) < 4:  # Plotly would mark the hours
        figure.update_xaxes(type="category")
    figure.update_yaxes(tickformat=".0%", rangemode="tozero")
    show_chart(figure.update_layout(hovermode="x unified", showlegend=True), height=280)


def _features(report: Report) -> None:
    text.heading("What it learns from", "Each group is also crossed with the others.")
    rows = [(GROUPS[group], names) for group, names in report["features"].items()]
    rows.append(("Selected picture features", words.selected_labels(report)))
    text.table(["Group", "Features"], [(group, ", ".join(names)) for group, names in rows if names])
    text.caption("\n".join(report["log_notes"]))
