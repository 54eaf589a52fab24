"""Insights: which looks go with more clicks. Every choice lives in the URL."""

import streamlit as st

from adsee_engine.performance.insights import LEAST_ADS, Insights
from adsee_engine.workflows.insights import CountedAds, insights_of, read_library
from dashboard import navigation, session
from dashboard.components import findings, numbers, text

TABS = ("Features", "Visual clusters")
MOST_CATEGORIES = 1000


def show() -> None:
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        text.title(
            "Insights",
            "How your ads look, set against their click rates. These are associations, not causes: "
            "only a test shows what a change would do.",
        )
    with st.spinner("Gathering the ads…"):
        library = read_library(session.workspace())
    if len(library.ads) < LEAST_ADS:
        _too_few(library)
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
    insights = insights_of(library, category)
    if insights is None:
        advice = f"Insights need {LEAST_ADS} ads with a picture and counts. Choose another."
        text.empty_state("Too few ads in this category", advice)
        return
    _summary(library, insights)
    features_tab, clusters_tab = st.tabs(TABS, key="tab", bind="query-params")
    if features_tab.open:
        with features_tab:
            _features(insights)
    else:
        with clusters_tab:
            findings.clusters(insights)
    text.caption(_method(library, insights))


def _too_few(library: CountedAds) -> None:
    if len(library.ads) + library.unread >= LEAST_ADS:
        findings.unread_state(f"{numbers.count(library.unread, 'ad')} still to be read")
    else:
        advice = f"Insights need {LEAST_ADS} ads with a picture, impressions and clicks."
        navigation.lead_on("Too few ads yet", advice, "import", "Import ads")


def _summary(library: CountedAds, insights: Insights) -> None:
    clear, tried = sum(finding.clear for finding in insights.findings), len(insights.findings)
    summary = (
        f"Among {len(insights.ad_ids):,} ads, {clear or 'none'} of the {tried} features that vary "
        f"{'go' if clear > 1 else 'goes'} with click rate more than chance would explain."
    )
    if library.simulated:
        summary += " The clicks are simulated, so this says nothing about real audiences."
    text.notice(summary, kind="warning" if library.simulated else "info")


def _features(insights: Insights) -> None:
    ranked = {finding.feature.label: finding for finding in insights.findings}
    if not ranked:
        text.empty_state("These ads all look alike", "No feature varies among their pictures.")
        return
    choices, detail = st.columns([1, 2.8], gap="medium")
    with choices.container(height=600):
        label = st.radio(
            "Strongest first",
            ranked,
            captions=[findings.verdict(finding) for finding in ranked.values()],
            key="feature",
            bind="query-params",
        )
    with detail:
        findings.feature_bins(insights, ranked[label])


def _method(library: CountedAds, insights: Insights) -> str:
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
    if library.unread:
        parts.append(f"Left out until they are read: {numbers.count(library.unread, 'ad')}.")
    return " ".join(parts)
