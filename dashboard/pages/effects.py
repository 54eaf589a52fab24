"""What variants do: their predicted lift, the directions that win, and what tests measured."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.editing.variant import CHANGES, change_named
from adsee_engine.faces.names import MEASURES
from adsee_engine.workflows.edit import strip_of_ad
from adsee_engine.workflows.effects import (
    TRIAL_ADS,
    Effects,
    MeasuredChange,
    Spread,
    effects,
    start_trials,
)
from dashboard import navigation, session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import chart_text, show_chart
from dashboard.components.job_status import (
    ask_worker,
    progress_bar,
    redraw_as_work_lands,
    running_jobs,
)
from db.queries.effects import editable_sample
from db.queries.goal import read_goal
from db.queries.library import get_ads
from db.queries.settings import read_settings

STRIPS = "See a direction"
SHOWN_CATEGORIES = 20
ALL = "All categories"


def show() -> None:
    about = "What the searches propose, and what your tests have confirmed."
    text.title("What variants do", f"{about} {session.query(read_goal).clicks_only}".strip())
    found = session.query(effects)
    views = {
        "Predicted lift": lambda: _predicted(found),
        "Directions": lambda: _directions(found),
        "Measured in tests": lambda: _measured(found),
        STRIPS: _strips,
    }
    if navigation.tabs(views) != STRIPS:
        redraw_as_work_lands()


def _label(direction: str) -> str:
    return change_named(direction).label


def _basis(found: Effects) -> str:
    return (
        "Predicted from simulated clicks, not measured."
        if found.simulated
        else "Predicted, not measured."
    )


def _predicted(found: Effects) -> None:
    if found.kinds:
        text.table(
            ["Kind of variant", "Proposed", "With evidence", "Recommended"],
            [(kind.capitalize(), *counts) for kind, *counts in map(astuple, found.kinds)],
        )
    if found.unpredicted:
        text.notice(
            f"No lift is predicted for {numbers.count(found.unpredicted, 'proposed variant')}. "
            "A test will show what each kind of change earns."
        )
    if found.unpredicted and not (found.predicted and found.predicted.mean):
        return
    if not (overall := found.predicted):
        advice = "Train a model and enhance some ads, and their predicted lifts show here."
        navigation.lead_on("No predictions yet", advice, "ads", "Choose ads")
        return
    left, right = st.columns(2, gap="large")
    with left:
        text.heading(
            f"{numbers.lift(overall.mean)} on average, over {numbers.count(overall.ads, 'ad')}",
            f"{_basis(found)} An ad whose original was kept counts as zero.",
        )
        middles, counts = zip(*found.histogram, strict=True)
        bars = go.Bar(x=middles, y=counts, hovertemplate="%{y} near %{x:+.1%}<extra></extra>")
        show_chart(go.Figure(bars).update_xaxes(tickformat="+.0%").update_yaxes(title="Ads"))
    with right:
        largest = sorted(found.by_category, key=lambda each: -each.ads)[:SHOWN_CATEGORIES]
        text.heading("By category", "Each box holds half of the ads, and its whiskers nine in ten.")
        shown = [each for each in found.by_category if each in largest]
        if shown:
            _boxes(shown, [f"{chart_text(s.name.capitalize())} ({s.ads})" for s in shown])
        else:
            text.caption("These ads have no categories.")


def _directions(found: Effects) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        text.heading(
            "What the proposed variants change", "Each change's mean size, within its kind."
        )
        if sizes := found.coefficients[::-1]:
            bars = go.Bar(
                x=[each.mean for each in sizes],
                y=[_label(each.name) for each in sizes],
                orientation="h",
                hovertemplate="%{y}: %{x:+.2f}<extra></extra>",
            )
            figure = go.Figure(bars).update_xaxes(tickformat="+.1f", zeroline=True)
            show_chart(figure, height=max(320, 22 * len(sizes)))
            text.caption("Positive is more: wider, higher, brighter, closer, or to the right.")
        else:
            text.caption("No variant has been proposed yet.")
    with right:
        text.heading("One direction at a time", _basis(found))
        if alone := found.one_at_a_time:
            _boxes(alone, [f"{_label(s.name)} ({found.best_sizes[s.name]:+.1f})" for s in alone])
            text.caption(f"On {numbers.count(alone[0].ads, 'ad')}, with the mean size chosen.")
        if running := [job for job in running_jobs() if job.kind == "trials"]:
            progress_bar(running[0])
        elif st.button(f"Try each direction on {TRIAL_ADS} ads"):
            start_trials(session.workspace())
            st.rerun()


def _boxes(spreads: Sequence[Spread], labels: Sequence[str]) -> None:
    names = ("lowerfence", "q1", "median", "q3", "upperfence")
    edges = dict(zip(names, zip(*(each.quantiles for each in spreads), strict=True), strict=True))
    figure = go.Figure(go.Box(y=labels, orientation="h", hoverinfo="x", **edges))
    figure.update_xaxes(tickformat="+.0%", hoverformat="+.1%", zeroline=True, rangemode="tozero")
    show_chart(figure.update_yaxes(autorange="reversed"), height=max(320, 26 * len(spreads)))


def _measured(found: Effects) -> None:
    if not found.measured:
        advice = "Export some variants, run them beside their originals, and load the report."
        navigation.lead_on(
            "No variant has been tested yet", advice, "experiments", "Open Experiments"
        )
        return
    categories = dict.fromkeys(change.category or ALL for change in found.measured)
    category = st.selectbox("Category", categories, width=280)
    text.heading(
        "Lift for one unit of each change",
        "Pooled over every experiment, with 95% intervals. It steers the next search.",
    )
    text.badges([text.SIMULATED] if found.measured_simulated else [])
    _intervals([change for change in found.measured if (change.category or ALL) == category])


def _intervals(changes: Sequence[MeasuredChange]) -> None:
    highs = [change.high or 0 for change in changes]
    points = go.Scatter(
        x=[change.lift for change in changes],
        y=[
            f"{change_named(n.direction).more.capitalize()} ({numbers.count(n.pairs, 'pair')})"
            for n in changes
        ],
        mode="markers",
        marker={
            "size": 10,
            "color": [_colour(n.low, h) for n, h in zip(changes, highs, strict=True)],
        },
        error_x={
            "array": [high - n.lift for n, high in zip(changes, highs, strict=True)],
            "arrayminus": [change.lift - change.low for change in changes],
            "color": palette.GREY,
        },
        hovertemplate="%{x:+.1%}<extra></extra>",
    )
    figure = go.Figure(points).add_vline(0, line_color=palette.GREY, line_width=1)
    show_chart(figure.update_xaxes(tickformat="+.0%").update_yaxes(autorange="reversed"))


def _colour(low: float, high: float) -> str:
    return palette.BETTER if low > 0 else palette.WORSE if high < 0 else palette.GREY


def _strips() -> None:
    ads = {ad.ad_id: ad for ad in session.query(get_ads, tuple(session.query(editable_sample, 50)))}
    if not ads:
        navigation.lead_on("No faces yet", "Import some ads with faces.", "import", "Import ads")
        return
    offered = MEASURES if session.query(read_settings).commercial else CHANGES
    with st.container(horizontal=True):
        ad_id = st.selectbox("Ad", ads, format_func=lambda key: f"{ads[key].label} ({key})")
        direction = st.selectbox("Direction", offered, format_func=_label)
    jpeg = ask_worker(partial(strip_of_ad, ad_id=ad_id, direction=direction), doing="Rendering")
    st.image(jpeg, width="stretch")
    text.caption(
        "For study only. The paper's raw directions replace the person with a generated one, and "
        "may change skin tone, sex and age."
        if direction not in MEASURES
        else "For study only. Variants usually stay within ±1, and the guard would refuse the ends."
    )
