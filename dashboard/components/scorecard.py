"""How one ad looks: what stands out in it, and its features beside the library's best ads."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from adsee_engine.features.multimedia.names import FEATURES
from adsee_engine.performance.insights import LEAST_ADS, Benchmark
from adsee_engine.workflows import insights as workflow
from dashboard import navigation, session
from dashboard.components import numbers, pictures, text
from dashboard.components.unread import unread_notice
from db.queries.library import Ad

SHOWN_FEATURES = 8


def look(ad: Ad) -> None:
    if not ad.creative_hash:
        text.empty_state("This ad has no picture", "Pair one to see what stands out in it.")
        return
    picture, card = st.columns([2, 3], gap="medium")
    with picture, text.faults_shown():
        text.heading(
            "What stands out", "Estimated from contrast and colour, not from people's eyes."
        )
        frame = st.empty()
        source = pictures.url(ad.creative_hash)
        if st.toggle("Saliency overlay", value=True):
            source = pictures.inline_url(
                workflow.saliency_picture(session.workspace(), ad.creative_hash)
            )
        frame.html(pictures.frame_html(source, alt=ad.label, height=380))
    with card:
        _scorecard(ad.creative_hash)


def _scorecard(creative_hash: str) -> None:
    values = workflow.stored_features(session.workspace(), creative_hash)
    if values is None:
        unread_notice(1)
        return
    library = workflow.read_library(session.workspace())
    insights = workflow.insights_of(library, None)
    if insights is None or not insights.benchmarks:
        advice = f"A scorecard needs {LEAST_ADS} ads with different pictures and with counts."
        text.empty_state("Too few ads to compare with", advice)
        return
    source = ", by simulated clicks" if library.ads.simulated.any() else ""
    text.heading(
        f"Beside your best {numbers.count(len(insights.best), 'ad')}{source}",
        "The features most associated with CTR come first. Being like the best ads on one "
        "is no promise of more clicks.",
    )
    shown = len(insights.benchmarks) if st.session_state.get("all_features") else SHOWN_FEATURES
    _table(insights.benchmarks[:shown], values)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("All features", key="all_features")
        navigation.link("insights", "See the evidence in Insights")


def _table(benchmarks: Sequence[Benchmark], values: np.ndarray) -> None:
    header = ("Feature", "This ad", "Best ads' middle half", "", "")
    head = "".join(f"<th>{name}</th>" for name in header)
    rows = "".join(_row(b, values[FEATURES.index(b.finding.feature)]) for b in benchmarks)
    st.html(f'<table class="rows scorecard"><tr>{head}</tr>{rows}</table>')


def _row(best: Benchmark, value: float) -> str:
    feature, (least, most) = best.finding.feature, best.span
    start, end, own = np.interp([best.low, best.high, value], [least, most], [0, 1])
    standing = "Higher" if value > best.high else "Lower" if value < best.low else "Alike"
    tone: text.Tone = "green" if standing == "Alike" else "orange"
    cells = (
        f'{escape(feature.label)}<span class="muted">{best.finding.verdict}</span>',
        f"<b>{feature.written(value)}</b>",
        feature.written_range(best.low, best.high),
        f'<div class="gauge"><i style="left:{start:.1%};width:{end - start:.1%}"></i>'
        f'<b style="left:{own:.1%}"></b></div>',
        text.badges_html([(standing, tone if best.finding.clear else "gray")]),
    )
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
