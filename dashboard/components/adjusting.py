"""Adjust an ad by hand with any editor, with a preview and its score."""

from contextlib import suppress
from functools import partial

import streamlit as st

from adsee_engine.editing.kinds import FACE, KINDS
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.workflows.adjust import adjust, sliders_for
from adsee_engine.workflows.brand import Choices
from dashboard import session
from dashboard.components import pictures, sliders, text
from dashboard.components.comparison import figures
from dashboard.components.enhance_form import editor_choice
from dashboard.components.job_status import ask_worker
from dashboard.components.verdicts import predicted_lift, why_not_editable
from db.queries.ad_details import faces_in
from db.queries.brand import marked_regions
from db.queries.library import Ad


@st.fragment
@text.faults_shown()
def adjusting(ad: Ad, start_from: Variant | None) -> None:
    if reason := why_not_editable(ad):
        text.empty_state("This ad cannot be adjusted", reason)
        return
    kinds = [kind for kind in KINDS if kind != FACE or ad.face_count != 0]
    kind = st.segmented_control(
        "What to change",
        kinds,
        default=kinds[0],
        format_func=lambda name: KINDS[name].label,
        required=True,
        key=f"kind-{len(kinds)}",
        persist_state="session",
        label_visibility="collapsed",
    )
    memory = st.session_state.setdefault("steering", {})
    picture, panel = st.columns([2.1, 1], gap="medium")
    controls = panel.container(border=True, gap="xsmall")
    options: dict = {"ad_id": ad.ad_id, "kind": kind}
    if kind == FACE:
        with controls:
            options["editor"] = editor_choice("steering-editor")
    slot = picture.container()  # held either way, so that what is below keeps its place
    brand = session.query(Choices.read), session.query(marked_regions, ad.creative_hash)
    if memory.get("picture") != (basis := (options, ad.creative_hash, brand)):
        try:
            with slot:
                prepared = ask_worker(partial(sliders_for, **options), doing="Studying the ad")
        except EditRefusedError as refusal:
            with controls:
                text.line(str(refusal))
            with picture:
                pictures.picture(ad.creative_hash, alt=ad.label, height=340)
            return
        memory.clear()
        memory.update(picture=basis, sliders=prepared)
    with controls:
        asked = sliders.controls_for(ad, str(kind), memory["sliders"], start_from)
    with picture:
        _preview(ad, options | asked, memory)


def _preview(ad: Ad, options: dict, memory: dict) -> None:
    shown, outcome = st.empty(), st.container()
    original = pictures.url(str(ad.creative_hash), small=False)
    sizes, colour = options.get("sizes", ()), options.get("colour")
    is_zoomed = options["kind"] == FACE and outcome.toggle("Zoom to face", value=True)
    zoom_to = session.query(faces_in, ad.creative_hash) if is_zoomed else []

    def draw(jpeg: bytes | None) -> None:
        source = pictures.inline_url(jpeg) if jpeg else original
        with shown:
            figures(ad, [("Original", original), ("Preview", source)], height=340, zoom_to=zoom_to)

    with outcome, text.faults_shown():
        if not (any(sizes) or colour):
            draw(None)
            how = "Move a slider" if sizes else "Pick a colour"
            text.caption(f"{how} to see the change and its score.")
            return
        if memory.get("asked") != options:
            draft = None
            with suppress(EditRefusedError):  # the checked one says why
                draft = memory["sliders"].draft(sizes, colour)
            draw(draft)
            answer = ask_worker(partial(adjust, **options), doing="Checking and scoring")
            memory.update(asked=options, answer=answer)
        variant, jpeg, notes, simulated = memory["answer"]
        draw(jpeg)
        score, action = st.columns([3, 1], vertical_alignment="center")
        with score:
            predicted_lift(variant, simulated=simulated)
            if notes:
                text.caption(" ".join(notes))
        if action.button("Save as a new variant", type="primary", width="stretch"):
            saved = ask_worker(partial(adjust, **options, save=True), doing="Saving").variant
            text.flash("Saved. Like any variant, it needs an approval before it can be exported.")
            st.session_state.update(show_edits=True, just_added=saved.id)
            st.rerun()
