"""The tables of a result, as text: one source for the terminal, the page and the report."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from adsee_engine.experiments.analysis import Analysis, Comparison, LaterDays, Segment
from adsee_engine.experiments.per_ad import Distribution
from adsee_engine.experiments.pooled import ArmTotals
from adsee_engine.experiments.wording import NONE, chance, days, figure, p_value, percent, span
from adsee_engine.goal import METRICS

# heading: (field of ArmTotals, format)
ARM_COLUMNS = {
    "Ads": ("ads", ","),
    "Impressions": ("impressions", ","),
    "Clicks": ("clicks", ","),
    "CTR": ("click_rate", ".2%"),
    "Spend": ("spend", ",.2f"),
    "Cost per click": ("cost_per_click", ",.2f"),
    "Conversions": ("conversions", ",.0f"),
    "Cost per conversion": ("cost_per_conversion", ",.2f"),
    "Revenue": ("revenue", ",.2f"),
    "ROAS": ("return_on_spend", ",.2f"),
}
ALWAYS_SHOWN = ("Impressions", "Clicks", "CTR")
MONEY = ("Spend", "Cost per click", "Cost per conversion", "Revenue")


class Exhibit(NamedTuple):
    title: str
    about: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def arms_exhibit(analysis: Analysis) -> Exhibit:
    about = "Totals, which also reflect which ads the server chose to show."
    if analysis.balance and not analysis.balance.imbalanced:
        about += " Traffic is split as planned, within what platforms usually give."
    title = "Arms, up to the planned end" if analysis.later else "Arms"
    return Exhibit(title, about, *_arms_table(analysis.arms))


def later_exhibit(later: LaterDays) -> Exhibit:
    about = f"Totals for {days(later.days, 'more ')}, on which the verdict does not rest."
    return Exhibit("Arms, after the planned end", about, *_arms_table(later.arms))


def _arms_table(arms: Mapping[str, ArmTotals]) -> tuple[list[str], list[list[str]]]:
    columns = {
        heading: column
        for heading, column in ARM_COLUMNS.items()
        if heading in ALWAYS_SHOWN or any(getattr(arm, column[0]) for arm in arms.values())
    }
    currency = next((arm.currency for arm in arms.values()), None)
    header = [f"{name} ({currency})" if currency and name in MONEY else name for name in columns]
    rows = [
        [name, *(figure(getattr(arm, field), form) for field, form in columns.values())]
        for name, arm in arms.items()
    ]
    return ["Arm", *header], rows


def figures_exhibit(c: Comparison) -> Exhibit:
    """Whichever the log gives. Its rows are a name, the change and its interval."""
    rows = [
        [name, percent(change), span(low, high)]
        for name, change, low, high in (
            ("CTR", c.lift, c.low, c.high),
            ("Conversions per impression", c.conversion_lift, c.conversion_low, c.conversion_high),
            ("Cost per conversion", c.cpa_change, c.cpa_low, c.cpa_high),
            ("Return on spend", c.roas_change, c.roas_low, c.roas_high),
        )
        if low is not None
    ]
    about = f"This answers “{c.question}” {c.explanation}" if c.question else c.explanation
    header = ["Measure", "Change", "95% interval, for one look"]
    return Exhibit(f'"{c.treatment}" against "{c.control}"', about, header, rows)


def ranking_exhibit(analysis: Analysis) -> Exhibit | None:
    """Two arms need none."""
    if len(analysis.ranking) < 3:
        return None
    label = METRICS[analysis.goal].label
    rows = [
        [
            f"{place}. {arm.arm}",
            "the control" if arm.low is None else percent(arm.change),
            span(arm.low, arm.high),
            chance(arm.chance_best),
        ]
        for place, arm in enumerate(analysis.ranking, start=1)
    ]
    about = "Against the control. An arm can lead by luck, so go by the verdict before you act."
    header = ["Arm", f"Change in {label}", "95% interval", "Chance of being best"]
    return Exhibit(f"Ranking by {label}", about, header, rows)


def tests_exhibit(comparison: Comparison) -> Exhibit:
    c = comparison
    rows = [
        ["Headline", c.method, percent(c.lift), span(c.low, c.high), p_value(c.p_value)],
        [
            "Always-valid",
            "the same, safe to look at every day",
            percent(c.lift),
            span(c.always_valid_low, c.always_valid_high),
            NONE,
        ],
    ]
    if c.adjusted_p_value != c.p_value:
        rows.append(["Several arms", "Holm's correction", NONE, NONE, p_value(c.adjusted_p_value)])
    if plain := c.mantel_haenszel:
        about = f"within {plain.pairs:,} ads, all days together, letting the largest dominate"
        interval = span(plain.low, plain.high)
        rows.append(
            ["Plain Mantel-Haenszel", about, percent(plain.lift), interval, p_value(plain.p_value)]
        )
    about = "all traffic together; overconfident when traffic is uneven"
    rows.append(["Pooled z-test", about, percent(c.pooled_lift), NONE, p_value(c.pooled_p_value)])
    if daily := c.daily_tests:
        points = figure(100 * daily.click_rate.mean_difference, "+.2f")
        for name, test, difference in (
            ("impressions", daily.impressions, figure(daily.impressions.mean_difference, "+,.0f")),
            ("clicks", daily.clicks, figure(daily.clicks.mean_difference, "+,.1f")),
            ("CTR", daily.click_rate, f"{points} points"),
        ):
            about = f"pooled {name} over {daily.days} days; measures delivery as well as the ads"
            rows.append([f"Paired t, daily {name}", about, difference, NONE, p_value(test.p_value)])
    return Exhibit(
        "Tests of CTR",
        "A verdict rests on the headline method alone. The others are here for comparison.",
        ["Test", "What it measures", "Difference", "95% interval", "p"],
        rows,
    )


def segment_exhibits(comparison: Comparison) -> list[tuple[Exhibit, Sequence[Segment]]]:
    about = "Intervals and p-values are corrected for looking at all of these at once."
    header = ["Control: clicks / impressions", "Treatment", "Lift", "95% interval", "p"]
    return [
        (
            Exhibit(f"By {noun}", about, [noun.capitalize(), *header], [*map(_segment_row, parts)]),
            parts,
        )
        for noun, parts in (
            ("category", comparison.categories),
            ("kind of change", comparison.edit_kinds),
        )
        if parts
    ]


def _segment_row(segment: Segment) -> list[str]:
    def delivered(arm: ArmTotals) -> str:
        return f"{arm.clicks:,} / {arm.impressions:,}"

    return [
        segment.name,
        delivered(segment.control),
        delivered(segment.treatment),
        "no comparison" if segment.p_value is None else percent(segment.lift),
        span(segment.low, segment.high),
        p_value(segment.adjusted_p_value),
    ]


def distributions_exhibit(found: Sequence[Distribution]) -> Exhibit:
    return Exhibit(
        "Distributions over ads",
        "A curve further to the right means higher values. Every ad counts equally here.",
        [
            "Measure",
            "Widest gap between curves",
            "Kolmogorov-Smirnov p",
            "Paired t-test over ads, p",
        ],
        [
            [
                one.name,
                f"{one.distance:.1%}",
                p_value(one.distance_p_value),
                p_value(one.paired_p_value),
            ]
            for one in found
        ],
    )
