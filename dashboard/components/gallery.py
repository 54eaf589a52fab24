"""Ads as cards or as a table. Both views share one selection, which lasts across pages."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from urllib.parse import urlencode

import streamlit as st

from dashboard import navigation, session
from dashboard.components import clickable, numbers, pictures, text
from dashboard.components.clickable import Order
from dashboard.components.verdicts import REVIEWS, verdict_badge
from db.queries.goal import read_goal
from db.queries.library import Ad, still_stored

HEADERS: clickable.Headers = {
    "Ad": ("label", True),
    "Impressions": ("impressions", False),
    "Clicks": ("clicks", False),
    "CTR": ("click_rate", False),
    "Predicted CTR": ("predicted_rate", False),
    "Predicted lift": ("predicted_lift", False),
    "Faces": ("face_count", False),
    "Status": None,
    "Category": ("category", True),
    "Campaign": ("campaign", True),
    "Id": ("ad_id", True),
}


def selection() -> set[str]:
    """The selected ads, less any that have been deleted since, here or by someone else."""
    selected = st.session_state.setdefault("selection", set())
    stamp = session.workspace().stamp
    if selected and st.session_state.get("selection_checked") != stamp:
        selected &= session.workspace().query(still_stored, selected)
        st.session_state["selection_checked"] = stamp
    return selected


def select(ad_ids: Iterable[str]) -> None:
    """Replace the selection. The widgets that showed the old one are made anew."""
    st.session_state.update(selection=set(ad_ids), selection_round=_round() + 1)


def badges_for(ad: Ad) -> list[text.Badge]:
    review = "never_edit" if ad.never_edit else ad.review
    labels = [verdict_badge(ad), REVIEWS.get(review or "")]
    if ad.rich_format:
        labels.append((ad.rich_format, "gray"))
    if ad.simulated or ad.simulated_model:
        labels.append(text.SIMULATED if ad.simulated else ("Simulated model", "orange"))
    return [label for label in labels if label]


def cards(ads: Sequence[Ad], *, selectable: bool = True) -> None:
    _show(ads, f'<div class="cards">{"".join(_card_html(ad, selectable) for ad in ads)}</div>')


def table(ads: Sequence[Ad], order: Order | None, on_sort: Callable[[Order], None]) -> None:
    """One page of ads, which are in `order`. With none, its headers cannot be clicked."""

    def sort() -> None:
        if asked := clickable.order_clicked("cards", HEADERS, order):
            on_sort(asked)

    head = clickable.headers_html(HEADERS, order)
    rows = f"<tr><th></th>{head}</tr>{''.join(map(_row_html, ads))}"
    _show(ads, f'<div class="ad-table"><table class="rows">{rows}</table></div>', sort)


def ranked_card(
    place: int, picture: str | None, name: str, figure: str, about: str, *badges: text.Badge
) -> str:
    details = f'<span class="big">{figure}</span>' + text.typed(about, style="muted") * bool(about)
    details += text.badges_html([(f"No. {place}", "green" if place == 1 else "gray"), *badges])
    return f'<div class="card">{_card(picture, name, details)}</div>'


def ranking(ranked_cards: Iterable[str], *, simulated: bool) -> None:
    source = ", by a model that learnt from simulated clicks" if simulated else ""
    about = f"Predicted, not measured{source}. Close calls need a test."
    text.heading("Best first", f"{about} {session.query(read_goal).clicks_only}".strip())
    st.html(f'<div class="cards">{"".join(ranked_cards)}</div>')


def _card(picture: str | None, name: str, details: str) -> str:
    """The inside of a card: a picture and a name above `details`, which is HTML."""
    return (
        pictures.frame_html(picture and pictures.url(picture), alt=name, height=180)
        + f'<div class="details" title="{escape(name)}">'
        + f"{text.typed(name, style='name one-line')}{details}</div>"
    )


def _show(ads: Sequence[Ad], html: str, on_sort: Callable[[], None] = lambda: None) -> None:
    def keep_selection() -> None:
        ticked = dict(st.session_state["cards"].ticked or ())
        selection().difference_update(ticked)
        selection().update(filter(ticked.get, ticked))
        st.session_state.pop("selection_checked", None)

    selected = selection()
    if opened := clickable.show(
        html,
        key="cards",
        on_sorted=on_sort,
        on_ticked=keep_selection,
        selected=[ad.ad_id for ad in ads if ad.ad_id in selected],
        selection_round=_round(),
    ):
        navigation.go("ad", id=opened)


def _round() -> int:
    return st.session_state.get("selection_round", 0)


def _card_html(ad: Ad, selectable: bool) -> str:
    figures = {"CTR": numbers.rate(ad.click_rate)}
    if ad.predicted_rate is not None:
        figures["Predicted"] = numbers.rate(ad.predicted_rate)
    if ad.predicted_lift is not None:
        figures["Predicted lift"] = numbers.lift(ad.predicted_lift)
    cells = "".join(
        f'<div><div class="muted">{k}</div><b>{v}</b></div>' for k, v in figures.items()
    )
    about = " · ".join(dict.fromkeys(filter(None, (ad.category, ad.campaign)))) or ad.ad_id
    details = text.typed(about, style="muted one-line") + f'<div class="figures">{cells}</div>'
    inside = _card(ad.creative_hash, ad.label, details + text.badges_html(badges_for(ad)))
    return f'<div class="card">{_link_html(ad, inside)}{_box_html(ad) * selectable}</div>'


def _link_html(ad: Ad, inside: str) -> str:
    return f'<a href="ad?{urlencode({"id": ad.ad_id})}" data-id="{escape(ad.ad_id)}">{inside}</a>'


def _box_html(ad: Ad) -> str:
    named = f'value="{escape(ad.ad_id)}" aria-label="Select {escape(ad.label)}"'
    return f'<label><input type="checkbox" {named}></label>'


def _row_html(ad: Ad) -> str:
    picture = pictures.frame_html(
        ad.creative_hash and pictures.url(ad.creative_hash), alt="", height=40
    )
    impressions, clicks, faces = (
        numbers.NONE if count is None else f"{count:,}"
        for count in (ad.impressions, ad.clicks, ad.face_count)
    )
    cells = (
        _box_html(ad),
        _link_html(ad, picture + text.typed(ad.label, style="name")),
        *(impressions, clicks, numbers.rate(ad.click_rate), numbers.rate(ad.predicted_rate)),
        *(numbers.lift(ad.predicted_lift), faces, text.badges_html(badges_for(ad))),
        *(text.typed(words or numbers.NONE) for words in (ad.category, ad.campaign, ad.ad_id)),
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
