import csv
import io
import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as some

from adsee_engine.cli.main import main
from adsee_engine.errors import InputError
from adsee_engine.features.record import WIDTHS, extractor
from adsee_engine.performance import watching
from adsee_engine.performance.ranking import COUNTS
from adsee_engine.simulation.spending import LAST_DAY, SpendingAd, daily_counts
from adsee_engine.workflows.advice import account_of
from adsee_engine.workflows.goal import set_goal
from adsee_engine.workflows.importing import import_ads, undo_import
from adsee_engine.workflows.performance import performance
from adsee_engine.workflows.performance_view import SORTS, View
from adsee_engine.workflows.weekly_report import weekly_report
from db.queries.features import add_vectors
from db.workspace import Workspace
from tests.performance.accounts import by_name, simulate, steady, store
from tests.samples import AWKWARD_TEXTS, add_ad, write

DAYS = some.dates(LAST_DAY - timedelta(days=40), LAST_DAY + timedelta(days=5))


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """Names that repeat across campaigns, two placements and two currencies."""
    ads = [SpendingAd(f"Name {n % 7}", f"Campaign {n % 3}", days=5 + 2 * n) for n in range(18)]
    counts = daily_counts(ads, days=35)
    counts["placement"] = np.where(counts.index % 2, "Feed", None)
    counts["currency"] = np.where(counts.campaign == "Campaign 2", "JPY", "USD")
    return store(Workspace(tmp_path_factory.mktemp("varied"), create=True), counts), counts


def in_weeks(counts):
    week = counts.date.dt.to_period("W")
    counts = counts.assign(date=week.dt.start_time, last_date=week.dt.end_time.dt.normalize())
    keys = [name for name in counts if name not in COUNTS]
    return counts.groupby(keys, as_index=False).sum()


@settings(max_examples=15)
@given(DAYS, DAYS, some.sampled_from(["creative", "campaign", "placement", "ad"]))
def test_rows_add_up_to_the_counts_in_each_currency(varied, one, other, group):
    (workspace, counts), (first, last) = varied, sorted([one, other])
    table = performance(workspace, View(None, first, last, group)).table()
    due = counts[counts.date.between(pd.Timestamp(first), pd.Timestamp(last))]
    sums = [each.groupby("currency")[list(COUNTS)].sum().to_numpy(float) for each in (table, due)]
    np.testing.assert_allclose(*sums)


@pytest.mark.parametrize("sort", [sort for sort in SORTS if sort not in watching.NAMES])
def test_rows_sort_both_ways_with_blanks_last(varied, sort):
    for ascending in (True, False):
        rows = performance(varied[0], View(first=date(2026, 3, 23), sort=sort, ascending=ascending))
        values = rows.rows[sort].tolist()
        known = [value for value in values if not pd.isna(value)]
        assert values[: len(known)] == sorted(known, reverse=not ascending)


def test_a_sort_by_hook_rate_where_no_plays_are_counted_leaves_the_usual_order(varied):
    usual, asked = (performance(varied[0], view).rows for view in (View(), View(sort="hook_rate")))
    assert asked.name.tolist() == usual.name.tolist()


def test_filters_narrow_the_figures_and_the_period_before(varied):
    workspace, counts = varied
    view = View(
        "cpa", date(2026, 3, 23), campaign="Campaign 1", placement="Feed", search="NAME 010"
    )
    [row] = performance(workspace, view).table().itertuples()
    own = counts[(counts.ad_id == "1010") & (counts.placement == "Feed")].set_index("date")
    now, before = own["2026-03-23":], own["2026-03-16":"2026-03-22"]
    cpa, earlier = (each.spend.sum() / each.conversions.sum() for each in (now, before))
    assert (row.ad_ids, row.cpa, row.trend) == (
        ["1010"],
        pytest.approx(cpa),
        pytest.approx(cpa / earlier - 1),
    )


def test_a_creative_is_a_picture_or_its_near_copy_or_else_an_asset_or_a_name(workspace):
    random = np.random.default_rng(0)
    looks = {part: random.normal(size=(2, WIDTHS[part])) for part in ("meaning", "fingerprint")}
    pictures = {ad: add_ad(workspace, ad, name="Same name") for ad in ("one", "copy", "other")}
    vectors = {
        (picture, extractor(part)): (look / np.linalg.norm(look)).astype(np.float32)
        for ad, picture in pictures.items()
        for part, both in looks.items()
        for look in [both[int(ad == "other")] + random.normal(0, 0.05, WIDTHS[part])]
    }
    with workspace.write() as connection:
        add_vectors(connection, vectors)
    counts = daily_counts([SpendingAd(name) for name in "ABCC"], days=1)
    store(workspace, counts.assign(asset=["x.png", "x.png", None, None]))
    assert sorted(performance(workspace, View()).table().ad_ids) == [
        ["1000", "1001"],
        ["1002", "1003"],
        ["copy", "one"],
        ["other"],
    ]


def test_tags_group_and_filter(workspace):
    counts = daily_counts(steady(6), days=7)
    themes = [json.dumps({"Theme": "Sale" if ad < "1002" else "Brand"}) for ad in counts.ad_id]
    store(workspace, counts.assign(details=themes))
    spend = by_name(workspace, group="tag").spend
    assert spend["Theme: Sale"] == pytest.approx(counts.spend[:14].sum())
    assert sorted(by_name(workspace, tag="theme: sale").index) == ["Steady 0", "Steady 1"]


