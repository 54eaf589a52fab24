"""Choose whether the workspace may use non-commercial models."""

import streamlit as st

from adsee_engine.settings import PRESETS
from adsee_engine.workflows.settings import choose_settings
from dashboard import session
from dashboard.components import text
from db.queries.settings import read_settings

PROFILES = {
    "standard": (
        "Research or evaluation",
        "Edits and features use a face generator whose licence is non-commercial.",
    ),
    "commercial": (
        "Commercial work",
        "No non-commercial model is downloaded or loaded. Edits come from the mesh editor.",
    ),
}


def profile_choice() -> None:
    def switch() -> None:
        if choose_settings(session.workspace(), PRESETS[st.session_state["profile"]]):
            text.flash("The model was trained on other features. Train a new one.", kind="warning")

    st.session_state["profile"] = session.query(read_settings).profile
    st.radio(
        "What is this workspace for?",
        PROFILES,
        format_func=lambda name: PROFILES[name][0],
        captions=[about for _, about in PROFILES.values()],
        key="profile",
        on_change=switch,
    )
