"""Delete an ad, once a person has confirmed it."""

import streamlit as st

from adsee_engine.workflows.library.deleting import delete_ads
from dashboard import navigation, session
from dashboard.components import text
from db.queries.library import Ad


def delete_button(ad: Ad) -> None:
    with st.popover("Delete…"), st.container(width=340):
        text.line(
            "This removes the ad with its picture, faces, edits and reviews, and any export that "
            "holds it. It cannot be undone."
        )
        text.caption("Trained models stay, as do its counts in experiments and impression logs.")
        if st.button("Delete the ad", key=f"delete-{ad.ad_id}"):
            with text.faults_shown():
                with st.spinner("Deleting"):
                    deleted = delete_ads(session.workspace(), [ad.ad_id])
                text.flash(deleted.summary(), kind="warning" if deleted.kept_for else "success")
                navigation.go("ads")
