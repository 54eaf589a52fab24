"""One experiment: its verdict, the figures behind it, its logs and its plan."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from adsee_engine.counts.ad_names import ad_name
from adsee_engine.experiments.analysis import Comparison
from adsee_engine.workflows import experiments
from adsee_engine.workflows.experiment_results import ExperimentResults, report_html, results_csv
from adsee_engine.workflows.planning import awaited
from dashboard import navigation, session
from dashboard.components import experiment_views as views
from dashboard.components import numbers, questions, text
from dashboard.components.experiment_forms import plan_fields, upload_log
from dashboard.components.import_history import undo_button
from db.queries.experiment_arms import sent_arms
from db.queries.experiments import Experiment, StoredLoad, list_experiments, loads_of

SHOWN_ARMS = 12
VIEWS = {
    "Summary": views.summary,
    "Breakdown": views.breakdown,
    "Ads": views.ads,
    "Distributions": views.spread,
    "Tests": views.tests,
}


def show() -> None:
    stored = {str(experiment.id): experiment for experiment in session.query(list_experiments)}
    experiment = stored.get(st.query_params.get("id", ""))
    if experiment is None:
        text.title("No such experiment")
        navigation.button_to("experiments", "See the experiments")
        return
    loads = session.query(loads_of, experiment.id)
    results = views.results_of(experiment) if loads else None
    _header(experiment, results)
    text.show_flash()
    with st.container():
        comparison = _verdict(results) if results else None
        if lines := [] if loads else awaited(session.workspace(), experiment):
            _waiting(experiment, lines)
    tabs: dict[str, Callable[[], None]] = {}
    if results and comparison:
        tabs = {name: partial(view, results, comparison) for name, view in VIEWS.items()}
    arms = list(results.analysis.arms) if results else []
    tabs |= {"Logs": lambda: _logs(experiment, loads), "Plan": lambda: _plan(experiment, arms)}
    navigation.tabs(tabs)


def _header(experiment: Experiment, results: ExperimentResults | None) -> None:
    name, downloads = st.columns([3, 1.2], vertical_alignment="bottom")
    with name, st.container(gap="xsmall"):
        text.title(experiment.name)
        if experiment.simulated:
            text.badges([text.SIMULATED, ("Every count here is made up", "gray")])
    if results is None:
        return
    files: dict[str, tuple[Callable[[], str | bytes], str, str]] = {
        "Report": (partial(report_html, session.workspace(), results), "html", "text/html"),
        "CSV": (partial(results_csv, results), "csv", "text/csv"),
    }
    with downloads, st.container(horizontal=True, horizontal_alignment="right"):
        for label, (content, suffix, kind) in files.items():
            file_name = f"adsee-experiment-{experiment.id}.{suffix}"
            st.download_button(
                label, content, file_name, kind, on_click="ignore", icon=":material/download:"
            )


def _waiting(experiment: Experiment, lines: list[str]) -> None:
    """An export's experiment, before any report has its ads."""
    with st.container(border=True):
        text.heading("Waiting for its ads to run", "\n".join(lines))
        arms = session.query(sent_arms)[experiment.id]
        rows = [(arm.ad_id, arm.arm, ad_name(arm.ad_id, arm.arm, arm.key)) for arm in arms]
        more = f", the first {SHOWN_ARMS} of {len(rows):,}" * (len(rows) > SHOWN_ARMS)
        text.table([f"Ad{more}", "Arm", "Its name on the platform"], rows[:SHOWN_ARMS])
        navigation.button_to("import", "Import a report")


def _verdict(results: ExperimentResults) -> Comparison | None:
    comparisons = {comparison.treatment: comparison for comparison in results.analysis.comparisons}
    treatment = next(iter(comparisons), None)
    if len(comparisons) > 1:
        treatment = st.selectbox(
            "Arm to compare with the control",
            comparisons,
            key="arm",
            bind="query-params",
            width=560,
        )
    comparison = comparisons.get(treatment or "")
    if comparison:
        views.verdict(results, comparison)
    warnings = [*(comparison.warnings if comparison else ()), *results.analysis.warnings]
    if warnings:
        text.notice("\n".join(warnings), kind="warning")
    return comparison


def _logs(experiment: Experiment, loads: list[StoredLoad]) -> None:
    heading = "Load a newer export" if loads else "Load the first export"
    text.heading(heading, "Restated counts replace the old, so nothing counts twice.")
    if (uploaded := upload_log(experiment)) and st.button("Load", type="primary"):
        with text.faults_shown():
            result = experiments.load_log(session.workspace(), experiment, *uploaded)
            text.flash(result.summary, kind="success" if result.changed else "info")
            questions.empty_drop_zone("log")
            st.rerun()
    if not loads:
        return
    text.heading("Loaded so far")
    text.table(
        ["When", "What was read"],
        [(numbers.moment(load.created_at), "\n".join(load.notes)) for load in reversed(loads)],
    )
    latest = loads[-1]

    def undo() -> str:
        experiments.undo_last_load(session.workspace(), experiment, latest.id)
        return f"Took back the load of {latest.source}."

    undo_button(f"the load of {latest.source}", latest.created_at, undo, key=f"load-{latest.id}")


def _plan(experiment: Experiment, arms: list[str]) -> None:
    stored = experiments.plan_of(experiment)
    named = [stored.control] if stored.control and stored.control not in arms else []
    plan = plan_fields(stored, [*arms, *named])
    with st.container(horizontal=True):
        if st.button("Save", type="primary"):
            experiments.change_plan(session.workspace(), experiment, plan)
            text.flash("The plan is saved.")
            st.rerun()
        with st.popover("Delete…"):
            st.write("This removes the experiment and all its counts, and cannot be undone.")
            if st.button("Delete the experiment"):
                experiments.delete_experiment(session.workspace(), experiment)
                text.flash(f'Deleted "{experiment.name}".')
                navigation.go("experiments")
