"""Like is compared with like, whichever method the data allows."""

from dataclasses import replace

import numpy as np
import pytest

from adsee_engine.experiments.counts import ArmPair, Counts
from adsee_engine.experiments.estimators import unpaired_estimate
from adsee_engine.experiments.headline import Method, headline
from adsee_engine.experiments.per_ad import ad_results
from adsee_engine.simulation.experiment import SimulatedDesign
from tests.experiments.records import compare, count, simulated

DESIGNS = [
    pytest.param(8, True, Method.WITHIN_ADS, id="pairs"),
    pytest.param(8, False, Method.BETWEEN_ADS, id="unpaired"),
    pytest.param(2, True, Method.WITHIN_DAYS, id="two pairs"),
    pytest.param(1, False, Method.WITHIN_DAYS, id="one ad each"),
]


def confounded(ads, paired, *, days=6, by="day"):
    """An A/A test. B has a tenth of the traffic where the click rate is 4%, and half at 2%."""
    records = []
    for ad, day, place in np.ndindex(ads, days, 2):
        high = day < days / 2 if by == "day" else place
        for arm, shown in zip("AB", (9000, 1000) if high else (5000, 5000), strict=True):
            clicks = shown * (4 if high else 2) // 100
            records.append(
                count(
                    arm,
                    shown,
                    clicks,
                    day=day,
                    ad_id=f"{ad}" if paired else f"{arm}{ad}",
                    category=f"kind {ad % 2}",
                    split={"placement": f"place {place}", "campaign": f"campaign {arm}"},
                    conversions=clicks / 10,
                )
            )
    return records


@pytest.mark.parametrize("by", ["day", "placement"])
@pytest.mark.parametrize(("ads", "paired", "method"), DESIGNS)
def test_a_split_that_moves_with_the_click_rate_gives_no_lift(ads, paired, method, by):
    found = compare(confounded(ads, paired, by=by), finished=True)
    assert found.pooled_lift < -0.25
    assert (found.method, found.verdict.outcome) == (method, "no_difference")
    lifts = [found.lift, found.conversion_lift, *(part.lift for part in found.categories)]
    assert lifts == pytest.approx([0] * len(lifts))
    assert {"day", "placement"} <= set(found.strata)
    assert "campaign" not in found.strata


@pytest.mark.parametrize("by", ["day", "placement"])
def test_each_ads_own_lift_is_like_with_like_and_the_plain_ratio_is_not(by):
    records = confounded(8, True, by=by)
    assert [ad.lift for ad in ad_results(Counts.of(records), "B", {})] == pytest.approx([0] * 8)
    assert compare(records[1:]).mantel_haenszel.lift < -0.25


def test_a_ramp_of_two_days_gives_no_lift():
    found = compare(confounded(1, True, days=2))
    assert (found.method, found.lift) == (Method.COUNTS, pytest.approx(0))


@pytest.mark.parametrize(("ads", "paired", "method"), DESIGNS)
def test_a_true_lift_is_covered_under_a_ramp(ads, paired, method):
    design = SimulatedDesign(ads=ads * 3 if ads > 2 else ads, paired=paired, days=10, ramp_days=4)
    design = replace(design, fading=0.08, median_impressions=50_000, traffic_sd=0.3)
    design = replace(design, arm_sd=0, ad_sd=0.1 if ads > 2 else 0)
    found = [headline(counts, "edited") for counts in simulated(design, 0.2, runs=300)]
    assert {one.method for one in found} == {method}
    covered = [low < 0.2 < high for low, high in (one.estimate.interval() for one in found)]
    assert 0.92 <= np.mean(covered) <= 0.99


def test_days_of_a_few_impressions_each_do_not_bias_the_lift():
    design = SimulatedDesign(
        ads=400, days=20, median_impressions=40, traffic_sd=0.3, click_rate=0.1
    )
    found = [headline(counts, "edited").estimate for counts in simulated(design, 0.3, runs=60)]
    assert np.mean([one.lift for one in found]) == pytest.approx(0.3, abs=0.02)
    assert np.mean([one.interval().low < 0.3 < one.interval().high for one in found]) > 0.88


