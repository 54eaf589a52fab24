"""Live progress of long work."""

import streamlit as st

from adsee_engine.workflows.job_kinds import KINDS, kinds_in
from dashboard import session
from dashboard.components import numbers
from db.queries.jobs import Job, unfinished_jobs

REFRESH_SECONDS = 2


def running_jobs() -> list[Job]:
    return _unfinished(session.workspace().stamp)


@st.cache_data(max_entries=1, show_spinner=False)
def _unfinished(stamp: str) -> list[Job]:
    with session.workspace().read() as connection:
        return unfinished_jobs(connection, kinds_in("batch"))


def progress_bar(job: Job, *, named: bool = True) -> None:
    parts = [f"**{KINDS[job.kind].label}**"] if named else []
    if job.status == "queued":
        parts.append("waiting its turn")
    elif job.total > 1:
        parts.append(f"{job.handled:,} of {job.total:,}")
    else:
        parts.append("working")
    if job.status == "running" and job.seconds_left:
        parts.append(f"about {numbers.duration(job.seconds_left)} left")
    st.progress(job.handled / max(job.total, 1), text=" · ".join(parts))


@st.fragment(run_every=REFRESH_SECONDS)
def sidebar_status() -> None:
    if jobs := running_jobs():
        progress_bar(jobs[0])
        if len(jobs) > 1:
            st.caption(f"Then {numbers.count(len(jobs) - 1, 'more job')}")


def redraw_as_work_lands() -> None:
    """For a page that shows jobs' results: draw it again when there are more. Call it first."""
    _watch(_progress())


@st.fragment(run_every=REFRESH_SECONDS)
def _watch(drawn: list[tuple[int, int]]) -> None:
    if _progress() != drawn:
        st.rerun()


def _progress() -> list[tuple[int, int]]:
    return [(job.id, job.handled) for job in running_jobs()]
