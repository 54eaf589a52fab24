"""Click model: who clicks which ad where, and what pictures add for ads with no history."""

import streamlit as st

from adsee_engine.prediction.placement import words
from dashboard import session
from dashboard.components import click_ranking, click_results, click_upload, numbers, text
from dashboard.components.job_status import progress_bar, redraw_as_work_lands, running_jobs
from db.queries.clicks import StoredClickModel, newest_click_model
from db.queries.jobs import newest_job

TABS = ("Results", "Rank creatives", "Train")


def show() -> None:
    text.title(
        "Click model",
        "The chance of a click for each placement and audience, even for an ad that has never run.",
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
        # A new model opens on its results.
        results, ranking, train = st.tabs(TABS, key=f"click-tabs-{model.id}")
        with results:
            click_results.show_results(model.report)
        with ranking:
            click_ranking.show_ranking(model)
        with train:
            click_upload.show_training(busy=training)
    elif not training:
        text.empty_state(
            "No click model yet",
            "Drop in a log of single impressions, or counts by ad, placement and audience.",
        )
        click_upload.show_training(busy=False)
    redraw_as_work_lands()


def _last_failure(model: StoredClickModel | None) -> None:
    job = session.query(newest_job, "click_model")
    if job and job.status == "failed" and (model is None or model.created_at < job.created_at):
        text.notice(f"The last training failed. {job.reason}", kind="error")
