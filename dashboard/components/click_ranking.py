"""Rank new creatives and the library's ads for one placement and audience."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adsee_engine.prediction.placement import words
from adsee_engine.prediction.placement.library import KnownAd
from adsee_engine.prediction.placement.model import PRICINGS, Bid
from adsee_engine.workflows.creatives import store_creative
from adsee_engine.workflows.score_placement import ClickScore, score_creatives
from dashboard import session
from dashboard.components import gallery, numbers, text
from dashboard.components.job_status import ask_worker
from db.queries.clicks import StoredClickModel, library_ads

AT_ONCE = 8  # so that another person's preview never waits long
MOST_OFFERED = 5000
USUAL_BID = {"Pricing": "CPC", "Bid": 1.0, "Conversion rate": None}


@dataclass(frozen=True)
class Entry:
    name: str
    picture: str | None
    asked: str  # an ad's id, or the path of a stored upload


def show_ranking(model: StoredClickModel) -> None:
    settings = _settings(model.report["choices"])
    new, known = st.columns(2, gap="large")
    uploads = new.file_uploader("New creatives", accept_multiple_files=True)
    library = {ad.ad_id: ad for ad in session.query(library_ads)}
    advertisers = sorted({ad.advertiser for ad in library.values() if ad.advertiser})
    labels = {
        ad.ad_id: " · ".join(filter(None, (ad.ad_id, ad.title or ad.name)))
        for ad in library.values()
    }
    chosen = known.multiselect(
        "Ads from the library", list(labels)[:MOST_OFFERED], format_func=labels.__getitem__
    )
    advertiser = known.selectbox(
        "Whose the new ones are", advertisers, None, placeholder="A new advertiser"
    )
    entries = [Entry(labels[ad_id], library[ad_id].creative_hash, ad_id) for ad_id in chosen]
    entries += _stored(uploads)
    if not entries:
        text.empty_state("Nothing to rank yet", "Drop in new creatives, or pick some of your ads.")
        return
    if uploads and model.report["served"] == "baseline":
        text.notice(words.NO_PICTURES, kind="warning")
    with text.faults_shown():
        scores = _scores(model, entries, settings, KnownAd(advertiser=advertiser or ""))
        above, bids = st.container(), _bids(entries)
        with above:
            gallery.ranking(_cards(entries, scores, bids), simulated=model.simulated)


def _settings(choices: dict[str, list[str]]) -> dict[str, str]:
    chosen = {}
    with st.grid(4):
        for place, (name, values) in enumerate(choices.items()):
            with st.container(gap="xsmall"):
                text.line(name[:1].upper() + name[1:])  # a label would read the name as Markdown
                chosen[name] = st.selectbox(
                    name,
                    values,
                    None,
                    key=f"click-setting-{place}",
                    placeholder="Your usual mix",
                    label_visibility="collapsed",
                )
    return {name: value for name, value in chosen.items() if value is not None}


def _stored(uploads: Sequence[UploadedFile]) -> list[Entry]:
    """None becomes an ad."""
    stored, entries = st.session_state.setdefault("click_creatives", {}), []
    for upload in uploads:
        with text.faults_shown():
            if upload.file_id not in stored:
                stored[upload.file_id] = store_creative(
                    session.workspace(), upload.getvalue(), name=upload.name
                )
            digest = stored[upload.file_id].content_hash
            entries.append(Entry(upload.name, digest, str(session.workspace().files.path(digest))))
    return entries


def _scores(
    model: StoredClickModel, entries: list[Entry], settings: dict[str, str], owner: KnownAd
) -> list[ClickScore]:
    by_question = st.session_state.setdefault("click_scores", {})
    known: dict[str, ClickScore] = by_question.setdefault(repr((model.id, settings, owner)), {})
    while missing := [each.asked for each in entries if each.asked not in known][:AT_ONCE]:
        question = partial(score_creatives, creatives=missing, owner=owner, columns=settings)
        known.update({s.creative: s for s in ask_worker(question, doing="Scoring").scores})
    return [known[each.asked] for each in entries]


def _bids(entries: list[Entry]) -> list[Bid] | None:
    if not st.toggle("Rank by expected revenue (eCPM), with each one's bid"):
        return None
    column = st.column_config
    rows: list[Any] = st.data_editor(
        [{"Creative": each.name, **USUAL_BID} for each in entries],
        column_config={
            "Pricing": column.SelectboxColumn(options=PRICINGS, required=True),
            "Bid": column.NumberColumn(min_value=0.0, required=True, format="%.2f"),
            "Conversion rate": column.NumberColumn(
                "Conversions per click (for CPA)", min_value=0.0, max_value=1.0
            ),
        },
        disabled=("Creative",),
    )
    with text.faults_shown():
        return [Bid(r["Pricing"], r["Bid"], float(r["Conversion rate"] or 0)) for r in rows]
    return None


def _cards(entries: list[Entry], scores: list[ClickScore], bids: list[Bid] | None) -> Iterator[str]:
    rates = [score.predicted_click_rate for score in scores]
    worth = [bid.ecpm(rate) for bid, rate in zip(bids, rates, strict=True)] if bids else rates
    for place, at in enumerate(sorted(range(len(entries)), key=lambda at: -worth[at]), start=1):
        figure, about = numbers.rate(rates[at]), "Click rate"
        if bids:
            figure, about = f"{worth[at]:.2f}", f"eCPM, at a click rate of {figure}"
        badge: text.Badge = ("New", "blue") if scores[at].new else ("Has run", "gray")
        entry = entries[at]
        yield gallery.ranked_card(place, entry.picture, entry.name, figure, about, badge)
