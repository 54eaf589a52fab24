from dataclasses import replace

import numpy as np
import pytest

from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.headline import headline
from adsee_engine.experiments.per_ad import ad_results
from adsee_engine.simulation.experiment import Viewers, simulate_viewers
from tests.experiments.records import compare, count


def added_variance(records):
    return headline(Counts.of(records), "B").spread


@pytest.mark.parametrize("by_day", [True, False])
def test_reach_prevents_the_false_wins_that_repeat_viewers_give(by_day):
    random, viewers = np.random.default_rng(5), Viewers(people=1000, frequency=20, by_day=by_day)
    with_reach = without = 0
    for _ in range(300):
        counts = simulate_viewers(viewers, lift=0, random=random)
        with_reach += headline(counts, "edited").estimate.p_value < 0.05
        without += headline(replace(counts, reach=counts.spend), "edited").estimate.p_value < 0.05
    assert with_reach <= 18 < 33 <= without


def test_one_impression_each_widens_nothing():
    plain = [count("A", 50_000, 1000), count("B", 50_000, 1100)]
    assert compare([record._replace(reach=50_000) for record in plain]) == compare(plain)


def test_frequency_widens_the_interval_of_the_whole_and_of_each_ad():
    records = [
        count(arm, 50_000, n, ad_id="1", reach=5000) for arm, n in (("A", 1000), ("B", 1100))
    ]
    assert compare([r._replace(reach=None) for r in records], finished=True).low > 0
    found = compare(records, finished=True)
    assert (found.lift, found.verdict.outcome) == (pytest.approx(0.1), "no_difference")
    assert "more than once" in found.explanation
    assert ad_results(Counts.of(records), "B", {})[0].low == pytest.approx(found.low)


def test_one_audience_gives_one_allowance_however_the_export_is_split():
    def rows(parts, audience):
        shown = 60_000 // len(parts)
        reach = shown / (1 + shown / audience)
        return [count(arm, shown, 100, reach=reach, **part) for arm in "AB" for part in parts]

    whole = added_variance(rows([{}], 6000))
    days = [{"day": day} for day in range(10)]
    places, ages = ([{"split": {kind: value}} for value in "xyz"] for kind in ("placement", "age"))
    split = [rows(days, 6000), rows(places, 6000), rows(ages, 2000)]
    assert list(map(added_variance, split)) == pytest.approx([whole] * 3)


def test_more_days_are_not_promised_to_settle_what_a_small_audience_cannot():
    def verdict(reach):
        arms = (("A", 200), ("B", 216))
        return compare(
            [count(arm, 10_000, n, day=day, reach=reach) for arm, n in arms for day in range(8)]
        ).verdict

    assert verdict(None).more_days
    assert "a year would not settle it" in verdict(2000).reason
