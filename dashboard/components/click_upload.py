"""Drop an impression log, see what each column is taken for, correct that, and train."""

from dataclasses import replace
from functools import partial

import streamlit as st

from adsee_engine.prediction.placement.columns import ROLES, LogColumns
from adsee_engine.prediction.placement.log import GROUPS, NO_GROUP
from adsee_engine.prediction.placement.reading import ReadLog
from adsee_engine.tables import Table
from adsee_engine.workflows.train_placement import (
    preview_click_log,
    start_click_training,
    store_log,
)
from dashboard import session
from dashboard.components import numbers, questions, text
from db.queries.clicks import find_log, has_delivery

USES = GROUPS | {NO_GROUP: "Not used"}
EXAMPLES = 3


def show_training(*, busy: bool) -> None:
    label = "An impression log: CSV, Excel or Parquet, in one file or several"
    if not (uploads := questions.drop_zone("click", label)):
        st.session_state.pop("click_preview", None)
        _without_a_file(busy=busy)
        return
    key = f"click-options-{''.join(upload.file_id for upload in uploads)}"
    reading = partial(preview_click_log, session.workspace())
    preview = questions.preview_and_ask("click", uploads, reading, key, rests_on=None)
    if preview.result:
        _totals(*preview.result)
        simulated = st.checkbox("These counts are made up", help="They are labelled as simulated.")
        if st.button("Train on this log", type="primary", disabled=busy):
            log_hash = store_log(session.workspace(), preview.result.read, simulated=simulated)
            start_click_training(session.workspace(), log_hash)
            questions.empty_drop_zone("click")
            st.rerun()
    if preview.head:
        questions.first_rows(preview.head, preview.columns)
        questions.column_choices(preview.head, ROLES, preview.columns, key)
    if preview.head and preview.result:
        _groups(preview.head, preview.result.read.columns, key)


def _without_a_file(*, busy: bool) -> None:
    last = session.query(find_log)
    sources = {"Train on the last log again": last.file_hash} if last else {}
    with st.container(horizontal=True):
        delivery = {"Train on the imported counts": None} if session.query(has_delivery) else {}
        for label, log_hash in (sources | delivery).items():
            arguments = (session.workspace(), log_hash)
            st.button(label, disabled=busy, on_click=start_click_training, args=arguments)


def _totals(read: ReadLog, ads: int, pictured_ads: int) -> None:
    shown, clicked = int(read.log.impressions.sum()), int(read.log.clicks.sum())
    text.notice(
        f"{numbers.count(shown, 'impression')} and {numbers.count(clicked, 'click')}, for "
        f"{numbers.count(ads, 'ad')}. "
        f"The library has the pictures of {pictured_ads:,} of them."
    )
    text.caption("\n".join(read.notes))


def _groups(head: Table, columns: LogColumns, key: str) -> None:
    names = [name for name in head.columns if name not in columns.roles.values()]
    if not names:
        return
    uses = [USES[columns.groups.get(name, NO_GROUP)] for name in names]
    widget = f"{key}-groups-{hash((*names, *uses))}"

    def keep() -> None:
        groups = {label: group for group, label in USES.items()}
        edits = st.session_state[widget]["edited_rows"]
        chosen = {names[int(row)]: groups[edit["Use as"]] for row, edit in edits.items()}
        options = st.session_state[key]
        st.session_state[key] = replace(options, groups={**options.groups, **chosen})

    def examples(name: str) -> str:
        at = head.columns.index(name)
        return ", ".join(
            list(dict.fromkeys(r.cells[at] for r in head.rows if r.cells[at]))[:EXAMPLES]
        )

    text.heading("Context", "Use only what is known before an ad is shown. Double-click to change.")
    st.data_editor(
        {
            "Column": names,
            "Use as": uses,
            "For example": list(map(examples, names)),
            "Why not": [columns.left_out.get(name, "").capitalize() for name in names],
        },
        column_config={
            "Use as": st.column_config.SelectboxColumn(options=USES.values(), required=True)
        },
        disabled=("Column", "For example", "Why not"),
        hide_index=True,
        key=widget,
        on_change=keep,
    )
