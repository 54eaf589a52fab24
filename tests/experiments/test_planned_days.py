"""A verdict and the figures beside it cover the same days."""

from dataclasses import replace

import pytest

from adsee.frames import lift_frame
from tests.experiments.records import DAY, analysed, compare, count


def log(later_clicks, days=12):
    """B gains 20% for five days."""
    return [
        count(arm, 10_000, clicks, day=day, ad_id=str(ad), category="xy"[ad % 2], spend=2.0)
        for day in range(days)
        for ad in range(6)
        for arm, clicks in (("A", 200), ("B", 240 if day < 5 else later_clicks))
    ]


def test_every_figure_is_what_it_was_at_the_planned_end():
    late, on_time = (analysed(log(150, days), planned_days=5) for days in (12, 5))
    assert (late.arms, late.days, on_time.later) == (on_time.arms, 5, None)
    found, expected = late.comparisons[0], on_time.comparisons[0]
    assert replace(found, verdict=expected.verdict, later=None, warnings=()) == expected
    assert (found.verdict.low, found.verdict.high) == (found.low, found.high)
    assert (late.later.first_day, late.later.days) == (DAY.replace(day=6), 7)
    assert late.later.arms["B"].impressions == 7 * 60_000


@pytest.mark.parametrize(("clicks", "reverses"), [(150, True), (199, False), (240, False)])
def test_the_later_lift_stands_apart_and_a_reversal_is_named(clicks, reverses):
    analysis = analysed(log(clicks), planned_days=5)
    (found,) = analysis.comparisons
    assert (found.later.lift, found.later.reverses) == (pytest.approx(clicks / 200 - 1), reverses)
    assert ("later reversed" in found.warnings[0]) == reverses
    row = lift_frame(analysis, []).iloc[0]
    assert (row.lift, row.later_lift, row.later_reverses) == (
        found.lift,
        found.later.lift,
        reverses,
    )


def test_the_planned_days_start_when_both_arms_run():
    before = [count("A", 10_000, 200, day=-day, ad_id="0") for day in range(1, 9)]
    assert compare(before + log(150, 1), planned_days=5).verdict.more_days == 4
    assert analysed(before + log(150), planned_days=5).later.days == 7


def test_a_week_that_straddles_the_planned_end_is_counted_whole_and_said_to_be():
    weeks = [count(arm, 7000, 100, day=7 * week, days=7) for arm in "AB" for week in range(3)]
    analysis = analysed(weeks, planned_days=10)
    assert (analysis.days, analysis.later.days) == (14, 7)
    assert analysis.comparisons[0].verdict.reason.startswith("Over the first 14 days")
    assert "do not split after the planned 10 days" in analysis.warnings[0]


def test_an_arm_that_starts_after_the_planned_end_has_later_figures_only():
    joined = [record._replace(arm="C") for record in log(150)[60:] if record.arm == "B"]
    found = analysed(log(150) + joined, planned_days=5).comparisons[1]
    assert found.verdict.reason == '"C" has had no traffic in the planned days.'
    assert (found.lift, found.later.lift) == (None, pytest.approx(-0.25))


def test_one_arms_export_alone_does_not_end_the_test():
    lagging = [record for record in log(150) if record.arm == "A" or record.first_day == DAY]
    assert compare(lagging, planned_days=5).verdict.more_days == 4
