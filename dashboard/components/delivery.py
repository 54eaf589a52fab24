"""How an ad was delivered: over time, and by audience and placement."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise
from statistics import median_low

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import ArrayLike

from adsee_engine.counts.effect import Totals
from adsee_engine.workflows.wear import Wear, wear_of
from dashboard import session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import show_chart
from db.queries.ad_counts import totals_by_currency
from db.queries.ad_details import DeliveryPart, delivery_by, own_details
from db.queries.library import Ad

LONGEST_GAP = 7  # in the usual steps between dates; a longer one is drawn as this, and left open
MOST_TICKS = 5


def delivery(ad: Ad) -> None:
    if not ad.impressions:
        text.empty_state("No delivery yet", "Import a table with this ad's impressions and clicks.")
        return
    periods = sorted(p for p in session.query(delivery_by, ad.ad_id, "date") if any(p.labels))
    if len(periods) > 1:
        with st.spinner("Comparing with your other ads…"):
            wear = wear_of(session.workspace(), ad.ad_id)
        if wear.finding:
            text.notice(wear.finding, kind="warning")
        _over_time(periods, wear, " (simulated)" if ad.simulated else "")
    else:
        text.caption("Import an export that is split by day to see this ad over time.")
    segments = session.query(delivery_by, ad.ad_id, "audience", "placement")
    if any(any(segment.labels) for segment in segments):
        header = ["Audience", "Placement", "Impressions", "Clicks", "CTR"]
        text.table(header, map(_segment_row, segments))
    totals = Totals.of(session.query(totals_by_currency, ad.ad_id)).cells()
    facts = [(name, totals[name]) for name in ("Spend", "Conversions", "Revenue") if totals[name]]
    if facts := facts + list(session.query(own_details, ad.ad_id).items()):
        text.heading("Also in your tables" + " (simulated)" * ad.simulated)
        text.table(["Column", "Value"], facts)


def _segment_row(segment: DeliveryPart) -> list[str]:
    names = [label or numbers.NONE for label in segment.labels]
    counts = [f"{segment.impressions:,}", f"{segment.clicks:,}"]
    return [*names, *counts, numbers.rate(segment.click_rate)]


def _over_time(periods: list[DeliveryPart], wear: Wear, label: str) -> None:
    dates: list[date] = [period.labels[0] for period in periods]
    steps = [(later - earlier).days for earlier, later in pairwise(dates)]
    longest = LONGEST_GAP * median_low(steps)
    places = list(accumulate((min(step, longest) for step in steps), initial=0))
    years = " %Y" * (dates[0].year != dates[-1].year)
    names = [f"{day.day} {day:%b{years}}" for day in dates]
    starts = [0, *(at for at, step in enumerate(steps, start=1) if step > longest)]
    rates = [period.click_rate for period in periods]
    rate = [
        go.Scatter(x=places[run], y=rates[run], customdata=names[run], mode="lines+markers")
        for run in map(slice, starts, [*starts[1:], None])
    ]
    shown = [go.Bar(x=places, y=[period.impressions for period in periods], customdata=names)]
    charts = {"CTR": (rate, ".2%", palette.BLUE), "Impressions": (shown, ",", palette.SKY)}
    days = [day.toordinal() for day in dates]
    at = np.interp([day.toordinal() for day in wear.middles], days, places)
    if wear.frequency.notna().sum() > 1:
        line = go.Scatter(x=at, y=wear.frequency, customdata=wear.names, mode="lines+markers")
        charts["Frequency"] = ([line], ".2f", palette.PURPLE)
    marked = _marked(places, starts)
    for column, (name, (traces, form, colour)) in zip(
        st.columns(len(charts), gap="medium"), charts.items(), strict=True
    ):
        with column:
            text.heading(name + label)
            hover = f"%{{customdata}}: %{{y:{form}}}<extra></extra>"
            figure = go.Figure(traces).update_traces(hovertemplate=hover, marker_color=colour)
            if name == "CTR" and wear.finding:
                figure.update_traces(showlegend=False).add_trace(paced_line(at, wear.paced))
            else:
                figure.update_layout(showlegend=False)
            figure.update_yaxes(tickformat=form, rangemode="tozero")
            figure.update_xaxes(
                tickvals=[places[at] for at in marked],
                ticktext=[names[at] for at in marked],
                zeroline=False,
            )
            show_chart(figure, height=260)
    if len(starts) > 1:
        text.caption("A long time with no counts is drawn as a short gap.")


def paced_line(x: ArrayLike, rates: ArrayLike) -> go.Scatter:
    return go.Scatter(
        x=x,
        y=rates,
        name="Had it kept pace with your other ads",
        mode="lines",
        line={"color": palette.ORANGE, "dash": "dash"},
        hovertemplate="Had it kept pace: %{y:.2%}<extra></extra>",
        showlegend=True,
    )


def _marked(places: Sequence[int], starts: Sequence[int]) -> list[int]:
    """Which dates the axis names: the first after each gap, then others that there is room for."""
    marked: list[int] = []
    for at in (*starts, *range(len(places))):
        if all(abs(places[at] - places[other]) > places[-1] / MOST_TICKS for other in marked):
            marked.append(at)
    return sorted(marked)
