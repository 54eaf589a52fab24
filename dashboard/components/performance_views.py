"""The parts that the Performance page and a creative's page share."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import streamlit as st

from adsee_engine.goal import written
from adsee_engine.performance import watching
from adsee_engine.performance.ranking import NAMES, is_better, signed
from adsee_engine.performance.reasons import LABELS
from adsee_engine.workflows.advice import AccountCounts
from adsee_engine.workflows.performance import Performance
from adsee_engine.workflows.performance_view import SORTS, View
from dashboard import navigation
from dashboard.components import clickable, numbers, pictures, text

PAGE_SIZE = 25
TREND_WEEKS = 8
PERIODS = {"7 days": 7, "14 days": 14, "28 days": 28}
ALL, CUSTOM = "All", "Dates"
TONES: dict[str, text.Tone] = {
    "pause": "red",
    "refresh": "orange",
    "scale": "green",
    "keep": "blue",
}
_SHARED = ("period", "dates", "currency")  # what the two pages hand each other


def style() -> None:
    st.html(Path(__file__).parents[1] / "assets" / "performance.css")


def period_and_currency(account: AccountCounts) -> View:
    """Draws their controls. The sort, which has none, is read from the address."""
    sort = st.query_params.get("sort", "")
    known = sort.removeprefix("-") in SORTS
    view = View(sort=sort.removeprefix("-"), ascending=sort[0] != "-") if known else View()
    bound: dict[str, Any] = {"label_visibility": "collapsed", "bind": "query-params"}
    bound["on_change"] = first_page
    if extent := account.periods.extent:
        names = [*PERIODS, ALL, CUSTOM]
        # Counts with no date would be in no range, so an account with more of them opens on all.
        mostly_undated = 2 * account.periods.undated.impressions.sum() > (
            account.periods.sums.impressions.sum()
        )
        default = ALL if mostly_undated else names[0]
        period = st.segmented_control(
            "Period", names, default=default, required=True, key="period", **bound
        )
        days = account.periods.latest(PERIODS.get(str(period), 7), extent.last)
        ends: Any = () if period == ALL else (days.first, days.last)
        if period == CUSTOM:
            ends = st.date_input("Dates", ends, key="dates", width=220, **bound)
        if ends:
            view = replace(view, first=min(ends), last=max(ends))
    currency = account.currencies[0]
    if len(account.currencies) > 1:
        codes = {name or "No currency": name for name in account.currencies}
        currency = codes[st.selectbox("Currency", codes, key="currency", width=130, **bound)]
    return replace(view, currency=currency)


def first_page() -> None:
    st.session_state["page"] = 1


def address(path: str, **query: str) -> str:
    """Of one of the two pages, for the same period and currency."""
    kept = {name: st.query_params.get_all(name) for name in _SHARED}
    return f"{path}?{urlencode(kept | query, doseq=True)}"


def link_html(to: str, inside: str, attributes: str = "") -> str:
    return f'<a href="{escape(to)}" data-id="{escape(to)}" {attributes}>{inside}</a>'


def tiles(found: Performance) -> None:
    row = next(found.totals.reset_index().itertuples())
    currency, cells = found.account.currencies[row.currency], ""
    for name in found.figures:
        goal = name == found.goal.metric
        change = _change_html(name, getattr(row, f"{name}_change"))
        if goal and found.goal.target and found.goal.currency in (None, currency):
            change += f'<span class="muted">Target {found.goal.written(found.goal.target)}</span>'
        label = f'<span class="muted">{NAMES[name]}{" · goal" * goal}</span>'
        value = f'<span class="big">{escape(written(name, getattr(row, name), currency))}</span>'
        cells += f'<div class="{"goal" * goal}">{label}{value}{change}</div>'
    st.html(f'<div class="tiles">{cells}</div>')


def table(found: Performance, narrow: Callable[[Mapping[str, str]], None] | None = None) -> None:
    """A page of rows. `narrow` is given the filter that a click on a group's row asks for."""
    view, order = found.view, (found.view.sort, found.view.ascending)
    advised = found.has_actions
    headers: dict[str, clickable.Order | None] = {view.group.capitalize(): ("name", True)}
    headers |= {"Action, by money at stake": ("at_stake", False)} if advised else {}
    headers |= {NAMES[name]: (name, False) for name in found.figures}
    headers |= {f"{found.goal.label} trend": ("trend", False)} if _has_trend(found) else {}
    headers |= {label: (name, False) for name, label in _video_columns(found).items()}
    if not advised and view.sort == "at_stake":
        order = (found.figures[0], False)

    def sort() -> None:
        if asked := clickable.order_clicked("ranking", headers, order):
            st.query_params["sort"] = "-" * (not asked[1]) + asked[0]
            first_page()

    def open_group() -> None:
        to = urlsplit(st.session_state["ranking"].opened or "")
        if narrow and to.path == "performance":
            narrow(dict(parse_qsl(to.query)))

    slot, pages = st.container(), math.ceil(len(found.rows) / PAGE_SIZE)
    with st.container(horizontal_alignment="center"):
        page = st.pagination(pages, key="page", bind="query-params") if pages > 1 else 1
    shown = found.rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    body = "".join(_row_html(found, row) for row in shown.itertuples())
    rows = f'<table class="rows"><tr>{clickable.headers_html(headers, order)}</tr>{body}</table>'
    with slot:
        styles = "advised" * advised + " watched" * bool(_video_columns(found))
        html = f'<div class="ad-table ranking {styles}">{rows}</div>'
        opened = clickable.show(html, key="ranking", on_sorted=sort, on_opened=open_group)
    if opened and (to := urlsplit(opened)).path in ("ad", "creative"):
        st.switch_page(navigation.page(to.path), query_params=parse_qsl(to.query))


