"""Recent imports and pairings, and the button that takes back the latest load of any kind."""

from collections.abc import Callable
from datetime import datetime

import streamlit as st

from adsee_engine.errors import InputError
from adsee_engine.workflows.importing import undo_import
from adsee_engine.workflows.read_ads import start_reading
from dashboard import session
from dashboard.components import numbers, text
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
    def undo() -> str:
        st.session_state.pop("import_report", None)
        undone = undo_import(session.workspace(), latest.id)
        start_reading(session.workspace())
        return undone.summary()

    undo_button(latest.source, latest.created_at, undo, key=f"import-{latest.id}")


def undo_button(what: str, when: datetime, undo: Callable[[], str], *, key: str) -> None:
    """It names what it takes back and asks, so a double click cannot take the one before too."""

    def take_back() -> None:
        try:
            text.flash(undo())
        except InputError as error:
            text.flash(str(error), kind="info")

    with st.popover("Undo the latest…", icon=":material/undo:", key=f"undo-menu-{key}"):
        text.line(f"This takes back {what} ({numbers.moment(when)}).")
        st.button("Take it back", key=f"undo-{key}", on_click=take_back)
