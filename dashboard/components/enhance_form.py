"""Choose what may change, and start a batch enhancement."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from adsee_engine.editing.kinds import FACE, LABELS
from adsee_engine.editing.variant import CHANGES
from adsee_engine.errors import ModelUnavailableError
from adsee_engine.faces.names import MEASURES
from adsee_engine.search.request import Request
from adsee_engine.settings import DEFAULTS
from adsee_engine.workflows.enhance import model_for_enhancing, start_enhancing
from dashboard import navigation, session
from dashboard.components import numbers, text
from dashboard.components.job_status import running_jobs
from db.queries.jobs import seconds_per_item
from db.queries.settings import read_settings

STRENGTHS = {"Subtle": 0.5, "Natural": 1.0, "Bold": 1.5}
UNTIMED_SECONDS = 4  # for an ad on a laptop, until this workspace has timed its own
EDITORS = {"mesh": "Mesh", "generator": "Generator"}
AS_PAPER = (
    "Settings has the paper's search chosen. It moves the generator's raw directions, which have "
    "no names to choose among, and it replaces the person."
)


def enhance_button(
    ad_ids: Collection[str],
    label: str,
    *,
    only: Sequence[str] | None = None,
    on_start: Callable[[], None] = lambda: None,
) -> None:
    """`only` are the kinds on offer, where the ads allow no others."""
    with st.popover(label, type="primary", disabled=not ad_ids, key="enhance", on_change="rerun"):
        try:
            model = session.query(model_for_enhancing)
        except ModelUnavailableError:
            st.write("Variants are chosen by a model of your clicks, so train one first.")
            navigation.link("model", "Go to Training")
            return
        as_paper = session.query(read_settings).procedure != DEFAULTS.procedure
        if model is None and as_paper:
            st.write("The paper's search needs a trained model. The fast search can do without.")
            navigation.link("settings", "Go to Settings")
            return
        if model is None:
            text.caption(
                "With no history to learn from, these make up a first test of varied changes."
            )
        kinds = [FACE] if as_paper else _kinds(only or [*LABELS])
        directions, strength, editor = None, "Natural", None
        if FACE in kinds:
            directions = None if as_paper else _directions()
            strength = st.segmented_control("Strength", STRENGTHS, default=strength, required=True)
            editor = None if as_paper else editor_choice("enhance-editor")
        if as_paper:
            text.caption(AS_PAPER)
        text.caption(_estimate(len(ad_ids)))

        def start() -> None:
            request = Request(directions, STRENGTHS[str(strength)], editor=editor, kinds=kinds)
            start_enhancing(session.workspace(), sorted(ad_ids), request)
            count = numbers.count(len(ad_ids), "ad")
            text.flash(f"Queued {count} for enhancing. Variants appear here as they are made.")
            st.session_state["enhance"] = False
            on_start()

        st.button("Start", type="primary", on_click=start, disabled=[] in (kinds, directions))


def _kinds(offered: Sequence[str]) -> list[str]:
    return st.pills(
        "What may change",
        offered,
        default=offered,
        format_func=lambda name: LABELS[name],
        selection_mode="multi",
    )


def _directions() -> list[str]:
    return st.pills(
        "In a face",
        MEASURES,
        default=[name for name in MEASURES if CHANGES[name].usual],
        format_func=lambda name: CHANGES[name].label,
        selection_mode="multi",
    )


def _estimate(count: int) -> str:
    timed = session.query(seconds_per_item, "enhance")
    basis = "going by earlier batches" if timed else "as a rough guess until a batch has run here"
    wait = " It starts after the work in hand." if running_jobs() else ""
    return f"About {numbers.duration(count * (timed or UNTIMED_SECONDS))}, {basis}.{wait}"


def editor_choice(key: str) -> str:
    settings = session.query(read_settings)
    if settings.commercial:
        return settings.editor
    chosen = st.expander(text.METHOD).segmented_control(
        "Editor",
        EDITORS,
        default=settings.editor,
        format_func=lambda name: EDITORS[name],
        required=True,
        key=f"{key}-{settings.editor}",
        persist_state="session",
        help="The generator's licence is non-commercial. The mesh editor is free of it.",
    )
    return str(chosen)
