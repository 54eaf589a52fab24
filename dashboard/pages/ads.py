"""Ads: browse, filter, select and enhance. Every filter lives in the URL."""

import math
from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from adsee_engine.workflows.search import LONGEST_SEARCH
from adsee_engine.workflows.similar import similar_pictures
from adsee_engine.workflows.tagged import tagging_of
from dashboard import navigation, session
from dashboard.components import formats, gallery, numbers, search, text
from dashboard.components.enhance_form import enhance_button
from dashboard.components.job_status import redraw_as_work_lands
from dashboard.components.verdicts import REVIEWS, VERDICTS
from db.queries import library
from db.queries.library import AdFilter

PAGE_SIZE = 24
MOST_OPTIONS = 1000  # in a list of categories or campaigns; search reaches the rest
# For each thing to sort by, its name when descending and when ascending.
SORTS = {
    "impressions": ("Most impressions", "Fewest impressions"),
    "click_rate": ("Highest CTR", "Lowest CTR"),
    "predicted_rate": ("Highest predicted CTR", "Lowest predicted CTR"),
    "predicted_lift": ("Highest predicted lift", "Lowest predicted lift"),
    "newest": ("Newest", "Oldest"),
    "clicks": ("Most clicks", "Fewest clicks"),
    "face_count": ("Most faces", "Fewest faces"),
    "label": ("Name, Z to A", "Name, A to Z"),
    "category": ("Category, Z to A", "Category, A to Z"),
    "campaign": ("Campaign, Z to A", "Campaign, A to Z"),
    "ad_id": ("Id, Z to A", "Id, A to Z"),
}
BEST_MATCH = "Best match"  # offered during a search, as its default
ORDERS = {BEST_MATCH: (library.BY_SCORE, False)} | {
    name: (sort, name == names[1]) for sort, names in SORTS.items() for name in names
}
FACES = {"any": "With faces", "one": "One face", "several": "Several faces", "none": "No face"}
VERDICT_NAMES = {key: name for key, (name, _) in VERDICTS.items()}
VERDICT_NAMES[library.NOT_ENHANCED] = "Not enhanced"
REVIEW_NAMES = {key: name for key, (name, _) in REVIEWS.items()}


def show() -> None:
    text.title("Ads")
    with session.workspace().read():  # one turn at the database for several queries
        has_ads = session.query(library.count_ads, AdFilter())
        chosen = _filters() if has_ads else None
        redraw_as_work_lands()
    if chosen is None:
        advice = "Bring your creatives and how they did."
        navigation.lead_on("No ads yet", advice, "import", "Import ads")
        return
    wanted, view, tag = chosen
    if tag:
        wanted = replace(wanted, among=tuple(tagging_of(session.workspace()).ads_with(tag)))

    def draw(found: AdFilter, words_alone: bool) -> None:
        with session.workspace().read():
            _browse(found, view, words_alone=words_alone)

    search.draw_results(wanted, draw)


def _browse(wanted: AdFilter, view: str | None, *, words_alone: bool) -> None:
    with st.container():
        wanted = _only_similar(wanted)
        text.show_flash()
    total = session.query(library.count_ads, wanted)
    _toolbar(wanted, total)
    st.session_state["ads_query"] = st.query_params.to_dict()
    if not total:
        nothing = "No ad has these words" if words_alone else "No ad matches"
        text.empty_state(
            nothing, "Clear a filter, or search for something else." * (not words_alone)
        )
        return
    results = st.container()
    with st.container(horizontal_alignment="center"):
        page = st.pagination(math.ceil(total / PAGE_SIZE), key="page", bind="query-params")
    ids = session.query(library.find_ads, wanted, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
    with results:
        shown = session.query(library.get_ads, tuple(ids))
        if view == "Table":
            order = None if wanted.pictures else (wanted.sort, wanted.ascending)
            gallery.table(shown, order, _sort_by)
        else:
            gallery.cards(shown)


def _filters() -> tuple[AdFilter, str | None, str | None]:
    with st.container(horizontal=True):
        words = st.text_input(
            "Search",
            key="search",
            placeholder="Search by what an ad shows or says, or by name or id",
            icon=":material/search:",
            label_visibility="collapsed",
            bind="query-params",
            on_change=_new_search,
        ).strip()[:LONGEST_SEARCH]
        with st.container(width=210):
            names = {name: name for name in ORDERS if words or name != BEST_MATCH}
            order = _choice("Sort", names, required=True, disabled="like" in st.query_params)
        view = st.segmented_control(
            "Layout",
            ["Grid", "Table"],
            default="Grid",
            required=True,
            key="layout",
            label_visibility="collapsed",
            bind="query-params",
        )
    with st.grid(6, min_column_width=130):
        tag = _choice("Tag", {name: name for name in tagging_of(session.workspace()).names})
        chosen = [
            _choice(column.capitalize(), {value: value for value in _values(column)})
            for column in ("category", "campaign")
        ]
        chosen += map(_choice, ("Faces", "Verdict", "Review"), (FACES, VERDICT_NAMES, REVIEW_NAMES))
    category, campaign, faces, verdict, review = chosen
    wanted = AdFilter(words, category, campaign, faces, verdict, review)
    sort, ascending = ORDERS[str(order)]
    return replace(wanted, sort=sort, ascending=ascending), view, tag


def _values(column: str) -> list[str]:
    return session.query(library.values_of, column, limit=MOST_OPTIONS)


def _choice(
    label: str, names: Mapping[str, str], *, required: bool = False, disabled: bool = False
) -> str | None:
    return st.selectbox(
        label,
        names,
        index=0 if required else None,
        format_func=names.__getitem__,
        key=label.lower(),
        placeholder=label,
        disabled=disabled,
        label_visibility="collapsed",
        bind="query-params",
        on_change=_first_page,
    )


def _sort_by(order: gallery.Order) -> None:
    sort, ascending = order
    st.session_state["sort"] = SORTS[sort][ascending]
    _first_page()


def _new_search() -> None:
    if st.session_state["search"].strip() and st.session_state["sort"] == SORTS["impressions"][0]:
        st.session_state["sort"] = BEST_MATCH
    _first_page()


def _first_page() -> None:
    st.session_state["page"] = 1


def _only_similar(wanted: AdFilter) -> AdFilter:
    like = tuple(st.query_params.get_all("like")[:1])
    if st.session_state.get("ads_like", like) != like:
        _first_page()
    st.session_state["ads_like"] = like
    found = session.query(library.get_ads, like)
    if not found:
        return wanted
    pictures = similar_pictures(session.workspace(), found[0].creative_hash)
    with st.container(horizontal=True, vertical_alignment="center"):
        if pictures:
            text.notice(f"The ads that look most like “{found[0].label}”, closest first.")
        else:
            text.notice("This ad's picture has not been read yet. The Tags page can start that.")
        st.button("Show all ads", on_click=_forget_similar)
    return replace(wanted, pictures=pictures)


def _forget_similar() -> None:
    st.query_params.pop("like", None)


def _toolbar(wanted: AdFilter, total: int) -> None:
    selected = gallery.selection()

    def select_all() -> None:
        gallery.select(session.workspace().query(library.find_ads, wanted))

    with st.container(horizontal=True, vertical_alignment="center"):
        text.line(numbers.count(total, "ad") + (f" · {len(selected):,} selected" * bool(selected)))
        st.button("Select all", on_click=select_all, disabled=not total)
        st.button("Clear", on_click=gallery.select, args=((),), disabled=not selected)
        formats.resize_button(selected, on_start=lambda: gallery.select(()))
        enhance_button(selected, "Enhance", on_start=lambda: gallery.select(()))
