"""The controls that approve, reject or undo. Each acts on the variant that it shows."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from adsee_engine.editing.kinds import FACE
from adsee_engine.editing.variant import FORMAT, OWN
from adsee_engine.errors import InputError
from adsee_engine.workflows import review
from adsee_engine.workflows.export_checks import export_refusal
from dashboard import session
from dashboard.components import numbers, text
from db.queries.variants import StoredVariant, approved_variants

FACE_REASONS = ("Looks unnatural", "Not the same person", "Wrong mood", "Too slight")
REASONS = ("Looks unnatural", "Off brand", "Harder to read", "Too slight")


def decision_controls(edit: StoredVariant, *, on_screen: bool) -> None:
    """Only a variant whose own picture is on the screen can be approved."""
    if edit.decision and edit.review_id:
        why = f": {edit.decision_reason}" if edit.decision_reason else "."
        when = numbers.moment(edit.decided_at or edit.created_at)
        text.caption(f"{edit.decision.capitalize()} by {edit.reviewer}, {when}{why}")
        undo_button(edit.review_id)
    elif refusal := export_refusal(session.workspace(), edit):
        text.notice(f"This variant could not be exported. {refusal}", kind="warning")
        _reject_controls(edit)
    elif not edit.never_edit:
        _approve_controls(edit, on_screen)
        _reject_controls(edit)


def undo_button(review_id: int, *, then: Callable[[], object] = lambda: None) -> None:
    def undo() -> None:
        _decide(review.take_back, review_id)
        then()

    st.button("Undo", key=f"undo-{review_id}", shortcut="U", on_click=undo)


def never_edit_button(ad_id: str, marked: bool, *, shortcut: str | None = None) -> None:
    st.button(
        "Allow edits" if marked else "Never edit",
        key=f"never-{ad_id}",
        help="No variant of a marked ad, or of its picture in another ad, is made or exported.",
        shortcut=shortcut,
        on_click=lambda: _decide(review.set_never_edit, ad_id, not marked),
    )


def _decide(action: Callable[..., None], *about: Any, **options: Any) -> None:
    """A tab that has fallen behind is told why, above what now stands."""
    try:
        action(session.workspace(), *about, reviewer=session.reviewer(), **options)
    except InputError as error:
        text.flash(str(error), kind="warning")


def _approve_controls(edit: StoredVariant, on_screen: bool) -> None:
    held = st.session_state.get("rights_held", False)
    if not held:
        text.caption("To approve, confirm that you may alter these pictures and the faces in them.")
        st.button(
            "We hold the rights",
            shortcut="H",
            width="stretch",
            on_click=lambda: st.session_state.update(rights_held=True),
        )
    st.button(
        "Approve, with rights held" if held else "Approve",
        key=f"approve-{edit.id}",
        type="primary",
        shortcut="A",
        width="stretch",
        disabled=not (held and on_screen),
        on_click=lambda: _decide(review.approve, edit.id, rights_held=held, seen_undecided=True),
    )
    if held and not on_screen:
        text.caption("Show the variant to approve it.")
    going_out = session.query(approved_variants, ad_id=edit.ad_id)
    rival = next((each for each in going_out if each.kind == edit.kind), None)
    if rival and edit.editor not in (OWN, FORMAT):
        text.caption(f"If approved, it is exported in place of this ad's variant {rival.id}.")


def _reject_controls(edit: StoredVariant) -> None:
    def reject(reason: str) -> None:
        if reason.strip():
            _decide(review.reject, edit.id, reason=reason)

    text.caption("Or reject it:")
    grid = st.grid(2, min_column_width=120, gap="xsmall")
    for number, reason in enumerate(FACE_REASONS if edit.kind == FACE else REASONS, start=1):
        grid.button(
            reason,
            key=f"reject-{edit.id}-{number}",
            shortcut=str(number),
            size="small",
            width="stretch",
            on_click=reject,
            args=(reason,),
        )
    key = f"reason-{edit.id}"
    with st.form(f"other-{edit.id}", border=False), st.container(horizontal=True, gap="xsmall"):
        st.text_input("Reason", key=key, placeholder="Another reason", label_visibility="collapsed")
        st.form_submit_button("Reject", on_click=lambda: reject(st.session_state[key]))
