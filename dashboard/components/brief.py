"""The designer's brief, and under it every tag and face measure that was compared."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from adsee_engine.goal import METRICS
from adsee_engine.performance.brief import MEASURED, Advice, evidence_of, percent
from adsee_engine.performance.traits import TraitFinding
from adsee_engine.workflows.brief import brief_html, briefing_of
from dashboard import session
from dashboard.components import text
from dashboard.components.tagging import AUTOMATIC, ads_by_id, draw, href, strip_html
from db.queries.goal import support
from db.queries.library import Ad

SHOWN = 12  # comparisons, until all are asked for
_TONES = ("blue", "red", "gray")
_REACH = np.log(2)  # the ranges are drawn from half to double


def brief(category: str | None) -> None:
    top = st.container(horizontal=True, vertical_alignment="center")
    heading, counts = top.container(), session.query(support)
    goal = None
    if len(goals := [metric for metric in METRICS if counts.allows(metric)]) > 1:
        goal = top.selectbox(
            "Judge by",
            goals,
            index=None,
            format_func=lambda metric: METRICS[metric].label,
            placeholder="By your goal",
            key="by",
            label_visibility="collapsed",
            width=160,
            bind="query-params",
        )
    with st.spinner("Comparing…"):
        briefing = briefing_of(session.workspace(), category, goal)
    with heading:
        text.heading("Brief for your designer", briefing.scope)
    with top:
        st.download_button(
            "Download the brief",
            partial(brief_html, session.workspace(), briefing),
            "adsee-brief.html",
            "text/html",
            on_click="ignore",
            icon=":material/download:",
        )
    sections = briefing.brief.sections
    shown = briefing.findings[: None if st.session_state.get("all_traits") else SHOWN]
    ads = ads_by_id(
        [ad for _, advice, _ in sections for each in advice for ad in each.examples]
        + [ad for finding in shown for ad in finding.examples + finding.counterexamples]
    )
    columns = "".join(
        f'<section class="{tone}">{text.typed(heading, tag="h3")}'
        + ("".join(_advice(each, ads) for each in advice) or text.typed(otherwise, style="muted"))
        + "</section>"
        for tone, (heading, advice, otherwise) in zip(_TONES, sections, strict=True)
    )
    html = f'<div class="brief">{columns}</div>'
    if shown:
        measured = MEASURED[briefing.goal]
        header = ("Tag or measure", measured, "", "", "With it, or most", "Without, or least")
        head = "".join(f"<th>{name}</th>" for name in header)
        rows = "".join(_row(finding, ads) for finding in shown)
        html += text.typed("Every comparison, the surest first", tag="h3")
        html += f'<div class="traits"><table class="rows"><tr>{head}</tr>{rows}</table></div>'
    draw("brief", html)
    if len(briefing.findings) > SHOWN:
        st.toggle(f"Show all {len(briefing.findings)}", key="all_traits")
    text.caption(briefing.method)


def _named(label: str, source: str) -> str:
    if source in ("face", "video"):
        name, badge = text.typed(label), text.badges_html([(f"{source.title()} measure", "gray")])
    else:
        name = f"<a {href('tags', tag=label)}>{text.typed(label)}</a>"
        badge = text.badges_html([AUTOMATIC] * (source in ("built_in", "described")))
    return f'<div class="named">{name}{badge}</div>'


def _advice(advice: Advice, ads: Mapping[str, Ad]) -> str:
    return (
        f'<div class="advice">{_named(advice.headline, advice.source)}'
        f"{text.typed(advice.reason, style='muted')}"
        f"{strip_html(advice.examples, ads, across=4, height=72)}</div>"
    )


def _row(finding: TraitFinding, ads: Mapping[str, Ad]) -> str:
    verdict: text.Badge = ("Could be chance", "gray")
    if finding.clear:
        verdict = ("Clearly higher", "blue") if finding.lift > 0 else ("Clearly lower", "red")
    overlap = f"Overlaps with “{finding.goes_with}”" * bool(finding.goes_with)
    lifts = np.log1p([finding.low, finding.lift, finding.high])
    low, middle, high = np.interp(lifts, [-_REACH, _REACH], [0, 1])
    cells = (
        _named(finding.trait.name, finding.trait.source)
        + text.typed(evidence_of(finding), style="muted"),
        f"<b>{percent(finding.lift)}</b>{'' if finding.trait.is_tag else ' a step'}"
        f'<span class="muted ends">{percent(finding.low)} to {percent(finding.high)}</span>',
        f'<div class="range {verdict[1]}"><i style="left:{low:.1%};width:{high - low:.1%}"></i>'
        f'<b style="left:{middle:.1%}"></b></div>',
        text.badges_html([verdict]) + text.typed(overlap, style="muted"),
        strip_html(finding.examples, ads, across=3, height=52),
        strip_html(finding.counterexamples, ads, across=3, height=52),
    )
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
