"""Adjust each face by hand, with a preview and its score."""

import base64
from itertools import product

import streamlit as st

from adsee_engine.search.request import MAX_STRENGTH
from adsee_engine.workflows.edit_words import DIRECTIONS
from dashboard import session
from dashboard.components import pictures, text
from dashboard.components.comparison import figures
from dashboard.components.job_status import ask_worker
from dashboard.components.verdicts import predicted_lift, why_not_editable
from db.queries.ad_details import FaceBox, faces_in
from db.queries.library import Ad
from db.queries.reviews import Edit


@st.fragment
@text.faults_shown()
def sliders(ad: Ad, start_from: Edit | None) -> None:
    if reason := why_not_editable(ad):
        text.empty_state("This ad cannot be adjusted", reason)
        return
    memory = st.session_state.setdefault("steering", {})
    slot = st.container()  # held either way, so that the controls below keep their places
    if memory.get("picture") != (ad.ad_id, ad.creative_hash):
        with slot:
            refusals = ask_worker("prepare", {"ad_id": ad.ad_id}, doing="Studying the faces")
        memory.clear()
        memory.update(picture=(ad.ad_id, ad.creative_hash), refusals=refusals)
        memory.update(faces=session.query(faces_in, ad.creative_hash))
    picture, panel = st.columns([2.1, 1], gap="medium")
    with panel, st.container(border=True, gap="xsmall"):
        coefficients = _controls(ad, memory["refusals"], start_from)
    with picture:
        _preview(ad, coefficients, memory["faces"], memory)


def _key(ad: Ad, face: int, direction: str) -> str:
    return f"steer-{ad.creative_hash}-{face}-{direction}"


def _controls(ad: Ad, refusals: list[dict[str, str]], start_from: Edit | None) -> list[list[float]]:
    """`refusals` says, for each face, why a direction cannot move."""

    def set_all(edit: Edit | None) -> None:
        for face, name in product(range(len(refusals)), DIRECTIONS):
            known = dict(zip(edit.directions, edit.coefficients[face], strict=True)) if edit else {}
            value = min(max(known.get(name, 0.0), -MAX_STRENGTH), MAX_STRENGTH)
            st.session_state[_key(ad, face, name)] = float(value)

    labels = [f"Face {number}" for number in range(1, len(refusals) + 1)]
    holders = st.tabs(labels, key="face") if len(labels) > 1 else [st.container()]
    coefficients = []
    for face, (holder, refused) in enumerate(zip(holders, refusals, strict=True)):
        with holder, st.container(gap=None):
            coefficients.append([_slider(ad, face, name, refused.get(name)) for name in DIRECTIONS])
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Reset", on_click=set_all, args=(None,), size="small")
        if start_from and len(start_from.coefficients) == len(refusals):
            st.button(
                "Start from the last edit", on_click=set_all, args=(start_from,), size="small"
            )
    return coefficients


def _slider(ad: Ad, face: int, direction: str, refusal: str | None) -> float:
    label, less, more = DIRECTIONS[direction]
    key = _key(ad, face, direction)
    st.session_state.setdefault(key, 0.0)
    value = st.slider(
        label,
        -MAX_STRENGTH,
        MAX_STRENGTH,
        step=0.1,
        format="%+.1f",
        key=key,
        disabled=bool(refusal),
        help=refusal or f"From “{less}” to “{more}”, in standard deviations among faces.",
    )
    return 0.0 if refusal else round(value, 2)


def _preview(ad: Ad, coefficients: list[list[float]], faces: list[FaceBox], memory: dict) -> None:
    shown, outcome = st.empty(), st.container()
    original = pictures.url(str(ad.creative_hash), small=False)
    options = {"ad_id": ad.ad_id, "coefficients": coefficients}
    moved = any(map(any, coefficients))
    zoom_to = faces if outcome.toggle("Zoom to face", value=True) else ()

    def draw() -> None:
        source = memory["source"] if moved and "source" in memory else original
        with shown:
            figures(ad, [("Original", original), ("Preview", source)], height=340, zoom_to=zoom_to)

    draw()  # the last preview stays up while the next is made
    with outcome, text.faults_shown():
        if not moved:
            text.caption("Move a slider to see the change and its score.")
            return
        if memory.get("asked") != options:
            answer = ask_worker("preview", options, doing="Rendering")
            source = pictures.inline_url(base64.b64decode(answer["jpeg"]))
            memory.update(asked=options, answer=answer, source=source)
            draw()
        answer = memory["answer"]
        score, action = st.columns([3, 1], vertical_alignment="center")
        with score:
            if answer["lift"]:
                predicted_lift(**answer["lift"], simulated=answer["simulated"])
            if answer["note"]:
                text.caption(answer["note"])
        if action.button("Save as a new edit", type="primary", width="stretch"):
            ask_worker("save_edit", options, doing="Saving")
            text.flash("Saved. Like any edit, it needs an approval before it can be exported.")
            st.session_state["show_edits"] = True
            st.rerun()
