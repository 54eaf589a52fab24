"""Drop a log, see how it is read and what it would change, and correct that."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.counts.arms import FILE_NAME, SHEET_NAME
from adsee_engine.counts.effect import Totals
from adsee_engine.counts.load import Load
from adsee_engine.counts.logs import ROLES
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.overlaps import grouped
from adsee_engine.workflows.experiments import LogPreview, preview_log
from dashboard import session
from dashboard.components import questions, text
from dashboard.components.uploads import as_paths
from db.queries.experiments import Experiment, loads_of


def upload_log(experiment: Experiment | None) -> tuple[Load, ReadOptions] | None:
    """The dropped files as a log for this experiment, once nothing about them is in doubt."""
    uploads = st.file_uploader(
        "Your platform's report: CSV, Excel or Parquet, as one file or one for each arm",
        accept_multiple_files=True,
        key=f"log-uploads-{st.session_state.get('log_round', 0)}",
    )
    if not uploads:
        return None
    key = f"log-options-{''.join(upload.file_id for upload in uploads)}"
    options: ReadOptions = st.session_state.setdefault(key, ReadOptions())
    preview = _preview(experiment, uploads, options)
    questions.obstacle_and_answers(preview.obstacle, key)
    if preview.head:
        questions.first_rows(preview.head, preview.columns)
        questions.column_choices(
            preview.head, ROLES, preview.columns, key, arms=[FILE_NAME, SHEET_NAME]
        )
    if preview.log is None:
        return None
    if options.first_day or preview.log.span is None:
        questions.days_covered(key)
    _arms(preview.log)
    text.caption("\n".join((preview.result or preview.log).notes))
    if preview.result:
        questions.show_effect(preview.result.effect, "What loading it does")
    return None if preview.obstacle else (preview.log, options)


def empty_the_drop_zone() -> None:
    st.session_state["log_round"] = st.session_state.get("log_round", 0) + 1
    st.session_state.pop("log_preview", None)


def _preview(
    experiment: Experiment | None, uploads: Sequence[UploadedFile], options: ReadOptions
) -> LogPreview:
    loads = session.query(loads_of, experiment.id) if experiment else None
    asked = ([upload.file_id for upload in uploads], options, loads)
    slot = st.empty()  # held either way, so that the controls below keep their places
    if st.session_state.get("log_preview", (None,))[0] != asked:
        with slot, st.spinner("Reading"), as_paths(uploads) as paths:
            preview = preview_log(session.workspace(), experiment, paths, options)
        st.session_state["log_preview"] = (asked, preview)
    return st.session_state["log_preview"][1]


def _arms(log: Load) -> None:
    arms = {
        arm: Totals.of(rows).cells()
        for arm, rows in sorted(grouped(log.counts, lambda c: c.arm).items())
    }
    header = [name for name in Totals().cells() if any(cells[name] for cells in arms.values())]
    text.table(
        ["Arm", *header], [[arm, *(cells[name] for name in header)] for arm, cells in arms.items()]
    )
