"""Placements: rank creatives for a placement and an audience."""

import streamlit as st

from adsee_engine.prediction.placement import words
from dashboard import navigation, session
from dashboard.components import click_ranking, click_upload, numbers, text
from dashboard.components.job_status import progress_bar, redraw_as_work_lands, running_jobs
from db.queries.clicks import StoredClickModel, newest_click_model
from db.queries.jobs import newest_job

TABS = ("Rank creatives", "Train")


def show() -> None:
    text.title(
        "Placements",
        "Which creative should run where, and for whom, even if it has never run.",
    )
    model = session.query(newest_click_model)
    training = any(job.kind == "click_model" for job in running_jobs())
    with st.container():
        if training:
            progress_bar(running_jobs()[0])
        else:
            _last_failure(model)
        if model and model.simulated:
            text.notice(words.SIMULATED, kind="warning")
    if model:
        text.caption(
            f"{words.learned_from(model.report)} Trained {numbers.moment(model.created_at)}."
        )
        with st.expander(text.METHOD):
            text.line(words.verdict(model.report)[0])
            navigation.link("cold-start", "See the whole study")
        ranking, train = st.tabs(TABS, key=f"click-tabs-{model.id}")  # a new one opens on the first
        with ranking:
            click_ranking.show_ranking(model)
        with train:
            click_upload.show_training(busy=training)
    elif not training:
        text.empty_state(
            "Nothing is known of your placements yet",
            "Drop in a log of single impressions, or counts by ad, placement and audience.",
        )
        click_upload.show_training(busy=False)
    redraw_as_work_lands()


def _last_failure(model: StoredClickModel | None) -> None:
    job = session.query(newest_job, "click_model")
    if job and job.status == "failed" and (model is None or model.created_at < job.created_at):
        text.notice(f"The last training failed. {job.reason}", kind="error")
