"""Hook rate, hold rate, drop-off and the diagnosis."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine.cli.main import main
from adsee_engine.performance.watching import FEW_VIDEOS, FEW_VIEWS, median_of_others
from adsee_engine.simulation.watching import WatchedAd, daily_plays
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.performance import performance
from adsee_engine.workflows.performance_view import View
from adsee_engine.workflows.serve import serve
from adsee_engine.workflows.watching import watching_of
from adsee_engine.workflows.weekly_report import weekly_report
from benchmarks.watching import diagnoses, wrong_claims
from db.workspace import Workspace
from tests.dashboard.drawing import draw_page
from tests.samples import write

USUAL = [WatchedAd(f"Usual {number}") for number in range(8)]
START = "Ad ID,Ad name,Day,Impressions,Clicks"
REPORTS = [
    f"{START},3-second video plays,ThruPlays\n1,Bait,2026-05-01,10000,9,5000,500\n"
    + "".join(f"1{n},Meta {n},2026-05-01,10000,9,{2480 + 10 * n},750\n" for n in range(5))
    + "2,Banner,2026-05-01,90000,9,,\n3,Zeros,2026-05-01,90000,9,0,0\n",
    f"{START},3-second video plays\n1,Bait,2026-05-02,10000,9,4000\n",
    f"{START}\n1,Bait,2026-05-03,80000,9\n",
    f"{START},2-second video views,6-second video views\n4,TikTok,2026-05-04,8000,9,6000,1500\n",
    f"{START},Video played to 25%,Video played to 100%\n"
    + "".join(f"2{n},Google {n},2026-05-05,9000,9,60%,{30 if n else 10}%\n" for n in range(5)),
]


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    workspace = Workspace(folder / "workspace", create=True)
    import_ads(workspace, [write(folder / f"{n}.csv", text) for n, text in enumerate(REPORTS)])
    return workspace


def table(workspace, **view):
    return performance(workspace, View(**view)).table().set_index("name")


def test_each_rate_is_of_the_rows_that_reported_it(account):
    rows = table(account)
    assert rows.loc["Bait", ["impressions", "hook_rate", "hold_rate"]].tolist() == [1e5, 0.45, 0.1]
    assert rows.loc["TikTok", ["hook_rate", "hold_rate"]].tolist() == [0.75, 0.25]
    assert rows.loc["Google 0", ["played_25", "played_100"]].tolist() == [0.6, 0.1]
    assert rows.loc[["Banner", "Zeros"], ["hook_rate", "diagnosis"]].isna().all(axis=None)
    hooked = table(account, group="campaign").hook_rate
    assert hooked.tolist() == pytest.approx([(9000 + 12500 + 6000) / 78000])


def test_a_video_is_compared_with_those_of_its_own_platform_whatever_the_filter(account):
    said = table(account).diagnosis
    assert said["Bait"] == "Strong opening, loses people after"
    assert said["Google 0"] == "Loses people after the opening"
    assert said["Meta 1"] == said["Google 1"] == "No clear difference from other videos"
    assert said["TikTok"] == FEW_VIDEOS
    assert table(account, search="Bait").diagnosis.tolist() == [said["Bait"]]


def test_an_ad_has_its_own_rates_beside_the_median_other_videos(account):
    found = watching_of(account, "1")
    assert found.rates == {"hook_rate": 0.45, "hold_rate": 0.1}
    assert found.usual == pytest.approx({"hook_rate": 0.25, "hold_rate": 0.3})
    assert watching_of(account, "2") is watching_of(account, "3") is None


def test_the_columns_are_there_only_where_there_are_such_figures(account):
    day = date(2026, 5, 3)
    assert "hook_rate" not in table(account, first=day, last=day, sort="hook_rate")
    assert "diagnosis" not in table(account, search="Banner")
    assert {"hook_rate", "played_50"}.isdisjoint(table(account, search="Google"))


def test_the_command_the_csv_and_the_report_have_them(account, tmp_path):
    asked = ["performance", "--workspace", str(account.folder), "--sort", "hook_rate"]
    printed = CliRunner().invoke(main, [*asked, "--json", "-o", str(tmp_path / "rows.csv")])
    first, second, *_ = json.loads(printed.stdout)["creatives"]
    assert (first["name"], second["hook_rate"], second["played_25"]) == ("TikTok", 0.45, None)
    written = pd.read_csv(tmp_path / "rows.csv").iloc[1]
    assert (written.hold_rate, written.diagnosis) == (0.1, second["diagnosis"])
    assert "45.0%" in CliRunner().invoke(main, asked).stdout
    assert "Strong opening, loses people after." in weekly_report(account).html


def test_both_pages_show_them_and_a_pictures_page_does_not(account):
    with serve(account, port=0) as served:
        listed = draw_page(served.url, "performance")
        video, banner = (draw_page(served.url, f"ad?id={ad}&tab=Delivery") for ad in (20, 2))
    assert all(said in listed for said in ("Hook rate", "45.0%", "Strong opening, loses people"))
    assert all(said in video for said in ("Loses people after", "25% to 100%", "83.3%", "50.0%"))
    assert "Import an export that is split by day" in banner
    assert "How people watch it" not in banner


def test_a_real_difference_is_named_and_few_views_or_few_videos_claim_nothing():
    odd = [WatchedAd("Slow", hook=0.12, hold=0.55), WatchedAd("Tiny", 800, hook=0.9)]
    said = diagnoses(daily_plays([*odd, *USUAL], days=3))
    assert (said["Slow"], said["Tiny"]) == ("Weak opening, holds those who stay", FEW_VIEWS)
    assert diagnoses(daily_plays([*odd, *USUAL[:3]], days=3))["Slow"] == FEW_VIDEOS


def test_videos_that_differ_only_in_placements_and_audience_are_seldom_called():
    for audience_noise, ads_each in ((0.1, 1), (0.4, 3)):
        found = wrong_claims(5, audience_noise, ads_each)
        assert found["judged"] > 50
        assert found["share_of_judged_with_a_claim"] < 0.05


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=5, max_size=12), st.integers(0, 3))
def test_the_median_of_others_agrees_with_leaving_each_out(known, unknown):
    values = np.array([*[np.nan] * unknown, *known])
    plain = [np.nanmedian(np.delete(values, at)) for at in range(len(values))]
    assert median_of_others(values) == pytest.approx(plain)
