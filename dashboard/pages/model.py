"""Model: how well it predicts ads that it never saw, and which one is in use."""

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.limits import MIN_TRAINING_ADS
from adsee_engine.papers.contenders import MEASURES
from adsee_engine.weights.catalogue import CATALOGUE
from adsee_engine.workflows.train import start_training, usable_models, use_model
from dashboard import navigation, session
from dashboard.components import numbers, palette, text
from dashboard.components.charts import chart_text, show_chart
from dashboard.components.job_status import progress_bar, redraw_as_work_lands, running_jobs
from db.queries.jobs import newest_job
from db.queries.models import StoredModel, held_out_sample, model_history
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
        text.title("Model", "It learns what earns clicks, and is judged on ads it never saw.")
    with_counts = session.query(standing).with_counts
    training = any(job.kind in ("train", "demo") for job in running_jobs())
    action.button(
        "Train again" if history else "Train",
        type="secondary" if history else "primary",
        width="stretch",
        disabled=training or with_counts < MIN_TRAINING_ADS,
        on_click=_train,
    )
    with st.container():
        if training:
            progress_bar(running_jobs()[0])
        elif (last := session.query(newest_job, "train")) and last.status == "failed":
            text.notice(f"The last training failed. {last.reason}", kind="error")
    if in_use:
        _quality(in_use)
    elif with_counts < MIN_TRAINING_ADS:
        advice = f"Training needs {MIN_TRAINING_ADS} ads with counts, and you have {with_counts:,}."
        navigation.lead_on("No model yet", advice, "import", "Import ads")
    elif not training:
        headline = "No model is in use" if history else "No model yet"
        text.empty_state(headline, f"Train one on your {with_counts:,} ads with counts.")
    if history:
        _history(history)
    with st.expander("Pretrained models and their licences"):
        text.table(
            ["Model", "Used for", "Licence", "Commercial use"],
            [(m.name, m.role, m.licence, "Yes" if m.commercial else "No") for m in CATALOGUE],
        )
    redraw_as_work_lands()


def _train() -> None:
    start_training(session.workspace())


def _quality(model: StoredModel) -> None:
    held_out = model.report["held_out"]
    text.notice(_in_words(model), kind="success" if model.informative else "warning")
    if model.simulated:
        text.notice(
            "This model learnt from simulated clicks, so it says nothing about real audiences.",
            kind="warning",
        )
    scatter, bars = st.columns(2, gap="large")
    with scatter:
        text.heading(
            "Predicted against actual", "Each ad, as predicted by models that left it out."
        )
        _scatter(model)
    with bars:
        text.heading("Against the baselines", "How often the better of two ads is picked.")
        shares = [_pairs_right(held_out[kind]) for kind in held_out]
        bar = go.Bar(
            x=shares,
            y=[KINDS[kind] for kind in held_out],
            orientation="h",
            marker_color=[
                palette.BLUE if kind == model.kind else palette.GREY for kind in held_out
            ],
            text=[
                f"{s:.0%}{' · in use' * (k == model.kind)}"
                for k, s in zip(held_out, shares, strict=True)
            ],
            hoverinfo="skip",
            insidetextanchor="start",
            textfont_color="white",
        )
        figure = go.Figure(bar).update_xaxes(tickformat=".0%", range=[0, 1])
        figure.add_vline(0.5, line_dash="dot", line_color=palette.ORANGE)
        figure.add_annotation(
            x=0.5, y=1, yref="paper", yanchor="bottom", text="A coin toss", showarrow=False
        )
        show_chart(figure.update_yaxes(autorange="reversed"))
    with st.expander("Every measure"):
        text.table(
            ["Model", *(measure.label for measure in MEASURES.values())],
            [
                [name, *(format(held_out[kind][key], m.form) for key, m in MEASURES.items())]
                for kind, name in KINDS.items()
                if kind in held_out
            ],
        )


def _pairs_right(quality: dict[str, float]) -> float:
    """Kendall's tau is the share of pairs in the right order, less the share in the wrong one."""
    return (1 + quality["kendall"]) / 2


def _in_words(model: StoredModel) -> str:
    held_out = model.report["held_out"]
    unseen = "from campaigns" if model.report["split_by_campaign"] else "with pictures"
    if not model.informative:
        return (
            f"On {model.ad_count:,} ads, no model did clearly better than each category's average, "
            "so that average is used. Edits are offered as ideas to test, with no predicted lift. "
            "More ads, or more impressions for each, should help."
        )
    return (
        f"Given two ads {unseen} that it never saw, the model picks the one with the higher click "
        f"rate about {_pairs_right(held_out[model.kind]):.0%} of the time. Going by category alone "
        f"gets {_pairs_right(held_out['category_mean']):.0%}."
    )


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
    figure.update_xaxes(title="Predicted click rate", tickformat=".2~%")
    figure.update_yaxes(
        title=f"{'Simulated' if model.simulated else 'Actual'} click rate", tickformat=".2~%"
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
                KINDS[model.kind],
                numbers.count(model.ad_count, "simulated ad" if model.simulated else "ad"),
                f"picks right {_pairs_right(model.report['held_out'][model.kind]):.0%} of the time",
            )
            text.line(" · ".join(facts))
            st.button(
                "In use" if model.active else "Use this one" if fits else "Needs other settings",
                key=f"use-{model.id}",
                disabled=model.active or not fits,
                on_click=use_model,
                args=(session.workspace(), model.id),
            )