def badge(row: Any) -> text.Badge:
    return LABELS[row.status], TONES.get(row.status, "gray")


def variants_query(row: Any) -> dict[str, str]:
    """For the ad's page. With no picture to edit, a variant has to be the user's own."""
    return {"id": row.ad_id} | ({} if picture_of(row) else {"tab": "Add your own"})


def picture_of(row: Any) -> str | None:
    return row.creative_hash if isinstance(row.creative_hash, str) else None


def _has_trend(found: Performance) -> bool:
    weeks = found.advice.weeks.count if found.advice and found.view.group == "creative" else 0
    return bool(found.before) or weeks > 1


def _video_columns(found: Performance) -> dict[str, str]:
    """The quartiles share one, which goes by the last of them."""
    played = [name for name in found.video_figures if name in watching.PLAYED]
    names = [name for name in found.video_figures if name not in played] + played[-1:]
    return {name: watching.NAMES[name] for name in names}


def _row_html(found: Performance, row: Any) -> str:
    cells = f"<td>{_name_html(found, row)}</td>"
    advised = found.has_actions
    if advised:
        label, tone = badge(row)
        why = f'<span class="badge {tone}">{label}</span>{text.typed(found.reason(row))}'
        if row.status == "refresh":
            why += " " + link_html(f"ad?{urlencode(variants_query(row))}", "Make variants")
        cells += f'<td class="why">{why}</td>'
    for name in found.figures:
        value = written(name, getattr(row, name))
        cells += f'<td class="{"goal" * (name == found.goal.metric)}">{value}</td>'
    if _has_trend(found):
        line = ""
        if advised and found.advice and row.number >= 0:
            line = _sparkline(found.advice.trends[int(row.number), -TREND_WEEKS:])
        change = _change_html(found.goal.metric, row.trend) if found.before else ""
        cells += f"<td>{line}{change}</td>"
    for name in _video_columns(found):
        bars = _quartiles_html(row) if name in watching.PLAYED else ""
        share = f'<span class="share">{watching.written_share(getattr(row, name))}</span>'
        cells += f"<td>{bars}{share}</td>"
    return f"<tr>{cells}</tr>"


def _name_html(found: Performance, row: Any) -> str:
    group, name = found.view.group, text.typed(row.name, style="name")
    if group not in ("creative", "ad"):
        return link_html(address("performance", **{group: row.name}), name)
    facts = [each for each in (row.campaign, row.ad_group) if isinstance(each, str)]
    if group == "ad":
        to, facts = f"ad?{urlencode({'id': row.ad_id, 'tab': 'Delivery'})}", [*facts, row.ad_id]
    else:
        to = address("creative", of=row.ad_id)
        facts = [numbers.count(row.ad_count, "ad")] if row.ad_count > 1 else facts[:1]
    picture = ""
    if found.account.has_pictures:
        source = picture_of(row)
        picture = pictures.frame_html(source and pictures.url(source), alt="", height=48)
    about = text.typed(" · ".join(facts), style="muted")
    if (said := watching.diagnosis_of(row)) in watching.CLAIMS:
        about += text.typed(said, style="diagnosis")
    return link_html(to, f"{picture}<div>{name}{about}</div>", f'title="{escape(row.name)}"')


def _change_html(figure: str, change: float) -> str:
    tone = {True: "green", False: "red", None: "gray"}[is_better(figure, change)]
    return f'<span class="change {tone}">{signed(change)}</span>'


def _quartiles_html(row: Any) -> str:
    """A bar for each quarter, against the first."""
    shares = {name: getattr(row, name, math.nan) for name in watching.PLAYED if name != "played_95"}
    shares = {name: share for name, share in shares.items() if share >= 0}
    if len(shares) < 2 or not (top := max(shares.values())):
        return ""
    said = ", ".join(f"{watching.NAMES[name]}: {share:.1%}" for name, share in shares.items())
    bars = "".join(f'<i style="height:{share / top:.0%}"></i>' for share in shares.values())
    return f'<span class="quartiles" role="img" title="{said}" aria-label="{said}">{bars}</span>'


def _sparkline(values: np.ndarray) -> str:
    """From zero, so that a small wobble looks small."""
    weeks = np.flatnonzero(np.isfinite(values))
    if len(weeks) < 2:
        return ""
    heights = 20 - 18 * values[weeks] / (np.abs(values[weeks]).max() or 1)
    points = " ".join(
        f"{54 - 7 * (len(values) - 1 - week)},{height:.1f}"
        for week, height in zip(weeks, heights, strict=True)
    )
    return f'<svg width="56" height="22" aria-hidden="true"><polyline points="{points}"/></svg>'
