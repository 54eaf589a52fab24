"""Rank new creatives and known ads for one placement and audience. Choices last the session."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import streamlit as st

from adsee_engine.errors import AdseeError
from adsee_engine.prediction.placement import words
from adsee_engine.prediction.placement.library import KnownAd
from adsee_engine.prediction.placement.model import PRICINGS, Bid
from adsee_engine.workflows.creatives import store_creative
from adsee_engine.workflows.score_placement import ClickScore, ads_learned_from, score_creatives
from dashboard import session
from dashboard.components import gallery, numbers, text
from dashboard.components.job_status import ask_worker
from db.queries.clicks import StoredClickModel, library_ads

AT_ONCE = 8  # so that another person's preview never waits long
MOST_OFFERED = 5000  # any other is reached by typing its id
CHOSEN = "click-chosen"


@dataclass(frozen=True)
class Entry:
    name: str
    picture: str | None
    asked: str  # an ad's id, or the path of a stored upload


@text.faults_shown()
def show_ranking(model: StoredClickModel) -> None:
    settings = _settings(model.report["choices"])
    new, known = st.columns(2, gap="large")
    with new:
        uploads = _uploads()
    with known:
        entries = _chosen(model, uploads)
    advertiser = known.selectbox(
        "Whose the new ones are",
        sorted({ad.advertiser for ad in session.query(library_ads) if ad.advertiser}),
        None,
        placeholder="A new advertiser",
        key="click-advertiser",
        persist_state="session",
    )
    if not entries:
        text.empty_state("Nothing to rank yet", "Drop in new creatives, or pick some of your ads.")
        return
    if model.report["served"] == "baseline" and any(each in uploads.values() for each in entries):
        text.notice(words.NO_PICTURES, kind="warning")
    scores = _scores(model, entries, settings, KnownAd(advertiser=advertiser or ""))
    above, bids = st.container(), _bids(entries)
    with above:
        gallery.ranking(_cards(entries, scores, bids), simulated=model.simulated)


def _settings(choices: dict[str, list[str]]) -> dict[str, str]:
    chosen = {}
    with st.grid(4):
        for name, values in choices.items():
            with st.container(gap="xsmall"):
                text.line(name[:1].upper() + name[1:])  # a label would read the name as Markdown
                chosen[name] = st.selectbox(
                    name,
                    values,
                    None,
                    key=f"click-setting-{name}",
                    persist_state="session",
                    placeholder="Your usual mix",
                    label_visibility="collapsed",
                )
    return {name: value for name, value in chosen.items() if value is not None}


def _uploads() -> dict[str, Entry]:
    """Dropped files join the chosen ads, since a drop zone forgets them. None becomes an ad."""
    uploads, workspace = st.session_state.setdefault("click_creatives", {}), session.workspace()
    key = f"click-drop-{st.session_state.get('click_drops', 0)}"

    def keep() -> None:
        chosen, faults = list(st.session_state.get(CHOSEN, ())), []
        for upload in st.session_state[key]:
            try:
                digest = store_creative(workspace, upload.getvalue(), name=upload.name).content_hash
            except AdseeError as error:
                faults.append(str(error))
                continue
            entry = Entry(upload.name, digest, str(workspace.files.path(digest)))
            labels = (f"{upload.name} · new file{f' {n}' * (n > 1)}" for n in count(1))
            label = next(each for each in labels if uploads.setdefault(each, entry) == entry)
            chosen += [label] * (label not in chosen)
        drops = st.session_state.get("click_drops", 0) + 1
        st.session_state.update({CHOSEN: chosen, "click_drops": drops})
        if faults:
            text.flash("\n".join(faults), kind="error")

    st.file_uploader("New creatives", accept_multiple_files=True, key=key, on_change=keep)
    text.show_flash()
    return {label: each for label, each in uploads.items() if Path(each.asked).exists()}


def _chosen(model: StoredClickModel, uploads: dict[str, Entry]) -> list[Entry]:
    ads = {ad: Entry(ad, None, ad) for ad in ads_learned_from(session.workspace(), model)}
    for ad in session.query(library_ads):
        name = " · ".join(filter(None, (ad.ad_id, ad.title or ad.name)))
        ads[ad.ad_id] = Entry(name, ad.creative_hash, ad.ad_id)
    offered = uploads | {each.name: each for each in ads.values()}
    chosen = st.multiselect(
        "Ads from the log or the library",
        list(offered)[:MOST_OFFERED],
        accept_new_options=len(offered) > MOST_OFFERED,
        key=CHOSEN,
        persist_state="session",
    )
    found = {label: offered.get(label) or ads.get(label) for label in chosen}
    if unknown := [label for label, entry in found.items() if entry is None]:
        text.notice(f"There is no ad “{unknown[0]}”.", kind="warning")
    return list(dict.fromkeys(filter(None, found.values())))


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
    label = "Rank by expected revenue (eCPM), with each one's bid"
    if not st.toggle(label, key="click-by-revenue", persist_state="session"):
        return None
    return [_bid(entry) for entry in entries]


def _bid(entry: Entry) -> Bid:
    def kept(field: str) -> dict:
        return {"key": f"click-{field}-{entry.asked}", "persist_state": "session"}

    name, *fields = st.columns([2, 1, 1, 1], vertical_alignment="bottom")
    with name:
        text.line(entry.name)
    pricing = fields[0].selectbox("Pricing", PRICINGS, PRICINGS.index("CPC"), **kept("pricing"))
    amount = fields[1].number_input("Bid", 0.0, None, 1.0, 0.1, **kept("bid"))
    if pricing != "CPA":
        return Bid(pricing, amount)
    share = fields[2].number_input(
        "Clicks that convert, %", 0.01, 100.0, 5.0, 1.0, format="%g", **kept("conversion")
    )
    return Bid(pricing, amount, share / 100)


def _cards(entries: list[Entry], scores: list[ClickScore], bids: list[Bid] | None) -> Iterator[str]:
    rates = [score.predicted_click_rate for score in scores]
    worth = [bid.ecpm(rate) for bid, rate in zip(bids, rates, strict=True)] if bids else rates
    order = sorted(range(len(entries)), key=lambda at: -worth[at])
    for place, at in zip(numbers.places([worth[at] for at in order]), order, strict=True):
        figure, about = numbers.rate(rates[at]), "CTR"
        if bids:
            figure, about = f"{worth[at]:.2f}", f"eCPM, at a CTR of {figure}"
        badge: text.Badge = ("New", "blue") if scores[at].new else ("Has run", "gray")
        entry = entries[at]
        yield gallery.ranked_card(place, entry.picture, entry.name, figure, about, badge)
