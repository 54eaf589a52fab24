"""Ads as cards or as a table. Both views share one selection, which lasts across pages."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.components.v2 import component
from streamlit.components.v2.types import ComponentRenderer

from dashboard import navigation
from dashboard.components import numbers, pictures, text
from dashboard.components.verdicts import REVIEWS, VERDICTS
from db.queries.library import Ad


def selection() -> set[str]:
    return st.session_state.setdefault("selection", set())


def select(ad_ids: Iterable[str]) -> None:
    """Replace the selection. The widgets that showed the old one are made anew."""
    st.session_state.update(selection=set(ad_ids), selection_round=_round() + 1)


def badges_for(ad: Ad) -> list[text.Badge]:
    review = "never_edit" if ad.never_edit else ad.review
    labels = [VERDICTS.get(ad.verdict or ""), REVIEWS.get(review or "")]
    if ad.rich_format:
        labels.append((ad.rich_format, "gray"))
    if ad.simulated or ad.simulated_model:
        labels.append(text.SIMULATED if ad.simulated else ("Simulated model", "orange"))
    return [label for label in labels if label]


def cards(ads: Sequence[Ad], *, selectable: bool = True) -> None:
    def keep_selection() -> None:
        for ad_id, ticked in st.session_state["cards"].ticked or ():
            (selection().add if ticked else selection().discard)(ad_id)

    clicked = _card_grid()(
        key="cards",
        data={
            "html": "".join(_card_html(ad, selectable) for ad in ads),
            "selected": [ad.ad_id for ad in ads if ad.ad_id in selection()],
            "round": _round(),
        },
        on_ticked_change=keep_selection,
        on_opened_change=lambda: None,
    )
    if clicked.opened:
        navigation.go("ad", id=clicked.opened)


def ranked_card(
    place: int, picture: str | None, name: str, figure: str, about: str, *badges: text.Badge
) -> str:
    details = f'<span class="big">{figure}</span>' + text.typed(about, style="muted") * bool(about)
    details += text.badges_html([(f"No. {place}", "green" if place == 1 else "gray"), *badges])
    return f'<div class="card">{_card(picture, name, details)}</div>'


def ranking(ranked_cards: Iterable[str], *, simulated: bool) -> None:
    source = ", by a model that learnt from simulated clicks" if simulated else ""
    text.heading("Best first", f"Predicted, not measured{source}. Close calls need a test.")
    st.html(f'<div class="cards">{"".join(ranked_cards)}</div>')


def _card(picture: str | None, name: str, details: str) -> str:
    """The inside of a card: a picture and a name above `details`, which is HTML."""
    return (
        pictures.frame_html(picture and pictures.url(picture), alt=name, height=180)
        + f'<div class="details" title="{escape(name)}">'
        + f"{text.typed(name, style='name one-line')}{details}</div>"
    )


def table(ads: Sequence[Ad]) -> None:
    ids = [ad.ad_id for ad in ads]
    key = f"table-{_round()}-{hash(tuple(ids))}"

    def keep_selection() -> None:
        selection().difference_update(ids)
        selection().update(ids[row] for row in st.session_state[key].selection.rows)

    def note_opened() -> None:
        st.session_state["opened"] = ids[st.session_state["open"].row]

    # Streamlit's own "percent" cuts digits off at its step, where the cards round.
    rate, lift = (st.column_config.NumberColumn(format=f) for f in ("%.2f%%", "%+.1f%%"))
    whole = st.column_config.NumberColumn(format="localized")
    st.dataframe(
        pd.DataFrame(map(_table_row, ads)),
        key=key,
        on_select=keep_selection,
        selection_default={
            "selection": {"rows": [r for r, i in enumerate(ids) if i in selection()]}
        },
        column_config={
            "Picture": st.column_config.ImageColumn("", width=64),
            "Open": st.column_config.ButtonColumn("", on_click=note_opened, key="open", width=64),
            "Ad": st.column_config.TextColumn(width=220),
            **dict.fromkeys(["Impressions", "Clicks"], whole),
            **dict.fromkeys(["Click rate", "Predicted rate"], rate),
            "Predicted lift": lift,
        },
        hide_index=True,
        row_height=48,
        height="content",
        placeholder=numbers.NONE,
    )
    if opened := st.session_state.pop("opened", None):
        navigation.go("ad", id=opened)


def _round() -> int:
    return st.session_state.get("selection_round", 0)


@cache
def _card_grid() -> ComponentRenderer:
    script = (files("dashboard") / "assets" / "cards.js").read_text(encoding="utf-8")
    return component("cards", html='<div class="cards"></div>', js=script, isolate_styles=False)


def _card_html(ad: Ad, selectable: bool) -> str:
    figures = {"Click rate": numbers.rate(ad.click_rate)}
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
    ad_id = escape(ad.ad_id)
    link = f'<a href="ad?{urlencode({"id": ad.ad_id})}" data-id="{ad_id}">{inside}</a>'
    box = f'<input type="checkbox" value="{ad_id}" aria-label="Select {escape(ad.label)}">'
    return f'<div class="card">{link}' + f"<label>{box}</label>" * selectable + "</div>"


def _table_row(ad: Ad) -> dict[str, object]:
    return {
        "Picture": ad.creative_hash and pictures.url(ad.creative_hash),
        "Open": "Open",
        "Ad": ad.label,
        "Impressions": ad.impressions,
        "Clicks": ad.clicks,
        "Click rate": numbers.in_percent(ad.click_rate),
        "Predicted rate": numbers.in_percent(ad.predicted_rate),
        "Predicted lift": numbers.in_percent(ad.predicted_lift),
        "Status": ", ".join(label for label, _ in badges_for(ad)),
        "Faces": ad.face_count,
        "Category": ad.category,
        "Campaign": ad.campaign,
        "Id": ad.ad_id,
    }
