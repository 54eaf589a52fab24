"""`adsee lift` on real logs, against figures that were worked out apart from it."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from adsee_engine.cli.main import main
from tests.samples import write

# What a user must say of each log, because nothing in it does.
ANSWERS = {
    "kaggle_campaign": [],
    "udacity_results": [],
    "adsmart": ["--clicks", "yes"],
    "open_bandit_men": [],
    "google_ads_original_vs_edited": [],
    "adwords_utf16": ["--arm", "Headline 2"],
    "google_ads_campaign": ["--arm", "Campaign", "--clicks", "Interactions"],
    "meta_gwwc_video_breakdown": ["--arm", "Campaign name", "--clicks", "Link clicks"],
}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def lift(*arguments):
    result = run("lift", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=pytest.fail)


def delivered(arms):
    return {name: (arm["impressions"], arm["clicks"]) for name, arm in arms.items()}


@pytest.fixture
def logs(shared):
    return shared / "data" / "ab-logs"


@pytest.mark.parametrize("name", ANSWERS)
def test_real_logs_give_their_known_figures(logs, name):
    expected = json.loads((logs / "expected.json").read_text(encoding="utf-8"))[name]
    control = expected["comparisons"][0]["control"]
    found = lift(*(logs / file for file in expected["files"]), *ANSWERS[name], "--control", control)
    assert delivered(found["arms"]) == delivered(expected["arms"])
    for known in expected["comparisons"]:
        (ours,) = (c for c in found["comparisons"] if c["treatment"] == known["treatment"])
        pooled = [ours["pooled_lift"], ours["pooled_z"], ours["pooled_p_value"]]
        assert pooled == pytest.approx([known["relative_lift"], known["z"], known["z_p"]])
        if daily := known["paired_daily_t"]:
            assert ours["daily_tests"]["days"] == daily["days"]
            for field, theirs in (("impressions",) * 2, ("clicks",) * 2, ("click_rate", "ctr")):
                assert [*ours["daily_tests"][field].values()] == pytest.approx(
                    [*daily[theirs].values()]
                )
        else:
            assert ours["daily_tests"] is None
        if plain := known.get("mantel_haenszel"):
            figures = [plain["pairs"], plain["lift"], *plain["ci95"], plain["p"]]
            figures += [plain["jackknife_se_log"], plain["df"]]
            assert [*ours["mantel_haenszel"].values()] == pytest.approx(figures)
            assert ours["method"].startswith("within-ad")


@pytest.mark.parametrize(
    ("file", "arms"),
    [
        ("counts-as-floats", {"A": (980, 40), "B": (1000, 55)}),
        ("thousands", {"A": (1234, 50), "B": (2000, 90)}),
        ("long-ids", {"A": (2000, 70), "B": (2000, 85)}),
    ],
)
def test_awkward_counts_are_read_right(logs, file, arms):
    assert delivered(lift(logs / "awkward" / f"{file}.csv")["arms"]) == arms


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("awkward/more-clicks-than-impressions.csv", "line 2"),
        ("awkward/row-too-wide.csv", "line 3"),
        ("meta_gwwc_video_breakdown.csv", '"Link clicks", "Clicks (all)"'),
        ("google_ads_campaign_report.csv", '--clicks: "Interactions"'),
    ],
)
def test_a_doubtful_log_gets_one_message_and_no_result(logs, file, message):
    result = run("lift", logs / file, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_category_or_arm_with_nothing_to_compare_is_shown_as_such(logs):
    (found,) = lift(logs / "awkward" / "category-with-one-arm.csv")["comparisons"]
    assert {one["name"]: one["lift"] for one in found["categories"]} == {
        "bags": None,
        "shoes": pytest.approx(0.2),
    }
    compared, empty = lift(logs / "awkward" / "empty-arm.csv")["comparisons"]
    assert (compared["lift"], empty["lift"]) == (0, None)
    assert empty["verdict"]["reason"] == '"C" has had no traffic.'


def test_the_printed_result_has_the_verdict_and_names_as_typed(tmp_path):
    log = write(
        tmp_path / "log.csv", "arm,impressions,clicks\ncontrol,90000,900\n[red]x,90000,1350\n"
    )
    printed = run("lift", log).stdout
    assert 'Verdict: "[red]x" is better than "control"' in printed
    assert re.search(r"CTR +\+50\.0%", printed)


def test_a_short_log_needs_none_of_the_slow_libraries(tmp_path):
    log = write(tmp_path / "log.csv", "arm,impressions,clicks\nA,100,5\nB,100,6\n")
    script = (
        "import sys; from adsee_engine.cli.main import main; "
        "main(['lift', sys.argv[1], '--json'], standalone_mode=False); "
        "print({'pandas', 'scipy.stats', 'sqlalchemy', 'duckdb', 'torch'} & set(sys.modules))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script, log], capture_output=True, text=True, check=True
    )
    assert printed.stdout.splitlines()[-1] == "set()"


def test_a_stored_experiment_reports_what_lift_does(tmp_path):
    rows = [
        f"2026-03-0{day},2384902548417076{ad},{'xy'[ad % 2]},{arm},"
        f"{900 + 70 * ad},{9 + ad * day % 7 + len(arm)},1.5"
        for day in range(1, 5)
        for ad in range(8)
        for arm in ("old", "newer")
    ]
    log = write(
        tmp_path / "log.csv", "\n".join(["date,ad_id,category,arm,impressions,clicks,cost", *rows])
    )
    plan = ["--planned-days", 4, "--random-split"]

    def experiment(*arguments):
        result = run("--workspace", tmp_path / "workspace", "experiment", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    experiment("create", "Spring", *plan)
    assert experiment("load", "Spring", log)["changed"]
    stored, direct = experiment("report", "Spring", "--csv", tmp_path / "ads.csv"), lift(log, *plan)
    for part in ("arms", "comparisons", "balance"):
        assert stored[part] == direct[part]
    assert "23849025484170767" in (tmp_path / "ads.csv").read_text(encoding="utf-8-sig")
    assert experiment("change", "Spring", "--control", "newer")["planned_days"] == 4
    assert experiment("report", "Spring")["comparisons"][0]["control"] == "newer"
    assert experiment("undo", "Spring")["source"] == "log.csv"
    experiment("delete", "Spring", "--yes")
    assert experiment("list") == {"experiments": []}
    assert experiment("plan", "--lift", 0.1)["days"] < experiment("plan", "--lift", 0.05)["days"]


@pytest.mark.parametrize("period", ["Week", "Tag", "Jakso"])
def test_numbered_periods_are_compared_apart(tmp_path, period):
    rows = "1,A,90000,2700\n1,B,10000,300\n2,A,50000,500\n2,B,50000,500\n"
    log = write(tmp_path / "log.csv", f"{period},variant,impressions,clicks\n{rows}")
    assert lift(log)["comparisons"][0]["lift"] == pytest.approx(0)
