"""Text shown exactly as it was typed.

Streamlit reads Markdown in headings, labels, captions and alerts, and no escaping stops all of it
(emoji codes, arrows, bare links). So anything that may hold a user's text is drawn through here,
or stands in a dataframe cell or a select box's option, which are plain.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from adsee_engine.errors import AdseeError, without_commands

Tone = Literal["blue", "green", "orange", "red", "gray"]
Badge = tuple[str, Tone]
Kind = Literal["info", "success", "warning", "error"]

TONES: dict[Kind, Tone] = {"info": "blue", "success": "green", "warning": "orange", "error": "red"}
METHOD = "How this is worked out"  # the fold for whatever names a method
SIMULATED: Badge = ("Simulated", "orange")


def typed(text: object, *, tag: str = "p", style: str = "") -> str:
    return f'<{tag} dir="auto" class="typed {style}">{escape(str(text))}</{tag}>'


def badges_html(labels: Iterable[Badge]) -> str:
    spans = "".join(f'<span class="badge {tone}">{escape(label)}</span>' for label, tone in labels)
    return f'<div class="badges">{spans}</div>'


def title(text: str, about: str = "") -> None:
    st.html(typed(text, tag="h1") + (typed(about, style="muted") if about else ""))


def heading(text: str, about: str = "") -> None:
    st.html(typed(text, tag="h3") + (typed(about, style="muted") if about else ""))


def line(text: str) -> None:
    st.html(typed(text))


def caption(text: str) -> None:
    st.html(typed(text, style="muted"))


def badges(labels: Iterable[Badge]) -> None:
    st.html(badges_html(labels))


def figures(values: Mapping[str, str], *, style: str = "") -> None:
    """A row of large figures, each under its label."""
    cells = "".join(
        f'<div><span class="muted">{escape(label)}</span>'
        f'<span class="big">{escape(value)}</span></div>'
        for label, value in values.items()
    )
    st.html(f'<div class="headline-figures {style}">{cells}</div>')


def notice(text: str, *, kind: Kind = "info") -> None:
    role, text = ("alert", without_commands(text)) if kind == "error" else ("status", text)
    st.html(f'<div role="{role}" class="notice {TONES[kind]}">{typed(text)}</div>')


@contextmanager
def faults_shown() -> Iterator[None]:
    """Show a fault that the user can act on as its message, and go on after the block."""
    try:
        yield
    except AdseeError as error:
        notice(str(error), kind="error")


def empty_state(headline: str, advice: str) -> None:
    st.html(f'<div class="empty"><b>{escape(headline)}</b>{escape(advice)}</div>')


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, wraps: bool = True) -> None:
    """A short table. For long or sortable ones, use st.dataframe."""
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(
        "<tr>" + "".join(typed("" if cell is None else cell, tag="td") for cell in row) + "</tr>"
        for row in rows
    )
    style = "rows" if wraps else "rows unwrapped"
    st.html(f'<div class="scrolls"><table class="{style}"><tr>{head}</tr>{body}</table></div>')


def flash(text: str, *, kind: Kind = "success") -> None:
    """Leave a notice for `show_flash`, after the rerun or change of page that comes next."""
    st.session_state["flash"] = (text, kind)


def show_flash() -> None:
    slot = st.empty()  # held either way, so that the elements below keep their places
    if message := st.session_state.pop("flash", None):
        with slot:
            notice(message[0], kind=message[1])
