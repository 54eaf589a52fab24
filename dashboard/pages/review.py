"""Review: one variant at a time, from the keyboard."""

from functools import partial

import streamlit as st

from adsee_engine.workflows.review import audit_trail_csv, waiting
from dashboard import navigation, session
from dashboard.components import decisions, numbers, text
from dashboard.components.comparison import comparison
from dashboard.components.job_status import redraw_as_work_lands
from dashboard.components.verdicts import edit_summary
from db.queries import variants
from db.queries.library import get_ads
from db.queries.reviews import Review, last_decision
from db.queries.variants import StoredVariant

LOOK_AHEAD = 200  # how far skipping can go before it starts again


def show() -> None:
    queue, pending, ruled_out = session.query(waiting, limit=LOOK_AHEAD)
    _, approved = session.query(variants.count_pending_and_approved)
    heading, trail = st.columns([4, 1], vertical_alignment="bottom")
    with heading:
        text.title("Review", f"{pending:,} waiting · {approved:,} approved")
    trail.download_button(
        "Audit trail",
        partial(audit_trail_csv, session.workspace()),
        "adsee-audit-trail.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        width="stretch",
    )
    text.show_flash()
    with st.container():
        if ruled_out:
            text.notice(
                f"The commercial profile rules out {numbers.count(ruled_out, 'variant')} made "
                "with a non-commercial model. Enhance those ads again for ones that you can use."
            )
    with st.container():
        if queue:
            _review(queue)
        else:
            _nothing_waits(approved)
    if last := session.query(last_decision, session.reviewer()):
        _undo(last)


def _undo(last: Review) -> None:
    def show_it_again() -> None:
        made = session.query(variants.variants_of, last.ad_id)
        queued = {edit.id for edit in session.query(waiting, limit=LOOK_AHEAD).variants}
        ids = (last.edit_id, *(edit.id for edit in made))
        st.session_state["reviewing"] = next((each for each in ids if each in queued), None)

    name = f"“{last.title or last.ad_id}”"
    did = (
        f"{last.decision} the variant of {name}" if last.edit_id else f"marked {name} as never edit"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        decisions.undo_button(last.id, then=show_it_again)
        text.caption(f"You {did}.")


def _review(queue: list[StoredVariant]) -> None:
    # The edit on screen stays put while a running batch adds others ahead of it.
    ids = [edit.id for edit in queue]
    if st.session_state.get("reviewing") not in ids:
        following = st.session_state.get("following")
        st.session_state["reviewing"] = following if following in ids else ids[0]
    place = ids.index(st.session_state["reviewing"])
    st.session_state["following"] = ids[(place + 1) % len(ids)]
    edit = queue[place]
    [ad] = session.query(get_ads, (edit.ad_id,))
    picture, panel = st.columns([2.1, 1], gap="medium")
    with picture:
        text.heading(ad.label, " · ".join(filter(None, (ad.campaign, f"Ad {ad.ad_id}"))))
        on_screen = comparison(ad, edit, height=400)
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, key, step in (("Previous", "Left", -1), ("Skip", "Right", 1)):
                target = {"reviewing": ids[(place + step) % len(ids)]}
                st.button(
                    label,
                    key=f"step-{key}",
                    shortcut=key,
                    disabled=len(ids) == 1,
                    on_click=st.session_state.update,
                    args=(target,),
                )
            decisions.never_edit_button(ad.ad_id, ad.never_edit, shortcut="N")
            navigation.link("ad", "Open the ad to adjust it", id=ad.ad_id)
    with panel, st.container(border=True, gap="xsmall"):
        edit_summary(edit)
        st.space("xxsmall")
        decisions.decision_controls(edit, on_screen=on_screen)


def _nothing_waits(approved: int) -> None:
    redraw_as_work_lands()
    if approved:
        ready = numbers.count(approved, "approved variant")
        navigation.lead_on(
            "Nothing is waiting", f"You have {ready} to export.", "export", "Go to Export"
        )
    else:
        navigation.lead_on(
            "Nothing is waiting",
            "Enhance some ads, and their variants queue up here.",
            "ads",
            "Go to Ads",
        )
