"""How an ad was delivered: over time, and by audience and placement."""

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.counts.effect import Totals
from dashboard import session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import show_chart
from db.queries.ad_counts import totals_by_currency
from db.queries.ad_details import DeliveryPart, delivery_by, own_details
from db.queries.library import Ad


def delivery(ad: Ad) -> None:
    if not ad.impressions:
        text.empty_state("No delivery yet", "Import a table with this ad's impressions and clicks.")
        return
    periods = sorted(p for p in session.query(delivery_by, ad.ad_id, "date") if any(p.labels))
    if len(periods) > 1:
        _over_time(periods, " (simulated)" if ad.simulated else "")
    else:
        text.caption("Import an export that is split by day to see this ad over time.")
    segments = session.query(delivery_by, ad.ad_id, "audience", "placement")
    if any(any(segment.labels) for segment in segments):
        header = ["Audience", "Placement", "Impressions", "Clicks", "Click rate"]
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


def _over_time(periods: list[DeliveryPart], label: str) -> None:
    dates = [period.labels[0] for period in periods]
    rates = [period.click_rate for period in periods]
    rate = go.Scatter(x=dates, y=rates, mode="lines+markers", line_color=palette.BLUE)
    shown = go.Bar(x=dates, y=[p.impressions for p in periods], marker_color=palette.SKY)
    charts = {"Click rate": (rate, ".2%"), "Impressions": (shown, ",")}
    for column, (name, (trace, form)) in zip(
        st.columns(2, gap="medium"), charts.items(), strict=True
    ):
        with column:
            text.heading(name + label)
            figure = go.Figure(trace.update(hovertemplate=f"%{{x}}: %{{y:{form}}}<extra></extra>"))
            figure.update_yaxes(tickformat=form, rangemode="tozero")
            figure.update_xaxes(tickformat="%d %b", dtick="D1" if len(dates) < 8 else None)
            show_chart(figure, height=260)
