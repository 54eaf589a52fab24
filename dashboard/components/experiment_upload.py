"""Drop a log, see how it is read and what it would change, and correct that."""

from functools import partial

import streamlit as st

from adsee_engine.counts.arms import FILE_NAME, SHEET_NAME
from adsee_engine.counts.effect import Totals, totals_table
from adsee_engine.counts.load import Load
from adsee_engine.counts.logs import ROLES
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.overlaps import grouped
from adsee_engine.workflows.previews import preview_log
from dashboard import session
from dashboard.components import questions, text
from db.queries.experiments import Experiment, loads_of


def upload_log(experiment: Experiment | None) -> tuple[Load, ReadOptions] | None:
    """The dropped files as a log for this experiment, once nothing about them is in doubt."""
    uploads = questions.drop_zone(
        "log", "Your platform's report: CSV, Excel or Parquet, as one file or one for each arm"
    )
    if not uploads:
        return None
    key = f"log-options-{''.join(upload.file_id for upload in uploads)}"
    read = partial(preview_log, session.workspace(), experiment)
    loads = session.query(loads_of, experiment.id) if experiment else None
    preview = questions.preview_and_ask("log", uploads, read, key, rests_on=loads)
    options: ReadOptions = st.session_state[key]
    if preview.head:
        questions.first_rows(preview.head, preview.columns)
        questions.column_choices(
            preview.head, ROLES, preview.columns, key, arms=[FILE_NAME, SHEET_NAME]
        )
    if preview.log is None:
        return None
    if options.first_day or preview.log.span is None:
        questions.days_covered(key)
    arms = grouped(preview.log.counts, lambda count: count.arm)
    text.table(*totals_table("Arm", {arm: Totals.of(arms[arm]) for arm in sorted(arms)}))
    text.caption("\n".join((preview.result or preview.log).notes))
    if preview.result:
        questions.show_effect(preview.result.effect, "What loading it does")
    return None if preview.obstacle else (preview.log, options)
