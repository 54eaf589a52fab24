"""Pair pictures: give a file to each ad that no name could match."""

import math
from contextlib import suppress

import streamlit as st

from adsee_engine.creatives import read_file
from adsee_engine.errors import InputError
from adsee_engine.workflows.importing.matching import loose_name
from adsee_engine.workflows.importing.pairing import likeliest_first, pair, pair_with_file, unpair
from adsee_engine.workflows.read_ads import start_reading
from dashboard import navigation, session
from dashboard.components import numbers, pictures, text
from dashboard.components.import_history import undo_import_button
from dashboard.components.uploads import as_paths
from db.queries import creatives
from db.queries.creatives import Unpaired
from db.queries.importing import list_imports
from db.queries.library import Ad, get_ads

PAGE_SIZE = 8
MOST_CHOICES = 1000


def show() -> None:
    text.title("Pair pictures", "Your choices also hold for every later import.")
    text.show_flash()
    total = session.query(creatives.count_unpaired)
    files = session.query(creatives.pairing_choices, limit=MOST_CHOICES)
    asked = session.query(get_ads, tuple(st.query_params.get_all("ad")[:1]))
    if asked:
        _change_picture(asked[0], files)
        return
    _undo_latest_pairing()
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
        for each in session.query(
            creatives.unpaired, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE
        ):
            _row(each, files)


def _change_picture(ad: Ad, files: dict[str, str]) -> None:
    now, choices = st.columns([1, 3], gap="medium")
    with now:
        pictures.picture(ad.creative_hash, alt=ad.label, height=220)
    with choices:
        text.caption(
            "This mends a wrong picture: the ad keeps its counts, and variants of the picture "
            "that it has now are set aside."
        )
        if files:
            _row(
                Unpaired(ad.ad_id, ad.name or ad.title, 1, ad.impressions or 0),
                files,
                suggests=False,
            )
        _upload(ad.ad_id)
    chosen = session.query(creatives.chosen_names, ad.ad_id)

    def take_back() -> None:
        with suppress(InputError):  # a second click finds it undone
            unpair(session.workspace(), chosen[0])
        start_reading(session.workspace())
        text.flash("The pairing is undone.")

    with st.container(horizontal=True, vertical_alignment="center"):
        navigation.link("ad", "Back to the ad", id=ad.ad_id)
        if chosen:
            st.button(
                "Undo this pairing",
                icon=":material/undo:",
                key=f"unpair-{chosen[0]}",
                on_click=take_back,
            )


def _upload(ad_id: str) -> None:
    key = f"picture-upload-{st.session_state.get('picture_round', 0)}"

    def use() -> None:
        st.session_state["picture_round"] = st.session_state.get("picture_round", 0) + 1
        try:
            with as_paths([st.session_state[key]]) as [path]:
                pair_with_file(
                    session.workspace(), ad_id, read_file(path, name=path.name), file_name=path.name
                )
        except InputError as error:
            text.flash(str(error), kind="error")
            return
        start_reading(session.workspace())
        text.flash(f"The ad's picture is now “{path.name}”.")

    st.file_uploader("Upload a picture, video or banner", key=key, on_change=use)


def _undo_latest_pairing() -> None:
    latest = next(iter(session.query(list_imports)), None)
    if latest and latest.id == st.session_state.get("last_pairing"):
        undo_import_button(latest)


def _row(waiting: Unpaired, files: dict[str, str], *, suggests: bool = True) -> None:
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
        index=0 if suggests and loose_name(offered[0]) in loose_name(waiting.name) else None,
        placeholder="Choose a file",
        key=f"file-{waiting.name}",
        label_visibility="collapsed",
    )
    with picture:
        pictures.picture(files[file] if file else None, alt=file or "", height=72)

    def confirm() -> None:
        paired = pair(session.workspace(), waiting.name, files[str(file)])
        st.session_state["last_pairing"] = paired.import_id or st.session_state.get("last_pairing")
        start_reading(session.workspace())
        text.flash(f"Paired “{file}” with {numbers.count(paired.ads, 'ad')}.")

    action.button(
        "Pair", key=f"pair-{waiting.name}", on_click=confirm, disabled=not file, width="stretch"
    )
