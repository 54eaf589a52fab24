"""The controls with which a person approves, rejects or undoes. Each acts on the edit it shows."""

import streamlit as st

from adsee_engine.workflows import review
from dashboard import session
from dashboard.components import numbers, text
from db.queries.variants import StoredVariant

REASONS = ("Looks unnatural", "Not the same person", "Wrong mood", "Too slight")


def decision_controls(edit: StoredVariant) -> None:
    if edit.decision:
        why = f": {edit.decision_reason}" if edit.decision_reason else "."
        when = numbers.moment(edit.decided_at or edit.created_at)
        text.caption(f"{edit.decision.capitalize()} by {edit.reviewer}, {when}{why}")
        undo_button(edit)
    elif not edit.never_edit:
        _approve_controls(edit)
        _reject_controls(edit)


def undo_button(edit: StoredVariant) -> None:
    def undo() -> None:
        review.undo(session.workspace(), edit.id, reviewer=session.reviewer())
        st.session_state["reviewing"] = edit.id

    st.button("Undo", key=f"undo-{edit.id}", shortcut="U", on_click=undo)


def never_edit_button(ad_id: str, marked: bool, *, shortcut: str | None = None) -> None:
    st.button(
        "Allow edits" if marked else "Never edit",
        key=f"never-{ad_id}",
        help="While an ad is marked, no edit of it is made, approved or exported.",
        shortcut=shortcut,
        on_click=review.set_never_edit,
        args=(session.workspace(), ad_id, not marked),
        kwargs={"reviewer": session.reviewer()},
    )


def _approve_controls(edit: StoredVariant) -> None:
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
        disabled=not held,
        on_click=review.approve,
        args=(session.workspace(), edit.id),
        kwargs={"reviewer": session.reviewer(), "rights_held": held},
    )


def _reject_controls(edit: StoredVariant) -> None:
    def reject(reason: str) -> None:
        if reason.strip():
            review.reject(session.workspace(), edit.id, reviewer=session.reviewer(), reason=reason)

    text.caption("Or reject it:")
    grid = st.grid(2, min_column_width=120, gap="xsmall")
    for number, reason in enumerate(REASONS, start=1):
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
