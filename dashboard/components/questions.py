"""Ask how an uploaded table is to be read."""

from collections.abc import Mapping, Sequence

import streamlit as st


def ask_option(
    label: str,
    option: str,
    choices: Sequence[str],
    now: str | None,
    key: str,
    about: str | None = None,
    *,
    blanks: Mapping[str, str] | None = None,
) -> None:
    """The answer goes into the options kept under `key`. `blanks` words the empty choice."""
    widget = f"{key}-{label}-{option}-{now}"

    def keep() -> None:
        st.session_state[key] = st.session_state[key].answering(option, st.session_state[widget])

    st.selectbox(
        label,
        choices,
        index=None if now is None else choices.index(now),
        format_func=lambda choice: choice or (blanks or {}).get(option, "(none)"),
        key=widget,
        on_change=keep,
        help=about,
        width=360,
    )
