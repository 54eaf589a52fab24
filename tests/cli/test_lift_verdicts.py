"""Exports that invite a wrong verdict, through the commands."""

import csv

import pytest

from tests.cli.test_lift import lift, run
from tests.samples import write


@pytest.fixture
def exports(shared):
    return shared / "data" / "awkward-exports"


@pytest.mark.parametrize("plan", [[], ["--finished"]])
@pytest.mark.parametrize("name", ["ramped-traffic", "weekend-traffic"])
def test_an_a_a_test_with_a_moving_split_has_no_winner(exports, name, plan):
    (found,) = lift(exports / f"{name}.csv", *plan)["comparisons"]
    assert found["verdict"]["outcome"] in ("no_difference", "keep_running")
    assert found["mantel_haenszel"]["p_value"] < 0.001


def test_people_who_saw_several_arms_are_not_the_control(exports):
    (found,) = lift(exports / "multiple-group.csv")["comparisons"]
    assert (found["control"], found["treatment"], found["lift"]) == ("A", "B", pytest.approx(0.1))


def test_a_reversal_past_the_plan_is_shown_apart(exports):
    analysis = lift(exports / "past-the-plan.csv", "--planned-days", 7)
    (found,) = analysis["comparisons"]
    assert (found["verdict"]["outcome"], found["verdict"]["low"]) == ("better", found["low"])
    assert found["later"]["reverses"]
    totals = [part["arms"]["test"]["impressions"] for part in (analysis, analysis["later"])]
    assert totals == [350_000, 1_050_000]


def test_a_stored_report_and_its_files_stop_at_the_planned_end(tmp_path):
    rows = [
        f"2026-03-0{day},shoes,{arm},10000,{clicks}"
        for day in range(1, 10)
        for arm, clicks in (("A", 200), ("B", 300 if day <= 4 else 100))
    ]
    log = write(tmp_path / "log.csv", "\n".join(["date,ad_id,arm,impressions,clicks", *rows]))
    experiment = ["--workspace", tmp_path / "workspace", "experiment"]
    run(*experiment, "create", "Spring", "--planned-days", 4)
    run(*experiment, "load", "Spring", log)
    files = ["--html", tmp_path / "report.html", "--csv", tmp_path / "ads.csv"]
    printed = run(*experiment, "report", "Spring", *files).stdout
    for text in (printed, (tmp_path / "report.html").read_text(encoding="utf-8")):
        for expected in ("+50.0%", "later reversed", "−50.0%", "40,000", "50,000"):
            assert expected in text
    (ad,) = csv.DictReader((tmp_path / "ads.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (ad["treatment_impressions"], float(ad["measured_lift"])) == (
        "40000",
        pytest.approx(0.5),
    )
