"""Adjust each face by hand, with a preview and its score."""

import base64

import streamlit as st

from adsee_engine.search.request import MAX_STRENGTH
from adsee_engine.workflows.enhancing.drafts import load_drafter
from adsee_engine.workflows.enhancing.edit_words import DIRECTIONS
from dashboard import session
from dashboard.components import pictures, text
from dashboard.components.comparison import figures
from dashboard.components.editor_choice import editor_choice
from dashboard.components.job_status import ask_worker
from dashboard.components.verdicts import predicted_lift, why_not_editable
from db.queries.ad_details import faces_in
from db.queries.library import Ad
from db.queries.reviews import Edit


@st.fragment
@text.faults_shown()
def sliders(ad: Ad, start_from: Edit | None) -> None:
    if reason := why_not_editable(ad):
        text.empty_state("This ad cannot be adjusted", reason)
        return
    memory = st.session_state.setdefault("steering", {})
    picture, panel = st.columns([2.1, 1], gap="medium")
    controls = panel.container(border=True, gap="xsmall")
    with controls:
        options = {"ad_id": ad.ad_id, "editor": editor_choice("steering-editor")}
    slot = picture.container()  # held either way, so that what is below keeps its place
    if memory.get("picture") != (options, ad.creative_hash):
        with slot:
            prepared = ask_worker("prepare", options, doing="Studying the faces")
        memory.clear()
        drafter = load_drafter(session.workspace(), str(ad.creative_hash), options["editor"])
        memory.update(prepared, picture=(options, ad.creative_hash), drafter=drafter)
    with controls:
        coefficients = _controls(ad, memory["refusals"], memory["at_camera"], start_from)
    with picture:
        _preview(ad, options | {"coefficients": coefficients}, memory)


def _key(ad: Ad, face: int, direction: str) -> str:
    return f"steer-{ad.creative_hash}-{face}-{direction}"


def _controls(
    ad: Ad,
    refusals: list[dict[str, str]],
    at_camera: list[dict[str, float]],
    start_from: Edit | None,
) -> list[list[float]]:
    """`refusals` says, for each face, why a direction cannot move."""

    def set_to(values: list[dict[str, float]]) -> None:
        for face, each in enumerate(values):
            for name, value in each.items():
                st.session_state[_key(ad, face, name)] = min(
                    max(value, -MAX_STRENGTH), MAX_STRENGTH
                )

    still = dict.fromkeys(DIRECTIONS, 0.0)
    labels = [f"Face {number}" for number in range(1, len(refusals) + 1)]
    holders = st.tabs(labels, key="face") if len(labels) > 1 else [st.container()]
    coefficients = []
    for face, (holder, refused) in enumerate(zip(holders, refusals, strict=True)):
        with holder, st.container(gap=None):
            coefficients.append([_slider(ad, face, name, refused.get(name)) for name in DIRECTIONS])
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Reset", on_click=set_to, args=([still] * len(refusals),), size="small")
        st.button("Look at the camera", on_click=set_to, args=(at_camera,), size="small")
        if start_from and len(start_from.coefficients) == len(refusals):
            names = start_from.directions
            last = [still | dict(zip(names, row, strict=True)) for row in start_from.coefficients]
            st.button("Start from the last edit", on_click=set_to, args=(last,), size="small")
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


def _preview(ad: Ad, options: dict, memory: dict) -> None:
    shown, outcome = st.empty(), st.container()
    original = pictures.url(str(ad.creative_hash), small=False)
    moved = any(map(any, options["coefficients"]))
    faces = session.query(faces_in, ad.creative_hash)
    zoom_to = faces if outcome.toggle("Zoom to face", value=True) else []

    def draw(jpeg: bytes | None) -> None:
        source = pictures.inline_url(jpeg) if jpeg else original
        with shown:
            figures(ad, [("Original", original), ("Preview", source)], height=340, zoom_to=zoom_to)

    with outcome, text.faults_shown():
        if not moved:
            draw(None)
            text.caption("Move a slider to see the change and its score.")
            return
        if memory.get("asked") != options:
            draw(memory["drafter"].jpeg(options["coefficients"]))  # until the checked one comes
            answer = ask_worker("preview", options, doing="Checking and scoring")
            memory.update(asked=options, answer=answer)
        draw(base64.b64decode(memory["answer"]["jpeg"]))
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
