"""The button that takes back the latest load, import or pairing."""

from collections.abc import Callable
from datetime import datetime

import streamlit as st

from dashboard.components import numbers, text


def undo_button(what: str, when: datetime, undo: Callable[[], None], *, key: str) -> None:
    """It names what it takes back and asks, so a double click cannot take the one before too."""
    with st.popover("Undo the latest…", icon=":material/undo:", key=f"undo-menu-{key}"):
        text.line(f"This takes back {what} ({numbers.moment(when)}).")
        st.button("Take it back", key=f"undo-{key}", on_click=undo)
