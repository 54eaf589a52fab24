"""Insights: which looks go with more clicks. Every choice lives in the URL."""

from collections.abc import Callable, Sequence
from html import escape
from urllib.parse import urlencode

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.performance.associations import Rate
from adsee_engine.performance.insights import LEAST_ADS, Finding, Insights
from adsee_engine.workflows.insights import insights_of, read_library
from dashboard import navigation, session
from dashboard.components import numbers, palette, pictures, text
from dashboard.components.brief import brief
from dashboard.components.charts import show_chart
from dashboard.components.unread import unread_notice
from db.queries.goal import read_goal
from db.queries.library import get_ads
from db.queries.overview import standing

MOST_CATEGORIES = 1000
CLEAR: text.Badge = ("Clear association", "blue")
CHANCE: text.Badge = ("Could be chance", "gray")
_AXIS_WIDTH = 56  # pixels; the examples below start as far in, so each stands under its bin


def show() -> None:
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        text.title(
            "Insights",
            "What your ads show, set against their results. These are associations, not "
            "causes: only a test shows what a change would do.",
        )
    with st.spinner("Gathering the ads…"):
        library = read_library(session.workspace())
    if len(library.ads) < LEAST_ADS:
        advice = f"Insights need {LEAST_ADS} ads with impressions and clicks."
        navigation.lead_on("Too few ads yet", advice, "import", "Import ads")
        return
    category = top.selectbox(
        "Category",
        sorted(library.ads.category.value_counts().index[:MOST_CATEGORIES], key=str.casefold),
        index=None,
        placeholder="All categories",
        key="category",
        label_visibility="collapsed",
        width=220,
        bind="query-params",
    )
    ads = library.in_category(category)
    if len(ads) < LEAST_ADS:
        advice = f"Insights need {LEAST_ADS} ads with counts. Choose another."
        text.empty_state("Too few ads in this category", advice)
        return
    with st.container():
        if ads.simulated.any():
            warning = "The clicks are simulated, so this says nothing about real audiences."
            text.notice(warning, kind="warning")
        unread_notice(library.unread)
        if not session.query(standing).with_pictures:
            text.notice("Import the ads' pictures, and the brief can say what the good ones show.")
    navigation.tabs(
        {
            "Tags and faces": lambda: brief(category),
            "Features": lambda: _of_pictures(_features, insights_of(library, category)),
            "Visual clusters": lambda: _of_pictures(_clusters, insights_of(library, category)),
        }
    )


def _of_pictures(view: Callable[[Insights], None], insights: Insights | None) -> None:
    if insights is None:
        advice = f"This needs {LEAST_ADS} ads with counts and a picture that has been read."
        text.empty_state("Too few pictures", advice)
    else:
        if clicks_only := session.query(read_goal).clicks_only:
            text.caption(clicks_only)
        view(insights)
        text.caption(_method(insights))


def _features(insights: Insights) -> None:
    ranked = {finding.feature.label: finding for finding in insights.findings}
    if not ranked:
        text.empty_state("These ads all look alike", "No feature varies among their pictures.")
        return
    clear = sum(finding.clear for finding in insights.findings)
    text.notice(
        f"Among {len(insights.ad_ids):,} ads, {clear or 'none'} of the {len(ranked)} features that "
        f"vary {'go' if clear > 1 else 'goes'} with CTR more than chance would explain."
    )
    choices, detail = st.columns([1, 2.8], gap="medium")
    with choices.container(height=600):
        label = st.radio(
            "Strongest first",
            ranked,
            captions=[finding.verdict for finding in ranked.values()],
            key="feature",
            bind="query-params",
        )
    with detail:
        _feature_bins(insights, ranked[label])


def _method(insights: Insights) -> str:
    evidence = insights.evidence
    parts = [
        f"The evidence is {numbers.count(evidence.unit_count, 'independent unit')}: an ad is one "
        "however often it was shown, and so are near-copies, or a small campaign, together."
    ]
    if evidence.levelled:
        parts.append(
            f"In {numbers.count(evidence.levelled, 'larger campaign')}, each ad is compared with "
            "its own campaign, so that targeting is not taken for taste. Point at a dot for the "
            "rate as delivered."
        )
    return " ".join(parts)


def _feature_bins(insights: Insights, finding: Finding) -> None:
    bins = insights.bins(finding.feature)
    p = "p < 0.001" if finding.p_value < 0.001 else f"p = {finding.p_value:.2g}"
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading(finding.feature.label, f"{finding.verdict} (corrected {p}).")
        st.html(text.badges_html([CLEAR if finding.clear else CHANCE]), width="content")
    names = [finding.feature.written_range(each.least, each.most) for each in bins]
    _chart(names, [b.rate for b in bins], [finding.clear] * len(bins), insights.evidence.usual)
    columns = "".join(
        f'<div class="bin">{_figures(b.rate)}{_examples(b.examples)}</div>' for b in bins
    )
    st.html(f'<div class="bins" style="margin-left:{_AXIS_WIDTH}px">{columns}</div>')


def _clusters(insights: Insights) -> None:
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
    figure.update_yaxes(title="CTR and 95% interval")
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
