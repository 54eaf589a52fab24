"""Experiments: those that exist, a new one from a log, and the planner."""

import streamlit as st

from adsee_engine.experiments import wording
from adsee_engine.experiments.planning import Plan
from adsee_engine.goal import METRICS
from adsee_engine.workflows.experiments import start_with_log
from dashboard import navigation, session
from dashboard.components import numbers, questions, text
from dashboard.components.experiment_forms import plan_fields, upload_log
from dashboard.components.experiment_views import results_of, tone_of
from dashboard.components.planner import planner
from db.queries.experiment_arms import sent_arms
from db.queries.experiments import Experiment, list_experiments, loads_of

TABS = ["Results", "Load a test", "Plan a test"]
PAGE_SIZE = 8
SHOWN_COMPARISONS = 3


def show() -> None:
    text.title("Experiments", "Whether the variants really did better.")
    text.show_flash()
    stored = session.query(list_experiments)
    results, new, plan = st.tabs(TABS, key="tab", on_change="rerun", bind="query-params")
    if results.open:
        with results:
            _list(stored)
    with new:  # drawn even when closed, so that its files outlast a look at the planner
        _new()
    if plan.open:
        with plan:
            planner()


def _list(stored: list[Experiment]) -> None:
    if not stored:
        text.empty_state(
            "No experiments yet",
            "An export starts its own, and your next import brings its results. "
            'For any other A/B test, bring its log to "Load a test".',
        )
    cards = st.container()
    pages = -(-len(stored) // PAGE_SIZE)
    start = PAGE_SIZE * (st.pagination(pages, key="page") - 1) if pages > 1 else 0
    for experiment in stored[start : start + PAGE_SIZE]:
        with cards, st.container(border=True):
            about, action = st.columns([7, 1], vertical_alignment="center")
            with about, st.container(gap="xsmall"):
                _card(experiment)
            if action.button("Open", key=f"open-{experiment.id}", width="stretch"):
                navigation.go("experiment", id=str(experiment.id))


def _card(experiment: Experiment) -> None:
    simulated = [text.SIMULATED] * experiment.simulated
    if not session.query(loads_of, experiment.id):
        text.heading(experiment.name)
        is_exported = experiment.id in session.query(sent_arms)
        waiting = "Waiting for a report with its ads" if is_exported else "No log yet"
        text.badges([*simulated, (waiting, "gray")])
        return
    analysis = results_of(experiment).analysis
    impressions = sum(arm.impressions for arm in analysis.arms.values())
    facts = [numbers.count(impressions, "impression"), numbers.count(len(analysis.arms), "arm")]
    facts += [wording.days(analysis.days)] if analysis.days else []
    facts += ["more days after the planned end"] if analysis.later else []
    text.heading(experiment.name, " · ".join(facts))
    for c in analysis.comparisons[:SHOWN_COMPARISONS]:
        with st.container(horizontal=True, vertical_alignment="center"):
            said = c.treatment
            if arm := next((arm for arm in analysis.ranking if arm.arm == said), None):
                change = f"{wording.percent(arm.change)} ({wording.span(arm.low, arm.high)})"
                said += f": {METRICS[analysis.goal].label} {change}"
            st.html(text.typed(said), width="content")
            turned: list[text.Badge] = [("Later days go the other way", "orange")]
            turned *= bool(c.later and c.later.reverses)
            text.badges([(c.verdict.title, tone_of(c.verdict)), *turned, *simulated])
    if (rest := len(analysis.comparisons) - SHOWN_COMPARISONS) > 0:
        text.caption(f"and {numbers.count(rest, 'more arm')}")


def _new() -> None:
    uploaded = upload_log(None)
    if uploaded is None:
        return
    log, _ = uploaded
    text.heading("About this test")
    name = st.text_input("Name", log.source.split(", ")[0].rsplit(".", 1)[0], width=560)
    plan = plan_fields(Plan(), sorted({count.arm for count in log.counts}))
    simulated = st.checkbox("These counts are made up", help="They are labelled as simulated.")
    if st.button("Load and see the result", type="primary"):
        with text.faults_shown():
            experiment = start_with_log(session.workspace(), name, plan, log, simulated=simulated)
            questions.empty_drop_zone("log")
            navigation.go("experiment", id=str(experiment.id))
