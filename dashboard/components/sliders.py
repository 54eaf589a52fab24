"""Each editor's controls: sliders, or colours to pick."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

import streamlit as st

from adsee_engine.editing.colour.names import name_of, parse_colour
from adsee_engine.editing.editor import Control
from adsee_engine.editing.kinds import FACE
from adsee_engine.editing.variant import RECOLOURED, Variant, change_named
from adsee_engine.search.request import MAX_STRENGTH
from adsee_engine.workflows.adjust import Sliders
from dashboard import navigation
from dashboard.components import text
from db.queries.library import Ad


def controls_for(ad: Ad, kind: str, prepared: Sliders, start_from: Variant | None) -> dict:
    """Returns what they ask of `adjust`."""
    if kind in RECOLOURED:
        return {"colour": _colour(_key(ad, 0, kind), prepared.colours)}
    parts = [list(each) for _, each in groupby(prepared.controls, lambda control: control.part)]
    names = [control.name for control in parts[0]]
    labels = [f"Face {number}" for number in range(1, len(parts) + 1)]
    holders = st.tabs(labels, key="face") if len(labels) > 1 else [st.container()]
    sizes = []
    for holder, controls in zip(holders, parts, strict=True):
        with holder, st.container(gap=None):
            sizes += [_slider(ad, control, is_face=kind == FACE) for control in controls]
    still = dict.fromkeys(names, 0.0)
    presets: dict[str, Sequence[Mapping[str, float]]] = {"Reset": [still] * len(parts)}
    if prepared.at_camera:
        presets["Look at the camera"] = prepared.at_camera
    if prepared.suggested:
        presets["Suggest"] = [dict(zip(names, prepared.suggested, strict=True))]
    if kind == FACE and start_from and len(start_from.coefficients) == len(parts):
        presets["Start from the last variant"] = [
            still | dict(zip(start_from.directions, row, strict=True))
            for row in start_from.coefficients
        ]
    with st.container(horizontal=True, gap="xsmall"):
        for label, preset in presets.items():
            st.button(label, on_click=_set_to, args=(ad, preset), size="small")
    return {"sizes": sizes}


def _key(ad: Ad, part: int, name: str) -> str:
    return f"steer-{ad.ad_id}-{ad.creative_hash}-{part}-{name}"


def _set_to(ad: Ad, parts: Sequence[Mapping[str, float]]) -> None:
    for part, each in enumerate(parts):
        for name, size in each.items():
            st.session_state[_key(ad, part, name)] = min(max(size, -MAX_STRENGTH), MAX_STRENGTH)


def _slider(ad: Ad, control: Control, *, is_face: bool) -> float:
    label, less, more, *_ = change_named(control.name)
    low, high, step = -MAX_STRENGTH, MAX_STRENGTH, 0.1
    about = f"From “{less}” to “{more}”, in standard deviations among faces."
    if not is_face:
        low, high, step = float(control.low), math.floor(100 * control.high) / 100, 0.01
        about = f"Further to the right gives {more}."
    key = _key(ad, control.part, control.name)
    st.session_state.setdefault(key, 0.0)
    size = st.slider(
        label,
        low,
        high,
        step=step,
        format="%+.1f" if is_face else "%.2f",
        key=key,
        persist_state="session",
        disabled=bool(control.refusal),
        help=control.refusal or about,
    )
    return 0.0 if control.refusal else round(size, 2)


def _colour(key: str, suited: Sequence[str]) -> str | None:
    text.caption("These suit the ad, and keep its words legible.")
    chosen = st.pills(
        "Colour",
        suited,
        format_func=lambda colour: (
            f':color[⬤]{{foreground="{colour}"}} {name_of(parse_colour(colour))}'
        ),
        key=key,
        persist_state="session",
        label_visibility="collapsed",
    )
    own = st.text_input(
        "Or your own", key=f"{key}-own", placeholder="#1F4E9C", persist_state="session"
    )
    navigation.link("brand", "Change the brand's palette")
    return own.strip() or chosen
