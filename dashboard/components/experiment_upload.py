"""Drop a log, see how it is read, and correct that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.experiments.log_arms import FILE_NAME, SHEET_NAME
from adsee_engine.experiments.log_columns import ROLES, LogOptions
from adsee_engine.experiments.logs import Log
from adsee_engine.tables import ChoiceNeededError, Table
from adsee_engine.workflows.measuring.lift import LogPreview, preview_log
from dashboard.components import text
from dashboard.components.questions import ask_option
from dashboard.components.uploads import as_paths

SHOWN_ROWS = 4
NO_COLUMN = {"impressions": "(one per row)"}
_ask = partial(ask_option, blanks=NO_COLUMN)


def upload_log(remembered: Mapping[str, str]) -> tuple[Log, LogOptions] | None:
    """The dropped files as a log, once nothing about them is in doubt."""
    uploads = st.file_uploader(
        "Your platform's report: CSV, Excel or Parquet, as one file or one for each arm",
        accept_multiple_files=True,
        key=f"log-uploads-{st.session_state.get('log_round', 0)}",
    )
    if not uploads:
        return None
    key = f"log-options-{''.join(upload.file_id for upload in uploads)}"
    options: LogOptions = st.session_state.setdefault(key, LogOptions(remembered=remembered))
    preview = _preview(uploads, options)
    if preview.head:
        _first_rows(preview.head)
    if isinstance(preview.obstacle, ChoiceNeededError):
        text.notice(preview.obstacle.question, kind="warning")
        _ask("Which is meant?", preview.obstacle.option, preview.obstacle.choices, None, key)
    elif preview.obstacle:
        text.notice(str(preview.obstacle), kind="error")
    if preview.head and not isinstance(preview.obstacle, ChoiceNeededError):
        _mapping(preview.head, preview.log.answers if preview.log else options.columns, key)
    if preview.log is None:
        return None
    if options.first_day or not any(count.first_day for count in preview.log.counts):
        _window(options, key)
    _totals(preview.log)
    return preview.log, options


def empty_the_drop_zone() -> None:
    st.session_state["log_round"] = st.session_state.get("log_round", 0) + 1
    st.session_state.pop("log_preview", None)


def _preview(uploads: Sequence[UploadedFile], options: LogOptions) -> LogPreview:
    asked = ([upload.file_id for upload in uploads], options)
    if st.session_state.get("log_preview", (None,))[0] != asked:
        with st.spinner("Reading"), as_paths(uploads) as paths:
            st.session_state["log_preview"] = (asked, preview_log(paths, options))
    return st.session_state["log_preview"][1]


def _first_rows(head: Table) -> None:
    text.heading(head.name, "The first rows, as they were read.")
    st.dataframe(
        {
            name: [str(row.cells[at]) for row in head.rows[:SHOWN_ROWS]]
            for at, name in enumerate(head.columns)
        },
        hide_index=True,
    )


def _mapping(head: Table, roles: Mapping[str, str | None], key: str) -> None:
    with st.grid(4):
        for role, about in ROLES.items():
            others = {"arm": [FILE_NAME, SHEET_NAME], "clicks": []}.get(role, [""])
            choices = [*others, *head.columns]
            now = roles.get(role) or ""
            _ask(role.capitalize(), role, choices, now if now in choices else None, key, about)


def _window(options: LogOptions, key: str) -> None:
    days = st.date_input(
        "The days that it covers",
        value=[],
        key=f"{key}-window",
        help="This log has no dates. With them, a later export can be added to it safely.",
        width=360,
    )
    first, last = days if len(days) == 2 else (None, None)
    if (first, last) != (options.first_day, options.last_day):
        st.session_state[key] = replace(options, first_day=first, last_day=last)
        st.rerun()


def _totals(log: Log) -> None:
    arms: dict[str, list[int]] = {}
    for count in log.counts:
        totals = arms.setdefault(count.arm, [0, 0])
        totals[0] += count.impressions
        totals[1] += count.clicks
    rows = [(arm, f"{shown:,}", f"{clicked:,}") for arm, (shown, clicked) in sorted(arms.items())]
    text.table(["Arm", "Impressions", "Clicks"], rows)
    text.caption("\n".join(log.notes))