def test_a_row_of_several_days_is_never_split(workspace):
    weeks = in_weeks(
        daily_counts([*steady(), SpendingAd("Worn", halves_from=35, impressions=9000)])
    )
    store(workspace, weeks)
    found = performance(workspace, View(first=date(2026, 3, 19)))
    by_week = weeks.groupby("date").impressions.sum()
    assert found.totals.impressions.tolist() == [by_week.iloc[-1]]
    assert f"{by_week.iloc[-2]:,} impressions are left out. 16 Mar to 29 Mar" in found.notes[0]
    assert found.before is None
    assert by_name(workspace).action["Worn"] == "refresh"
    assert str(weekly_report(workspace, last=date(2026, 3, 25)).days) == "16 Mar to 22 Mar 2026"


def test_months_are_set_against_the_month_before(workspace):
    counts = daily_counts(steady(1), days=2).assign(date=[date(2026, 2, 1), date(2026, 3, 1)])
    store(workspace, counts.assign(last_date=[date(2026, 2, 28), date(2026, 3, 31)]))
    periods = account_of(workspace).periods
    assert str(periods.before(periods.latest(7, date(2026, 3, 31)))) == "1 Feb to 28 Feb 2026"


def test_undated_counts_are_judged_but_fit_no_range(workspace, tmp_path):
    rows = "".join(f"{n},90000,900,900,{10 if n == 0 else 90}\n" for n in range(8))
    header = "ad_id,impressions,clicks,spend,conversions\n"
    import_ads(workspace, [write(tmp_path / "all.csv", header + rows)])
    poor = by_name(workspace).loc["0"]
    assert (poor.action, poor.currency, "a week" in poor.reason) == ("pause", None, False)
    assert "Pause 1 creative" in weekly_report(workspace).html
    with pytest.raises(InputError, match="no dates"):
        performance(workspace, View(first=LAST_DAY))
    undo_import(workspace)
    assert performance(workspace, View()).results()["creatives"] == []


def test_counts_with_no_money_are_judged_by_clicks(workspace):
    counts = daily_counts([*steady(), SpendingAd("Dull", click_rate=0.003)])
    set_goal(store(workspace, counts.drop(columns=["spend", "currency", "revenue"])), "cpa")
    found = performance(workspace, View())
    assert found.notes == [
        "CPA needs spend and conversions, which these counts do not have, so ads are judged by CTR."
    ]
    dull = found.results()["creatives"][0]
    assert (dull["name"], dull["action"], dull["spend"]) == ("Dull", "pause", None)
    assert "impressions brought" in weekly_report(workspace).html
    with pytest.raises(InputError, match="ROAS needs spend and revenue"):
        performance(workspace, View("roas"))


def test_clicks_with_no_spend_on_record_do_not_look_free(workspace):
    counts = daily_counts(steady(1), days=2).assign(clicks=10, spend=[None, 5.0], revenue=None)
    row = by_name(store(workspace, counts.astype({"revenue": float}))).iloc[0]
    assert (row.clicks, row.cpc) == (20, 0.5)


def test_names_stay_text_in_the_csv_and_the_report(workspace):
    poor = [SpendingAd(name, conversion_rate=0, impressions=9000) for name in AWKWARD_TEXTS[:5]]
    simulate(workspace, [*poor, *steady()])
    text = performance(workspace, View()).csv().decode("utf-8-sig")
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(text))}
    assert rows["'=cmd|' /C calc'!A0"]["ad_ids"] == "Ad 1003"
    html = weekly_report(workspace).html
    assert "&lt;img src=x" in html
    assert "<script" not in html


def test_the_report_keeps_currencies_apart(varied):
    workspace, counts = varied
    html = weekly_report(workspace).html
    for currency, spend in (
        counts[counts.date > "2026-03-22"].groupby("currency").spend.sum().items()
    ):
        assert f"{currency} {spend:,.0f} brought" in html


@pytest.mark.parametrize(
    ("file", "ads", "totals"),
    [
        ("retailer.csv.gz", 7082, [583_999_939, 4_474_249, 726_103_469.81, 51_816, 2_579_854_116]),
        ("courses.csv", 55, [3_002_459, 91_531, 56_176.21, 5_632, 0]),
    ],
)
def test_real_accounts_add_up(shared, workspace, file, ads, totals):
    def run(*options):
        asked = ["--workspace", str(workspace.folder), "--json", "performance", *options]
        return json.loads(CliRunner().invoke(main, asked, catch_exceptions=False).stdout)

    def sums(*answers):
        rows = [row for rows in answers for row in rows]
        return pytest.approx([sum(row[name] or 0 for row in rows) for name in COUNTS], abs=0.005)

    import_ads(workspace, [shared / "data" / "accounts" / file])
    whole = run()["creatives"]
    assert totals == sums(whole)
    assert sum(len(row["ad_ids"]) for row in whole) == ads
    assert totals == sums(run("--by", "campaign")["campaigns"])
    assert totals == sums(
        *(run(*half)["creatives"] for half in (["--to", "2026-03-03"], ["--from", "2026-03-04"]))
    )
