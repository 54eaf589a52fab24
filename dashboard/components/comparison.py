"""An original beside its variant: side by side, flipped in place, or as their difference."""

import math
from collections.abc import Sequence
from functools import lru_cache
from html import escape

import streamlit as st

from adsee_engine.editing.kinds import FACE
from adsee_engine.editing.variant import COVER, FORMAT, OWN, Variant
from adsee_engine.workflows.creatives import difference_picture
from dashboard import session
from dashboard.components import pictures, text
from db.queries.ad_details import FaceBox, faces_in
from db.queries.library import Ad

SIDE_BY_SIDE, FLIP, DIFFERENCE = VIEWS = ("Side by side", "Flip", "Difference")
# The editors whose pictures need not match the ad's, pixel for pixel.
UNMATCHED = {OWN: "Your variant", FORMAT: "New format", COVER: "New cover"}
MARGIN = 0.45  # of a face's size, kept around it when zooming


def comparison(ad: Ad, variant: Variant, *, height: int = 440) -> bool:
    """Returns whether the variant's own picture is on screen."""
    if variant.editor in UNMATCHED:
        _side_by_side(ad, variant, height - 60)
        return True
    edited_hash = str(variant.creative_hash)
    if st.session_state.get("showing_original_of") != edited_hash:
        st.session_state.pop("showing_original_of", None)
    faces = session.query(faces_in, ad.creative_hash) if variant.kind == FACE else []
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state["view"] = st.session_state.get("view", SIDE_BY_SIDE)
        view = st.segmented_control(
            "View", VIEWS, key="view", required=True, label_visibility="collapsed"
        )
        st.button(
            "Before/after", shortcut="F", on_click=_flip, args=(edited_hash,), type="tertiary"
        )
        zoomed = st.session_state.get("zoomed", False) and bool(faces)
        st.button(
            "Whole ad" if zoomed else "Zoom to faces" if len(faces) > 1 else "Zoom to face",
            key="zoom",
            type="tertiary",
            shortcut="Z",
            disabled=not faces,
            on_click=lambda: st.session_state.update(zoomed=not zoomed),
        )
    source_hash = str(ad.creative_hash)
    before = ("Original", pictures.url(source_hash, small=False))
    after = ("Variant", pictures.url(edited_hash, small=False))
    if view == DIFFERENCE:
        shown = [("Difference", _difference_url(source_hash, edited_hash))]
    elif view == FLIP:
        shown = [before if "showing_original_of" in st.session_state else after]
    else:
        shown = [before, after]
    figures(ad, shown, height=height, zoom_to=faces if zoomed else ())
    if view == DIFFERENCE:
        text.caption("Orange marks each pixel that changed. Grey pixels are exactly as they were.")
    return after in shown


def _side_by_side(ad: Ad, variant: Variant, height: int) -> None:
    own_video = ad.creative_hash if ad.is_video else None
    is_unchanged = variant.creative_hash == ad.creative_hash
    sides = {
        "Original": (ad.creative_hash, own_video, ad.title),
        UNMATCHED[str(variant.editor)]: (
            variant.creative_hash,
            own_video if is_unchanged else variant.video_hash,
            variant.headline or ad.title,
        ),
    }
    for column, (label, (digest, video, title)) in zip(st.columns(2), sides.items(), strict=True):
        with column, st.container(gap="xsmall"):
            st.markdown(f"**{label}**", text_alignment="center")
            if video:
                cover = None if digest == video else digest
                pictures.player(video, alt=label, height=height, cover=cover)
            else:
                pictures.picture(digest, alt=label, height=height)
            text.line(title or "No headline")


def figures(
    ad: Ad, shown: Sequence[tuple[str, str]], *, height: int, zoom_to: Sequence[FaceBox] = ()
) -> None:
    """Versions of the ad's picture in a row, each given as a caption and an address.

    Each face in `zoom_to` gets a frame of its own.
    """
    framed: Sequence[FaceBox | None] = zoom_to or [None]
    rows = math.ceil(math.sqrt(len(framed)))
    columns = f"grid-template-columns:repeat({math.ceil(len(framed) / rows)},1fr)"
    parts = (
        f'<figure><figcaption>{caption}</figcaption><div class="crops" style="{columns}">'
        f"{''.join(_crop(ad, source, caption, height // rows, face) for face in framed)}"
        "</div></figure>"
        for caption, source in shown
    )
    st.html(f'<div class="pair">{"".join(parts)}</div>')


def _flip(edited_hash: str) -> None:
    if not st.session_state.pop("showing_original_of", None) or st.session_state["view"] != FLIP:
        st.session_state.update(view=FLIP, showing_original_of=edited_hash)


@lru_cache(maxsize=16)
def _difference_url(before_hash: str, after_hash: str) -> str:
    return pictures.inline_url(difference_picture(session.workspace(), before_hash, after_hash))


def _crop(ad: Ad, source: str, alt: str, height: int, face: FaceBox | None) -> str:
    """The part around `face`, or with none, the whole picture."""
    right, bottom = size = ad.width or 1, ad.height or 1
    left = top = 0
    if face:
        margin = round(MARGIN * face.width)
        left, top = max(0, face.left - margin), max(0, face.top - margin)
        right = min(right, face.left + face.width + margin)
        bottom = min(bottom, face.top + face.height + margin)
    wide, tall = right - left, bottom - top
    shape = f"aspect-ratio:{wide}/{tall};max-width:{height * wide / tall:.0f}px"
    place = (
        f"left:{-left / wide:.2%};top:{-top / tall:.2%};"
        f"width:{size[0] / wide:.2%};height:{size[1] / tall:.2%}"
    )
    image = f'<img src="{escape(source)}" alt="{alt}" style="{place}">'
    return f'<div class="crop" style="{shape}">{image}</div>'
