"""How far people watch an ad's video, beside the account's other videos."""

import math

import plotly.graph_objects as go
import streamlit as st

from adsee_engine.counts.count import HELD
from adsee_engine.counts.options import ROLES
from adsee_engine.performance.watching import (
    FEWEST,
    FEWEST_OTHERS,
    NAMES,
    PLAYED,
    drop_offs,
    written_share,
)
from adsee_engine.workflows.watching import Watching, watching_of
from dashboard import session
from dashboard.components import palette, text
from dashboard.components.charts import show_chart
from db.queries.library import Ad

OWN, OTHERS = "This ad", "Your other videos"


def watching(ad: Ad) -> None:
    """Draws nothing for an ad whose reports give no plays."""
    found = watching_of(session.workspace(), ad.ad_id)
    if found is None:
        return
    text.heading("How people watch it" + " (simulated)" * found.simulated)
    if found.diagnosis:
        text.notice(f"{found.diagnosis}.")
    points = {int(name.removeprefix("played_")): name for name in PLAYED if name in found.rates}
    has_others = any(map(math.isfinite, found.usual.values()))
    columns = st.columns(2, gap="large")
    with columns[0]:
        header = ["", OWN, *[OTHERS] * has_others]
        text.table(header, (row[: len(header)] for row in _rows(found, points)))
    if len(points) > 1:
        with columns[1]:
            _chart(found, points)
    text.caption(_method(found, has_quartiles=bool(points)))


def _rows(found: Watching, points: dict[int, str]) -> list[list[str]]:
    sides = (found.rates, found.usual)
    rows = [
        [NAMES[name], *(written_share(side[name]) for side in sides)]
        for name in found.rates
        if name not in PLAYED
    ]
    ends = [point for point in points if point % 25 == 0]
    lost = (drop_offs([side[points[end]] for end in ends]) for side in sides)
    for start, end, *shares in zip([0, *ends], ends, *lost, strict=False):
        rows.append([f"Drop-off from {start}% to {end}%", *map(written_share, shares)])
    return rows


def _chart(found: Watching, points: dict[int, str]) -> None:
    lines = {
        OWN: (found.rates, {"color": palette.BLUE}),
        OTHERS: (found.usual, {"color": palette.GREY, "dash": "dash"}),
    }
    figure = go.Figure()
    for name, (rates, line) in lines.items():
        shares = [rates[each] for each in points.values()]
        if any(map(math.isfinite, shares)):
            figure.add_scatter(x=list(points), y=shares, name=name, line=line, mode="lines+markers")
    figure.update_traces(hovertemplate="%{y:.1%} played to %{x}", showlegend=True)
    figure.update_xaxes(title="Played to", tickvals=[25, 50, 75, 100], ticksuffix="%")
    figure.update_yaxes(title="Share of impressions", tickformat=".1~%", rangemode="tozero")
    show_chart(figure, height=270, key="watching")


def _method(found: Watching, *, has_quartiles: bool) -> str:
    said = []
    if found.opening:
        said.append(f"Hook rate is {ROLES[found.opening]} over impressions.")
    elif "played_25" in found.rates:
        said.append("Its reports count no plays of a few seconds, so its first quarter is judged.")
    if "hold_rate" in found.rates:
        said.append(f"Hold rate is {ROLES[HELD[found.opening]]} over {ROLES[found.opening]}.")
    if has_quartiles:
        said.append("Drop-off is the share of those at one point who left before the next.")
    said.append(
        f"It is compared, over all of its history, with the median of at least {FEWEST_OTHERS} "
        f"other videos that have {FEWEST['hook_rate']:,} impressions in the same placements. "
        "Its length and audience move these figures too, as do placements that the export leaves "
        "out."
    )
    return " ".join(said)
