"""The charts of a result, for the page and the report. Users' text is escaped for Plotly."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date
from html import escape
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from adsee_engine.experiments.analysis import Comparison, LaterDays, Segment
from adsee_engine.experiments.counts import ArmPair, Counts
from adsee_engine.experiments.per_ad import AdResult, Distribution
from adsee_engine.experiments.wording import percent, span
from adsee_engine.tables.dates import day_number
from adsee_engine.tables.table import shorten

WIDEST_LIFT_SHOWN = 1.0
FEWEST_CLICKS_PLOTTED = 5  # in the control; with fewer, an ad's lift is all chance
MOST_POINTS = 1000  # of a curve or a cloud, which is more than a chart has pixels for
MILLISECONDS_A_DAY = 86_400_000
GAP = 0.06  # between panels, as a share of the width


class Colours(NamedTuple):
    control: str
    treatment: str
    neutral: str


def daily_figure(
    counts: Counts, comparison: Comparison, colours: Colours, later: LaterDays | None = None
) -> go.Figure | None:
    """The paper's figure 3. Days after the planned end are shaded."""
    both = counts[counts.arm.equals(comparison.control) | counts.arm.equals(comparison.treatment)]
    both = both[both.first_day > 0]
    days = ArmPair.by(both.first_day, both, both.arm.equals(comparison.treatment))
    if len(days) < 2:
        return None
    dates = [date.fromordinal(day) for day in days.units]
    numbered = day_number(dates[0]) is not None
    axis = [day_number(day) if numbered else day for day in dates]
    figure = _panels(["Impressions", "Clicks", "CTR"])
    for side, (impressions, clicks) in enumerate(days.arms):
        shown = np.where(impressions > 0, impressions, np.nan)
        for panel, values in enumerate((shown, clicks + 0 * shown, clicks / shown)):
            mode = "lines+markers" if len(days) <= 14 else "lines"
            figure.add_scatter(
                x=axis, y=values, mode=mode, **_arm_style(comparison, colours, side, panel)
            )
    if later and dates[0] < later.first_day <= dates[-1]:
        last_planned = bisect_left(dates, later.first_day) - 1
        figure.update_layout(shapes=_shading(axis[last_planned], axis[-1], colours))
    step = max(1, (dates[-1] - dates[0]).days // 4)
    if numbered:
        figure.update_xaxes(tickprefix="Day ", dtick=step)
    else:
        figure.update_xaxes(tickformat="%-d %b", dtick=MILLISECONDS_A_DAY * step)
    figure.update_yaxes(rangemode="tozero")
    return figure.update_layout(yaxis3={"tickformat": ".2~%"}, hovermode="x unified")


def segment_figure(segments: Sequence[Segment], colours: Colours) -> go.Figure | None:
    """The paper's figure 4, with intervals on the lift."""
    ranked = sorted((s for s in segments if s.lift is not None), key=lambda s: s.lift or 0)
    if not ranked:
        return None
    rows = list(range(len(ranked)))
    lifts = np.array([s.lift for s in ranked])
    lows = np.array([s.low for s in ranked])
    highs = np.array([np.inf if s.high is None else s.high for s in ranked])
    left = max(min(lows.min(), 0), -WIDEST_LIFT_SHOWN) - 0.03
    right = max(min(highs.max(), WIDEST_LIFT_SHOWN), lifts.max(), 0) + 0.03
    figure = _panels(["Lift in CTR", "Extra impressions", "Extra clicks"], [2, 1, 1])
    figure.add_scatter(
        x=lifts,
        y=rows,
        mode="markers",
        marker={"color": colours.treatment, "size": 9},
        error_x={
            "array": np.minimum(highs, right + 1) - lifts,
            "arrayminus": lifts - lows,
            "width": 0,
        },
        text=[f"{_label(s.name)}: {percent(s.lift)} ({span(s.low, s.high)})" for s in ranked],
        hoverinfo="text",
    )
    for panel, field in ((1, "impressions"), (2, "clicks")):
        extra = [getattr(s.treatment, field) - getattr(s.control, field) for s in ranked]
        figure.add_bar(
            x=extra,
            y=rows,
            orientation="h",
            marker_color=colours.neutral,
            hoverinfo="x",
            **_on(panel),
        )
    figure.update_xaxes(zeroline=True, zerolinecolor=colours.neutral)
    figure.update_yaxes(
        range=[-0.6, len(rows) - 0.4], showticklabels=False, zeroline=False, tickvals=rows
    )
    return figure.update_layout(
        xaxis={"tickformat": "+.0%", "range": [left, right]},
        yaxis={
            "ticktext": [_label(s.name) for s in ranked],
            "showticklabels": True,
            "automargin": True,
        },
        showlegend=False,
        height=110 + 28 * len(ranked),
    )


def distribution_figure(
    found: Sequence[Distribution], comparison: Comparison, colours: Colours
) -> go.Figure:
    """The paper's figure 5."""
    figure = _panels([one.name for one in found])
    for panel, one in enumerate(found):
        for side, values in enumerate((one.control, one.treatment)):
            ranks = np.unique(np.linspace(0, len(values) - 1, MOST_POINTS).round().astype(int))
            x, shares = values[ranks], (ranks + 1) / len(values)
            style = _arm_style(comparison, colours, side, panel)
            figure.add_scatter(x=x, y=shares, mode="lines", line_shape="hv", **style)
    figure.update_yaxes(tickformat=".0%", range=[0, 1.02])
    return figure.update_layout(xaxis={"tickformat": ".1~%"}, yaxis={"title": "Share of ads"})


def prediction_figure(ads: Sequence[AdResult], colours: Colours) -> go.Figure | None:
    """Predicted against measured lift, of the first ads. A dot's area follows its clicks."""
    ads = [ad for ad in ads if None not in (ad.predicted_lift, ad.lift)]
    ads = [ad for ad in ads if ad.control_clicks >= FEWEST_CLICKS_PLOTTED]
    which = f"Ads with {FEWEST_CLICKS_PLOTTED} or more control clicks"
    if len(ads) > MOST_POINTS:
        ads, which = ads[:MOST_POINTS], f"The {MOST_POINTS:,} ads with the most evidence"
    if not ads:
        return None
    predicted = np.array([ad.predicted_lift for ad in ads])
    evidence = np.array([min(ad.control_clicks, ad.treatment_clicks) + 1 for ad in ads])
    ends = [min(predicted.min(), 0), max(predicted.max(), 0)]
    figure = go.Figure()
    figure.add_scatter(
        x=ends,
        y=ends,
        mode="lines",
        line={"color": colours.neutral, "dash": "dash"},
        name="As predicted",
    )
    figure.add_scatter(
        x=predicted,
        y=[ad.lift for ad in ads],
        mode="markers",
        name=f"{which}; larger dots have more clicks",
        marker={"color": colours.treatment, "size": 5 + 20 * np.sqrt(evidence / evidence.max())},
        text=[f"{_label(ad.ad_id)}: {percent(ad.lift)} ({span(ad.low, ad.high)})" for ad in ads],
        hoverinfo="text",
    )
    return figure.update_layout(
        xaxis={"title": "Predicted lift (a model's guess)", "tickformat": "+.1~%"},
        yaxis={"title": "Lift in the test", "tickformat": "+.0%"},
    )


def _shading(first: object, last: object, colours: Colours) -> list[dict[str, object]]:
    """In each of three panels."""
    style = {"fillcolor": colours.neutral, "opacity": 0.15, "line_width": 0, "layer": "below"}
    return [
        {"xref": _on(panel)["xaxis"], "x0": first, "x1": last, "yref": "paper", "y0": 0, "y1": 1}
        | style
        for panel in range(3)
    ]


def _label(text: str) -> str:
    return escape(shorten(text, 40), quote=False)


def _on(panel: int) -> dict[str, str]:
    number = str(panel + 1) if panel else ""
    return {"xaxis": f"x{number}", "yaxis": f"y{number}"}


def _arm_style(
    comparison: Comparison, colours: Colours, side: int, panel: int
) -> dict[str, object]:
    return {
        "name": _label((comparison.control, comparison.treatment)[side]),
        "line_color": colours[side],
        "legendgroup": str(side),
        "showlegend": panel == 0,
        **_on(panel),
    }


def _panels(titles: Sequence[str], widths: Sequence[float] = (1, 1, 1)) -> go.Figure:
    """Side by side, each named under its axis. Plotly's make_subplots is several times slower."""
    edges = np.cumsum([0, *widths]) / sum(widths) * (1 + GAP)
    layout: dict[str, object] = {}
    for panel, title in enumerate(titles):
        x, y = _on(panel).values()
        domain = [edges[panel], min(edges[panel + 1] - GAP, 1)]
        layout[f"xaxis{x[1:]}"] = {"domain": domain, "anchor": y, "title": title}
        layout[f"yaxis{y[1:]}"] = {"anchor": x}
    return go.Figure(layout=layout)
