import json

import pytest
from click.testing import CliRunner

from adsee_engine.cli.main import main
from adsee_engine.jobs.worker import run_next
from adsee_engine.workflows.demo import add_demo_click_model
from tests.prediction.placement.made_up_logs import counts
from tests.samples import add_ad, rows, write
from tests.workflows.click_library import add_grey_ads, grey


@pytest.fixture
def clicks(workspace, tmp_path, monkeypatch):
    """Runs `adsee clicks`, and returns its output, or with --json its results."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, exit_code=0):
        command = ["--workspace", str(workspace.folder), "clicks", *arguments]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run


def test_from_a_log_to_a_ranking_by_revenue(clicks, workspace, tmp_path):
    assert "no click model yet" in clicks("score", "ad 001", exit_code=1)
    assert "nothing to learn from" in clicks("train", exit_code=1)
    add_grey_ads(workspace, 60)
    table = counts(60).assign(user_id=1, weather="wet")
    table.to_csv("log.csv", index=False)
    table[::-1].to_parquet("again.parquet")
    printed = clicks("train", "log.csv", "--ignore", "age", "--simulated")
    assert "User: gender\n" in printed and '"user_id"' in printed and "simulated clicks" in printed
    report = clicks("train", "again.parquet", "--ignore", "age", "--simulated", "--json")
    assert (report["impressions"], report["pictures"]) == (table.impressions.sum(), 60)
    assert rows(workspace, "SELECT source FROM click_logs") == [("again.parquet",)]
    assert clicks("report", "--json") == report

    write(tmp_path / "dark.png", grey(20))
    write(tmp_path / "light.png", grey(240))
    scored = clicks("score", "dark.png", "light.png", "ad 001", "--placement", "feed", "--json")
    by_name = {score["creative"]: score for score in scored["scores"]}
    dark, light = (by_name[name]["predicted_click_rate"] for name in ("dark.png", "light.png"))
    assert light > 2 * dark
    assert (by_name["dark.png"]["new"], by_name["ad 001"]["new"]) == (True, False)
    assert (scored["settings"], scored["simulated"]) == ({"placement": "Feed"}, True)
    offers = ("light.png=cpc:1", "dark.png=cpc:100", "ad 001=cpm:0.5")
    ranked = clicks("rank", *offers, "--placement", "Feed", "--json")["scores"]
    assert [each["ecpm"] for each in ranked] == pytest.approx([1e5 * dark, 1e3 * light, 0.5], 1e-4)
    assert "0.5 CPM" in clicks("rank", *offers)

    assert "neither a file nor" in clicks("score", "typo.png", exit_code=1)
    assert "has no bid" in clicks("rank", "dark.png", exit_code=1)
    assert "never seen" in clicks("score", "ad 001", "--audience", "55+", exit_code=1)


def test_with_no_log_it_learns_from_the_imported_counts_and_reads_their_pictures(clicks, workspace):
    add_ad(workspace, "a", clicks=90, simulated=True)
    add_ad(workspace, "b", clicks=10)
    report = clicks("train", "--json")
    assert (report["clicks"], report["pictures"], report["simulated"]) == (100, 2, True)
    assert rows(workspace, "SELECT count(*) FROM features") == [(2,)]
    best, worst = clicks("score", "b", "a", "--json")["scores"]
    assert best["creative"] == "a"
    assert (best["predicted_click_rate"], worst["predicted_click_rate"]) == pytest.approx(
        (0.09, 0.01), abs=0.01
    )


def test_the_demo_has_new_ads_and_says_that_it_is_simulated(clicks, workspace):
    add_grey_ads(workspace, 40, campaign="all")
    with workspace.write():
        add_demo_click_model(workspace)
    assert run_next(workspace)
    report = clicks("report", "--json")
    assert report["simulated"] and "simulated" in report["source"]
    shares = report["new_ads"]["shares"]["creative"]
    assert shares == sorted(shares) and shares[-1] > 0.1
