"""How an ad was delivered: over time, and by audience and placement."""

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.counts.effect import Totals
from dashboard import session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import show_chart
from db.queries.ad_counts import totals_by_currency
from db.queries.ad_details import (
    DeliveryPeriod,
    DeliverySegment,
    delivery_by_date,
    delivery_by_segment,
    own_details,
)
from db.queries.library import Ad


def delivery(ad: Ad) -> None:
    if not ad.impressions:
        text.empty_state("No delivery yet", "Import a table with this ad's impressions and clicks.")
        return
    periods = session.query(delivery_by_date, ad.ad_id)
    if len(periods) > 1:
        _over_time(periods, " (simulated)" if ad.simulated else "")
    else:
        text.caption("Import an export that is split by day to see this ad over time.")
    segments = session.query(delivery_by_segment, ad.ad_id)
    if any(segment.audience or segment.placement for segment in segments):
        header = ["Audience", "Placement", "Impressions", "Clicks", "Click rate"]
        text.table(header, map(_segment_row, segments))
    totals = Totals.of(session.query(totals_by_currency, ad.ad_id)).cells()
    facts = [(name, totals[name]) for name in ("Spend", "Conversions", "Revenue") if totals[name]]
    if facts := facts + list(session.query(own_details, ad.ad_id).items()):
        text.heading("Also in your tables" + " (simulated)" * ad.simulated)
        text.table(["Column", "Value"], facts)


def _segment_row(segment: DeliverySegment) -> list[str]:
    audience, placement, impressions, clicks = segment
    names = [audience or numbers.NONE, placement or numbers.NONE]
    rate = clicks / impressions if impressions else None
    return [*names, f"{impressions:,}", f"{clicks:,}", numbers.rate(rate)]


def _over_time(periods: list[DeliveryPeriod], label: str) -> None:
    dates = [period.date for period in periods]
    rates = [p.clicks / p.impressions if p.impressions else None for p in periods]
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
