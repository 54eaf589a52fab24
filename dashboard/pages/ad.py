"""Ad: one ad with its variants, its delivery and what drives its score."""

import streamlit as st

from adsee_engine.editing.variant import COVER
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.variants import add_own_variant
from dashboard import navigation, session
from dashboard.components import decisions, formats, gallery, numbers, pictures, regions, text
from dashboard.components.adjusting import adjusting
from dashboard.components.comparison import comparison
from dashboard.components.delivery import delivery
from dashboard.components.drivers import drivers, score_caveats
from dashboard.components.enhance_form import enhance_button
from dashboard.components.job_status import redraw_as_work_lands
from dashboard.components.tagging import tags_of
from dashboard.components.uploads import as_paths
from dashboard.components.verdicts import edit_summary, kind_of, why_not_editable
from dashboard.components.video import video
from dashboard.components.watching import watching
from db.queries.library import Ad, get_ads
from db.queries.variants import StoredVariant, variants_of

VIDEO, EDITS, ADJUST = "Video", "Variants", "Adjust by hand"


def show() -> None:
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    filters = st.session_state.get("ads_query", {})
    bar.page_link(
        navigation.page("ads"),
        label="Back to ads",
        icon=":material/arrow_back:",
        query_params=filters,
    )
    found = session.query(get_ads, (st.query_params.get("id", ""),))
    if not found:
        text.title("Ad")
        text.empty_state("There is no such ad", "Pick one from the list of ads.")
        return
    [ad] = found
    edits = session.query(variants_of, ad.ad_id)
    with bar:
        st.space("stretch")
        _actions(ad)
    _header(ad)
    tags_of(ad)
    text.show_flash()
    if st.session_state.pop("show_edits", False):
        st.session_state["tab"] = EDITS
    views = {
        VIDEO: lambda: video(ad),
        EDITS: lambda: _edits(ad, edits),
        ADJUST: lambda: adjusting(ad, next((e for e in edits if e.coefficients), None)),
        "Checks": lambda: formats.checks(ad),
        "Add your own": lambda: _own_variant(ad),
        regions.TAB: lambda: regions.never_change(ad),
        "Delivery": lambda: _delivery(ad),
        "Look and scorecard": lambda: _look(ad),
        "What drives its score": lambda: drivers(ad),
    }
    del views[ADJUST if ad.is_video else VIDEO]
    if navigation.tabs(views) == EDITS:
        redraw_as_work_lands()


def _delivery(ad: Ad) -> None:
    if not ad.is_video:  # its report may count plays of a video that was paired with a picture
        watching(ad)
    delivery(ad)


def _look(ad: Ad) -> None:
    from dashboard.components.scorecard import look  # its statistics take a second to import

    look(ad)


def _actions(ad: Ad) -> None:
    label = "Change picture" if ad.creative_hash else "Pair a picture"
    navigation.button_to("pair", label, primary=False, ad=ad.ad_id)
    if ad.creative_hash:
        navigation.button_to("ads", "Find similar", primary=False, like=ad.ad_id)
    delete_button(ad)
    decisions.never_edit_button(ad.ad_id, ad.never_edit)
    editable = [] if why_not_editable(ad) else [ad.ad_id]
    formats.resize_button(editable)
    enhance_button(editable, "Enhance", only=[COVER] if ad.is_video else None)


def _header(ad: Ad) -> None:
    size = ad.format and f"{ad.width}×{ad.height} {ad.format}"
    facts = (ad.advertiser, ad.campaign, ad.category, size, f"Ad {ad.ad_id}")
    name, counts = st.columns([5, 4], vertical_alignment="center")
    with name, st.container(gap="xsmall"):
        text.title(ad.label, " · ".join(dict.fromkeys(filter(None, facts))))
        text.badges(gallery.badges_for(ad))
    figures = {
        "Simulated impressions" if ad.simulated else "Impressions": f"{ad.impressions or 0:,}",
        "Clicks": f"{ad.clicks or 0:,}",
        "CTR": numbers.rate(ad.click_rate),
        "Predicted": numbers.rate(ad.predicted_rate),
    }
    with counts:
        text.figures(figures)
    if ad.predicted_rate is not None:
        score_caveats(quietly=True)


def _edits(ad: Ad, edits: list[StoredVariant]) -> None:
    edit = _chosen(edits)
    picture, panel = st.columns([2.1, 1], gap="medium")
    with panel.container(border=True, gap="xsmall"):
        if edit is None:
            advice = "No variants yet. Enhance this ad to have some proposed, or add your own."
            text.line(why_not_editable(ad) or advice)
        else:
            edit_summary(edit)
        if edit and edit.ad_id != ad.ad_id:
            text.caption(
                f"It is reviewed and tested under ad {edit.ad_id}, which has this picture."
            )
        if edit and edit.changes:
            with picture:
                on_screen = comparison(ad, edit)
            st.space("xxsmall")
            decisions.decision_controls(edit, on_screen=on_screen)
        else:
            with picture:
                pictures.picture(ad.creative_hash, alt=ad.label, height=440)


def _own_variant(ad: Ad) -> None:
    with st.form(f"own-{ad.ad_id}", width=640):
        text.caption("Give a file, a headline or both. It is reviewed and tested like any variant.")
        upload = st.file_uploader("Another picture or video")
        headline = st.text_input("Another headline")
        pressed = st.form_submit_button("Add the variant", type="primary")
    if pressed:
        with text.faults_shown(), as_paths([upload] if upload else []) as paths:
            image = next(iter(paths), None)
            added = add_own_variant(session.workspace(), ad.ad_id, image=image, headline=headline)
            text.flash(f"Variant {added.id} is {added.decision or 'waiting for your review'}.")
            st.session_state.update(show_edits=True, just_added=added.id)
            st.rerun()


def _chosen(edits: list[StoredVariant]) -> StoredVariant | None:
    if len(edits) < 2:
        return next(iter(edits), None)
    by_id = {edit.id: edit for edit in edits}

    def label(edit_id: int) -> str:
        edit = by_id[edit_id]
        return f"{kind_of(edit)} · {edit_id}" + (" (earlier)" if edit.place is None else "")

    saved = st.session_state.pop("just_added", None)
    key = f"edit-{max(by_id)}"  # a new variant starts the choice afresh
    if saved in by_id:
        st.session_state[key] = saved
    st.session_state.setdefault(key, edits[0].id)
    chosen = st.pills(
        "Variant", by_id, format_func=label, required=True, key=key, label_visibility="collapsed"
    )
    return by_id[chosen or edits[0].id]


def delete_button(ad: Ad) -> None:
    with st.popover("Delete…"), st.container(width=340):
        text.line(
            "This removes the ad with its picture, faces, variants and reviews, and any export "
            "that holds it. It cannot be undone."
        )
        text.caption("Trained models stay, as do its counts in experiments and impression logs.")
        if st.button("Delete the ad", key=f"delete-{ad.ad_id}"):
            with text.faults_shown():
                with st.spinner("Deleting"):
                    deleted = delete_ads(session.workspace(), [ad.ad_id])
                text.flash(deleted.summary(), kind="warning" if deleted.kept_for else "success")
                navigation.go("ads")
