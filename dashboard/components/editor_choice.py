"""Choose between the two editors, where the profile leaves a choice."""

import streamlit as st

from dashboard import session
from db.queries.settings import read_settings

EDITORS = {"generator": "Generator", "mesh": "Mesh"}


def editor_choice(key: str) -> str:
    settings = session.query(read_settings)
    if settings.commercial:
        return settings.editor
    chosen = st.segmented_control(
        "Editor",
        EDITORS,
        default=settings.editor,
        format_func=lambda name: EDITORS[name],
        required=True,
        key=key,
        help="The generator's licence is non-commercial. The mesh editor is free of it.",
    )
    return str(chosen)
