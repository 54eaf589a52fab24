"""Training: how well the model predicts ads that it never saw, and which one is in use."""

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.papers.contenders import MEASURES
from adsee_engine.workflows import skill
from adsee_engine.workflows.models import OUTDATED
from adsee_engine.workflows.train import (
    start_training,
    training_shortfall,
    usable_models,
    use_model,
)
from dashboard import navigation, session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import chart_text, show_chart
from dashboard.components.drivers import score_caveats
from dashboard.components.job_status import progress_bar, redraw_as_work_lands, running_jobs
from db.queries.jobs import newest_job
from db.queries.models import StoredModel, held_out_sample, model_history, outdated_model
from db.queries.overview import standing

KINDS = {
    "category_mean": "Category average",
    "ridge": "Ridge regression",
    "autoint": "AutoInt network",
    "blend": "Ridge and AutoInt",
}
PLOTTED_ADS = 600


def show() -> None:
    history = session.query(model_history)
    in_use = next((model for model in history if model.active), None)
    heading, action = st.columns([4, 1], vertical_alignment="bottom")
    with heading:
        text.title("Training", "AdSEE learns what earns clicks, and is judged on ads it never saw.")
    shortfall = session.query(training_shortfall)
    training = any(job.kind in ("train", "demo") for job in running_jobs())
    action.button(
        "Train again" if history else "Train",
        type="secondary" if in_use else "primary",
        width="stretch",
        disabled=training or bool(shortfall),
        on_click=_train,
    )
    with st.container():
        if training:
            progress_bar(running_jobs()[0])
        elif (last := session.query(newest_job, "train")) and last.status == "failed":
            text.notice(f"The last training failed. {last.reason}", kind="error")
    if in_use:
        _quality(in_use)
    elif shortfall:
        navigation.lead_on("No model yet", shortfall, "import", "Import ads")
    elif not training:
        if session.query(outdated_model):
            text.notice(OUTDATED, kind="warning")
        with_counts = session.query(standing).with_counts
        headline = "No model is in use" if history else "No model yet"
        text.empty_state(headline, f"Train one on your {with_counts:,} ads with counts.")
    if history:
        _history(history)
    redraw_as_work_lands()


def _train() -> None:
    start_training(session.workspace())


def _quality(model: StoredModel) -> None:
    report = model.report
    text.notice(skill.skill_in_words(report), kind="success" if model.informative else "warning")
    score_caveats(quietly=not model.informative)
    if model.simulated:
        text.notice(
            "This model learnt from simulated clicks, so it says nothing about real audiences.",
            kind="warning",
        )
    if len(report["held_out"]) > 1:
        across, within = st.columns(2, gap="large")
        with across:
            text.heading("Across campaigns", "How often the better of any two ads is picked.")
            _bars(skill.across_campaigns(report), model.kind, key="across")
        with within:
            text.heading("Within a campaign", "The same, for two creatives in one campaign.")
            if shares := skill.within_campaigns(report):
                _bars(shares, model.kind, key="within")
            else:
                text.empty_state(
                    "Not measured",
                    "Train on ads that name their campaign, with several creatives in each.",
                )
        text.caption(
            "The baseline goes by each category's average, or by a coin if that is better."
        )
    if model.informative:
        text.heading(
            "Predicted against actual", "Each ad, as predicted by models that left it out."
        )
        _scatter(model)
    with st.expander(text.METHOD):
        text.line(f"Each of these is tried on ads that it never saw. In use: {KINDS[model.kind]}.")
        text.table(
            ["Model", *(measure.label for measure in MEASURES.values())],
            [
                [KINDS[kind], *(format(quality[key], m.form) for key, m in MEASURES.items())]
                for kind, quality in report["held_out"].items()
            ],
        )


def _bars(shares: dict[str, float], in_use: str, *, key: str) -> None:
    shares = {kind: shares[kind] for kind in (skill.BASELINE, in_use)}
    bar = go.Bar(
        x=list(shares.values()),
        y=["Baseline" if kind == skill.BASELINE else "AdSEE" for kind in shares],
        orientation="h",
        marker_color=[palette.BLUE if kind == in_use else palette.GREY for kind in shares],
        text=[f"{share:.0%}{' · in use' * (kind == in_use)}" for kind, share in shares.items()],
        hoverinfo="skip",
        insidetextanchor="start",
        textfont_color="white",
    )
    figure = go.Figure(bar).update_xaxes(tickformat=".0%", range=[0, 1])
    figure.add_vline(skill.COIN, line_dash="dot", line_color=palette.ORANGE)
    figure.add_annotation(
        x=skill.COIN, y=1, yref="paper", yanchor="bottom", text="A coin toss", showarrow=False
    )
    show_chart(figure.update_yaxes(autorange="reversed"), height=150, key=key)


def _scatter(model: StoredModel) -> None:
    ads = session.query(held_out_sample, model.id, limit=PLOTTED_ADS)
    predicted = [ad.predicted for ad in ads]
    ends = [min(predicted, default=0), max(predicted, default=0)]
    dots = go.Scatter(
        x=predicted,
        y=[ad.actual for ad in ads],
        text=[chart_text(ad.label) for ad in ads],
        mode="markers",
        marker={"color": palette.BLUE, "opacity": 0.6, "size": 7},
        name="Ads" if len(ads) < PLOTTED_ADS else f"A sample of {len(ads)} ads",
        hovertemplate="%{text}<br>Predicted %{x:.2%}, actual %{y:.2%}<extra></extra>",
    )
    line = {"color": palette.ORANGE, "dash": "dot"}
    figure = go.Figure([dots, go.Scatter(x=ends, y=ends, mode="lines", line=line, name="Perfect")])
    figure.update_xaxes(title="Predicted CTR", tickformat=".2~%")
    figure.update_yaxes(
        title=f"{'Simulated' if model.simulated else 'Actual'} CTR", tickformat=".2~%"
    )
    show_chart(figure)


def _history(history: list[StoredModel]) -> None:
    text.heading("History")
    for model in history:
        fits = model.id in session.query(usable_models)
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            facts = (
                f"Model {model.id}",
                numbers.moment(model.created_at),
                numbers.count(model.ad_count, "simulated ad" if model.simulated else "ad"),
            )
            right = skill.across_campaigns(model.report)[model.kind]
            quality = () if model.outdated else (f"picks right {right:.0%} of the time",)
            text.line(" · ".join((*facts, *quality)))
            unfit = "Counts replaced" if model.outdated else "Needs other settings"
            st.button(
                "In use" if model.active else "Use this one" if fits else unfit,
                key=f"use-{model.id}",
                disabled=model.active or not fits,
                on_click=use_model,
                args=(session.workspace(), model.id),
            )