def test_a_breakdown_too_fine_to_pair_is_summed_over():
    random = np.random.default_rng(0)
    records = [
        count("AB"[row % 2], 1, int(random.random() < 0.2), split={"keyword": f"{word}"})
        for row, word in enumerate(random.integers(1000, size=2000))
    ]
    found = compare(records)
    assert (found.strata, found.lift) == ((), pytest.approx(found.pooled_lift))


def test_a_column_that_only_some_exports_have_costs_no_days():
    def split(arm, day):
        return {"ad_id": arm} if day > 3 else {"age": "18"} if (arm, day) == ("A", 0) else None

    records = [
        count(arm, 1000, clicks, day=day, split=split(arm, day))
        for day in range(6)
        for arm, clicks in (("A", 20), ("B", 20 + 4 * day))
    ]
    found = compare(records)
    assert (found.lift, found.warnings) == (pytest.approx(0.5), ())


def test_a_breakdown_that_parts_clicks_from_their_impressions_is_summed_over():
    records = [
        count(arm, shown, clicks, split={"click_type": kind})
        for arm, links in (("A", 50), ("B", 100))
        for kind, shown, clicks in (("headline", 9000, 50), ("call", 10, 0), ("link", 0, links))
    ]
    assert compare(records).lift == pytest.approx(0.5)


def test_a_placement_that_one_arm_lacks_is_left_out_and_mentioned():
    records = [count(arm, 5000, 100, split={"placement": "feed"}) for arm in "AB"]
    found = compare([*records, count("B", 3000, 300, split={"placement": "stories"})])
    assert found.lift == pytest.approx(0)
    assert (
        "3,000 impressions that the other arm has no match for, by placement" in found.warnings[0]
    )


def test_days_are_added_up_to_meet_the_other_arms_weeks():
    records = [count("A", 1000, 40 if day % 7 == 0 else 10, day=day) for day in range(28)]
    found = compare(records + [count("B", 7000, 100, day=7 * week, days=7) for week in range(4)])
    assert (found.method, found.lift) == (Method.WITHIN_DAYS, pytest.approx(0))
    assert found.daily_tests.clicks.mean_difference == 0
    assert [warning[:20] for warning in found.warnings] == ["Some periods overlap"]


def test_one_ad_with_a_long_window_leaves_the_others_their_days():
    window = [count(arm, 1000, 20, ad_id="old", day=0, days=6) for arm in "AB"]
    assert compare(confounded(8, True) + window).lift == pytest.approx(0)


def test_edits_that_replace_their_originals_are_compared_with_the_other_ads_of_the_day():
    records = [
        count("AB"[day > ad], 10_000, 400 - 30 * day, ad_id=str(ad), day=day)
        for ad, day in np.ndindex(8, 9)
    ]
    found = compare(records)
    assert (found.method, found.lift) == (Method.BETWEEN_ADS, pytest.approx(0))


def test_arms_that_never_ran_together_are_compared_with_a_warning():
    found = compare([count("A", 1000, 20, day=0), count("B", 1000, 30, day=1)])
    assert found.lift == pytest.approx(0.5)
    assert "never ran on the same day" in found.warnings[0]


def test_the_unpaired_jackknife_agrees_with_leaving_each_ad_out():
    (counts,) = simulated(SimulatedDesign(ads=12, paired=False, traffic_sd=0.5, ramp_days=2), 0.1)
    cells = ArmPair.by(counts.first_day * 24 + counts.ad.codes, counts, counts.arm.equals("edited"))
    days, ads = np.divmod(cells.units, 24)
    left_out = np.array(
        [
            unpaired_estimate(cells[rest], strata=days[rest], ads=ads[rest], spread=0).log_ratio
            for rest in ads != np.arange(24)[:, None]
        ]
    )
    variance = 11 * (left_out[:12].var() + left_out[12:].var())
    found = unpaired_estimate(cells, strata=days, ads=ads, spread=0)
    assert found.error**2 == pytest.approx(variance)
