"""Pair pictures: give a file to each ad that no name could match."""

import math

import streamlit as st

from adsee_engine.workflows.importing.matching import loose_name
from adsee_engine.workflows.importing.pairing import likeliest_first, pair
from adsee_engine.workflows.learning.starting import start_reading
from dashboard import navigation, session
from dashboard.components import numbers, pictures, text
from db.queries import pairing
from db.queries.library import get_ads
from db.queries.pairing import Unpaired

PAGE_SIZE = 8
MOST_CHOICES = 1000


def show() -> None:
    text.title("Pair pictures", "Your choices also hold for every later import.")
    text.show_flash()
    total = session.query(pairing.count_unpaired)
    files = session.query(pairing.pairing_choices, limit=MOST_CHOICES)
    asked = session.query(get_ads, tuple(st.query_params.get_all("ad")[:1]))
    if asked and files:
        [ad] = asked
        text.caption("Edits of the picture that it has now will be set aside.")
        _row(Unpaired(ad.ad_id, ad.name or ad.title, 1, ad.impressions or 0), files)
        navigation.link("ad", "Back to the ad", id=ad.ad_id)
        return
    if not total:
        navigation.lead_on(
            "Every ad has its picture", "There is nothing to pair.", "overview", "What next?"
        )
        return
    if not files:
        navigation.lead_on(
            "There are no files to choose from",
            "Import the pictures first.",
            "import",
            "Go to Import",
        )
        return
    text.caption(
        f"{total:,} to pair, with the most shown first. The likeliest files head each list."
    )
    rows = st.container()
    with st.container(horizontal_alignment="center"):
        page = st.pagination(math.ceil(total / PAGE_SIZE), key="page", bind="query-params")
    with rows:
        for each in session.query(pairing.unpaired, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE):
            _row(each, files)


def _row(waiting: Unpaired, files: dict[str, str]) -> None:
    with st.container(border=True):
        about, choice, picture, action = st.columns([4, 4, 1.6, 1.2], vertical_alignment="center")
    with about:
        facts = [numbers.count(waiting.ads, "ad"), numbers.count(waiting.impressions, "impression")]
        detail = " · ".join(filter(None, [waiting.known_by, *facts]))
        st.html(text.typed(waiting.name) + text.typed(detail, style="muted"))
    offered = likeliest_first(waiting.name, files)
    file = choice.selectbox(
        "File",
        offered,
        index=0 if loose_name(offered[0]) in loose_name(waiting.name) else None,
        placeholder="Choose a file",
        key=f"file-{waiting.name}",
        label_visibility="collapsed",
    )
    with picture:
        pictures.picture(files[file] if file else None, alt=file or "", height=72)

    def confirm() -> None:
        paired = pair(session.workspace(), waiting.name, files[str(file)])
        start_reading(session.workspace())
        text.flash(f"Paired “{file}” with {numbers.count(paired, 'ad')}.")

    action.button(
        "Pair", key=f"pair-{waiting.name}", on_click=confirm, disabled=not file, width="stretch"
    )
