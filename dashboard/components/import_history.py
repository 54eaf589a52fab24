"""Recent imports and pairings, and the button that takes the latest back."""

import streamlit as st

from adsee_engine.errors import InputError
from adsee_engine.workflows.importing import undo_import
from adsee_engine.workflows.learning.starting import start_reading
from dashboard import session
from dashboard.components import numbers, text
from dashboard.components.undoing import undo_button
from db.queries.importing import Import, list_imports

SHOWN_IMPORTS = 8


def import_history() -> None:
    if not (imports := session.query(list_imports)):
        return
    text.heading("Imported so far")
    rows = [
        (numbers.moment(each.created_at), each.source[0].upper() + each.source[1:], each.summary)
        for each in imports
    ]
    text.table(["When", "What", "Result"], rows[:SHOWN_IMPORTS])
    undo_import_button(imports[0])


def undo_import_button(latest: Import) -> None:
    def undo() -> None:
        st.session_state.pop("import_report", None)
        try:
            text.flash(undo_import(session.workspace(), latest.id).summary())
        except InputError as error:
            text.flash(str(error), kind="info")
        start_reading(session.workspace())

    undo_button(latest.source, latest.created_at, undo, key=f"import-{latest.id}")
