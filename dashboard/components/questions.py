"""Ask how an uploaded table is to be read, and show what loading it would do.

Each answer goes into the `ReadOptions` that the session keeps under `key`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.counts.effect import Effect
from adsee_engine.counts.options import CHOICES, ROLES, ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, Table
from adsee_engine.workflows.previews import Preview, T
from dashboard.components import text
from dashboard.components.uploads import as_paths

SHOWN_ROWS = 4
# For each option that is not a column: its label, and its choices in words.
WORDS = {
    "date_order": ("Dates", {"day-first": "Day first", "month-first": "Month first"}),
    "decimal_mark": ("Decimals", {"point": "A point, as in 1.5", "comma": "A comma, as in 1,5"}),
    "repeats": ("Repeated rows", {"latest": "Count only the latest", "add": "Count them all"}),
    "overlap": (
        "Counts that overlap",
        {
            "replace": "Replace the earlier counts",
            "add": "Add the whole file to them",
            "keep": "Keep the earlier counts",
        },
    ),
    "renamed": ("New names", {"yes": "The same traffic, renamed", "no": "Other traffic"}),
}


def drop_zone(zone: str, label: str) -> list[UploadedFile]:
    key = f"{zone}-uploads-{st.session_state.get(f'{zone}_round', 0)}"
    return st.file_uploader(label, accept_multiple_files=True, key=key)


def empty_drop_zone(zone: str) -> None:
    st.session_state[f"{zone}_round"] = st.session_state.get(f"{zone}_round", 0) + 1
    st.session_state.pop(f"{zone}_preview", None)


def preview_and_ask(
    zone: str,
    uploads: Sequence[UploadedFile],
    read: Callable[[list[Path], ReadOptions], Preview[T]],
    key: str,
    *,
    rests_on: object,
) -> Preview[T]:
    """The files are read again only when they, the answers or what it `rests_on` change."""
    options = st.session_state.setdefault(key, ReadOptions())
    asked, kept = ([each.file_id for each in uploads], options, rests_on), f"{zone}_preview"
    slot = st.empty()  # held either way, so that the controls below keep their places
    if st.session_state.get(kept, (None,))[0] != asked:
        with slot, st.spinner("Reading"), as_paths(uploads) as paths:
            st.session_state[kept] = (asked, read(paths, options))
    preview: Preview[T] = st.session_state[kept][1]
    obstacle_and_answers(preview.obstacle, key)
    return preview


def _ask(label: str, option: str, choices: Sequence[str], now: str | None, key: str) -> None:
    widget = f"{key}-{label}-{option}-{now}"
    words = {"": "(none)"} | WORDS.get(option, ("", {}))[1]

    def keep() -> None:
        st.session_state[key] = st.session_state[key].answering(option, st.session_state[widget])

    st.selectbox(
        label,
        choices,
        index=choices.index(now) if now in choices else None,
        format_func=lambda choice: words.get(choice, choice),
        key=widget,
        on_change=keep,
        width=360,
    )


def obstacle_and_answers(obstacle: InputError | None, key: str) -> None:
    """The open question or fault, and the answers so far, which can be changed."""
    options: ReadOptions = st.session_state[key]
    with st.container():
        if isinstance(obstacle, ChoiceNeededError):
            text.notice(obstacle.question, kind="warning")
            _ask("Which is meant?", obstacle.option, obstacle.choices, None, key)
        elif obstacle:
            text.notice(str(obstacle), kind="error")
        if options == ReadOptions():
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for option, (label, _) in WORDS.items():
                if answer := getattr(options, option):
                    _ask(label, option, CHOICES[option], answer, key)
            st.button("Undo my choices", on_click=lambda: st.session_state.pop(key, None))


def first_rows(head: Table, roles: Mapping[str, str]) -> None:
    """With the columns in use first, each under what it is taken for."""
    uses = {
        column: ROLES.get(role, role) for role, column in roles.items() if column in head.columns
    }
    shown = [*uses, *(column for column in head.columns if column not in uses)]
    header = [f"{uses[c]} ← {c}" if uses.get(c, c) != c else c for c in shown]
    places = [head.columns.index(column) for column in shown]
    text.heading(head.name, "The first rows, as they were read.")
    text.table(
        header, [[row.cells[at] for at in places] for row in head.rows[:SHOWN_ROWS]], wraps=False
    )


def column_choices(
    head: Table,
    roles: Sequence[str],
    found: Mapping[str, str],
    key: str,
    *,
    arms: Sequence[str] = (),
) -> None:
    with st.expander("Change which column is which", key="mapping"), st.grid(4):
        for role in roles:
            choices = [*(arms if role == "arm" else [""]), *head.columns]
            _ask(ROLES[role], role, choices, found.get(role, ""), key)


def days_covered(key: str) -> None:
    """For a report with no dates."""
    options: ReadOptions = st.session_state[key]
    widget = f"{key}-window-{options.first_day}"

    def keep() -> None:
        days = st.session_state[widget]
        if len(days) != 1:  # one is half of a range
            first, last = days or (None, None)
            st.session_state[key] = replace(st.session_state[key], first_day=first, last_day=last)

    st.date_input(
        "The days that it covers",
        value=[day for day in (options.first_day, options.last_day) if day],
        key=widget,
        on_change=keep,
        help="This file has no dates. With them, a later export can be added to it safely.",
        width=360,
    )


def show_effect(effect: Effect, heading: str) -> None:
    if effect.before or effect.after:
        text.heading(heading)
        text.table(*effect.table())
