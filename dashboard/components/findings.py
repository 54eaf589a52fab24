"""Click rate by bin of a feature and by visual cluster, each with example ads."""

from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.features.multimedia.names import Feature
from adsee_engine.performance.associations import Rate
from adsee_engine.performance.insights import Finding, Insights
from adsee_engine.workflows.read_ads import start_reading
from dashboard import session
from dashboard.components import numbers, palette, pictures, text
from dashboard.components.charts import show_chart
from dashboard.components.job_status import redraw_as_work_lands, running_jobs
from db.queries.library import get_ads

CLEAR: text.Badge = ("Clear association", "blue")
CHANCE: text.Badge = ("Could be chance", "gray")
SHAPES = {
    "rises": "Higher values go with more clicks",
    "falls": "Higher values go with fewer clicks",
    "peaks": "Middling values go with more clicks",
    "dips": "Middling values go with fewer clicks",
}
_AXIS_WIDTH = 56  # pixels; the examples below start as far in, so each stands under its bin


def verdict(finding: Finding) -> str:
    return SHAPES[finding.shape] if finding.clear else "No clear association"


def feature_bins(insights: Insights, finding: Finding) -> None:
    bins = insights.bins(finding.feature)
    p = "p < 0.001" if finding.p_value < 0.001 else f"p = {finding.p_value:.2g}"
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading(finding.feature.label, f"{verdict(finding)} (corrected {p}).")
        st.html(text.badges_html([CLEAR if finding.clear else CHANCE]), width="content")
    names = [value_range(finding.feature, each.least, each.most) for each in bins]
    _chart(names, [b.rate for b in bins], [finding.clear] * len(bins), insights.evidence.usual)
    columns = "".join(
        f'<div class="bin">{_figures(b.rate)}{_examples(b.examples)}</div>' for b in bins
    )
    st.html(f'<div class="bins" style="margin-left:{_AXIS_WIDTH}px">{columns}</div>')


def clusters(insights: Insights) -> None:
    found, usual = insights.clusters, insights.evidence.usual
    if len(found) < 2:
        advice = "Clusters form once there are about 40 different pictures."
        text.empty_state("Too few pictures to group", advice)
        return
    text.caption("Ads grouped by their colours, texture and layout alone. Clicks played no part.")
    names = [f"Cluster {number}" for number in range(1, len(found) + 1)]
    _chart(names, [each.rate for each in found], [each.clear for each in found], usual)
    cards = []
    for name, cluster in zip(names, found, strict=True):
        side = "Above" if cluster.rate.rate > usual else "Below"
        badge: text.Badge = (f"{side} the rest", "blue") if cluster.clear else CHANCE
        traits = "".join(
            f'<span class="muted">{escape(feature.label)}: {"high" if high else "low"}</span>'
            for feature, high in cluster.traits
        )
        cards.append(
            f'<div class="card cluster"><div class="figures"><b>{name}</b>'
            f"{text.badges_html([badge])}</div>{_examples(cluster.examples)}"
            f"{_figures(cluster.rate)}<div>{traits}</div></div>"
        )
    st.html(f'<div class="cards clusters">{"".join(cards)}</div>')


def value_range(feature: Feature, least: float, most: float) -> str:
    return " to ".join(dict.fromkeys(map(feature.written, (least, most))))


def unread_state(headline: str) -> None:
    """An empty state for pictures whose features are missing, with a way to get them."""
    with st.container(key="lead-on", horizontal_alignment="center"):
        if running_jobs():
            text.empty_state(headline, "AdSEE is working. This page fills in as it goes.")
        else:
            text.empty_state(headline, "Reading measures colours, layout and lettering.")
            if st.button("Read the pictures"):
                start_reading(session.workspace())
                st.rerun()
    redraw_as_work_lands()


def _chart(names: list[str], rates: list[Rate], clear: list[bool], usual: float) -> None:
    """Rates with no interval are hollow. A very wide interval runs off the top."""
    figure = go.Figure()
    for place, (rate, sure) in enumerate(zip(rates, clear, strict=True)):
        colour, ends = palette.BLUE if sure else palette.GREY, (rate.low or 0, rate.high or 0)
        figure.add_scatter(
            x=[place],
            y=[rate.rate],
            mode="markers",
            marker={"color": colour, "size": 12, "symbol": "circle" if ends[1] else "circle-open"},
            error_y={
                "array": [ends[1] - rate.rate],
                "arrayminus": [rate.rate - ends[0]],
                "visible": rate.high is not None,
                "color": colour,
            },
            hovertext=f"{names[place]}: {numbers.rate(rate.rate)}, {_interval(rate)}<br>"
            f"All their clicks over all their impressions: {numbers.rate(rate.pooled)}",
            hoverinfo="text",
            showlegend=False,
        )
    figure.add_hline(
        usual,
        line={"dash": "dot", "width": 1, "color": palette.GREY},
        annotation_text="All ads",
        annotation_font_color=palette.GREY,
    )
    bottom = min(rate.low or rate.rate for rate in rates)
    top = max(max(rate.rate, min(rate.high or 0, 2 * rate.rate + usual)) for rate in rates)
    figure.update_yaxes(
        tickformat=".3~p", range=[0.85 * bottom, 1.08 * top or 0.01], fixedrange=True
    )
    figure.update_xaxes(
        tickvals=list(range(len(names))),
        ticktext=names,
        range=[-0.5, len(names) - 0.5],
        fixedrange=True,
    )
    figure.update_yaxes(title="Click rate and 95% interval")
    show_chart(figure, height=270)


def _interval(rate: Rate) -> str:
    if rate.high is None:
        return "too few to judge"
    return f"{numbers.rate(rate.low)} to {numbers.rate(rate.high)}"


def _figures(rate: Rate) -> str:
    return (
        f"<div><b>{numbers.rate(rate.rate)}</b> · {numbers.count(rate.ads, 'ad')}"
        f'<span class="muted">{_interval(rate)}</span></div>'
    )


def _examples(ad_ids: Sequence[str]) -> str:
    links = "".join(
        f'<a href="ad?{urlencode({"id": ad.ad_id})}" title="{escape(ad.label)}">'
        f"{pictures.frame_html(pictures.url(ad.creative_hash), alt=ad.label, height=72)}</a>"
        for ad in session.query(get_ads, tuple(ad_ids))
        if ad.creative_hash
    )
    return f'<div class="examples">{links}</div>'
