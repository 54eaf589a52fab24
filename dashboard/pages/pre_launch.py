"""Score new ads: rank creatives that have not run against the library."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.errors import InputError
from adsee_engine.workflows.importing.storing import store_files
from adsee_engine.workflows.score import score_files
from dashboard import navigation, session
from dashboard.components import gallery, numbers, text
from dashboard.components.drivers import score_caveats
from dashboard.components.job_status import ask_worker
from dashboard.components.uploads import as_paths
from db.queries.library import values_of
from db.queries.models import StoredModel, active_model, share_predicted_below

AT_ONCE = 4  # so that another person's preview never waits long
MOST_CATEGORIES = 1000
SHOWN_REASONS = 10


def show() -> None:
    text.title("Score new ads", "See how new creatives rank before you spend on them.")
    model = session.query(active_model)
    if model is None:
        navigation.lead_on(
            "No model yet",
            "Train one on the ads that have run, then come back.",
            "model",
            "Go to Training",
        )
        return
    score_caveats()
    if not model.informative:
        advice = "This model cannot tell pictures apart. Import more ads, and train again."
        navigation.lead_on("Nothing to rank by yet", advice, "model", "Go to Training")
        return
    uploads = st.file_uploader(
        "Images, videos, banners, or a zip of them", accept_multiple_files=True
    )
    left, right = st.columns(2)
    categories = session.query(values_of, "category", limit=MOST_CATEGORIES)
    category = left.selectbox("Category", categories, index=None, placeholder="Any")
    title = right.text_input("Headline", placeholder="Optional; used for all of them")
    if names := _store(uploads):
        _ranking(model, names, _click_rates(model, list(names), title, category), category)


def _store(uploads: Sequence[UploadedFile]) -> dict[str, str]:
    """Each readable upload's name, by its content hash. None becomes an ad."""
    asked = [upload.file_id for upload in uploads]
    if st.session_state.get("pre_launch_files", (None,))[0] != asked:
        try:
            with as_paths(uploads) as paths:
                stored = store_files(session.workspace(), paths) if paths else ({}, [])
        except InputError as error:
            stored = {}, [str(error)]
        st.session_state["pre_launch_files"] = asked, *stored
    _, names, left_out = st.session_state["pre_launch_files"]
    if left_out:
        text.notice("\n".join(left_out[:SHOWN_REASONS]), kind="error")
    return names


def _click_rates(
    model: StoredModel, hashes: list[str], title: str, category: str | None
) -> dict[str, float]:
    known = st.session_state.setdefault("pre_launch_rates", {})
    rates = known.setdefault((model.id, title, category), {})
    while missing := [each for each in hashes if each not in rates]:
        paths = [session.workspace().files.path(each) for each in missing[:AT_ONCE]]
        doing = f"Scoring {len(hashes) - len(missing) + 1:,} of {len(hashes):,}"
        found = ask_worker(
            partial(score_files, paths=paths, title=title, category=category), doing=doing
        )
        rates.update(
            zip(missing, (each.predicted_click_rate for each in found.scores), strict=False)
        )
    return {each: rates[each] for each in hashes}


def _ranking(
    model: StoredModel, names: dict[str, str], rates: dict[str, float], category: str | None
) -> None:
    ranked = sorted(rates, key=rates.__getitem__, reverse=True)
    shares = session.query(
        share_predicted_below, model.id, tuple(rates[each] for each in ranked), category
    )
    among = "this category's ads" if category else "your ads"
    cards = []
    places = numbers.places([rates[each] for each in ranked])
    for place, picture, share in zip(places, ranked, shares, strict=True):
        rate = numbers.rate(rates[picture])
        about = "" if share is None else f"Ahead of {share:.0%} of {among}"
        cards.append(gallery.ranked_card(place, picture, names[picture], rate, about))
    gallery.ranking(cards, simulated=model.simulated)
