from collections import Counter
from datetime import date

import pytest

from adsee_engine.counts import logs
from adsee_engine.counts.ad_names import ad_name
from adsee_engine.counts.logs import read_log
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError
from tests.samples import write
from tests.tables.workbooks import workbook


@pytest.fixture
def read(tmp_path):
    def read_files(files, *, overlap=None, repeats=None, **columns):
        files = {"log.csv": files} if isinstance(files, str) else files
        paths = [write(tmp_path / name, text) for name, text in files.items()]
        return read_log(paths, ReadOptions(columns, overlap=overlap, repeats=repeats))

    return read_files


def totals(log):
    shown, clicked = Counter(), Counter()
    for count in log.counts:
        shown[count.arm] += count.impressions
        clicked[count.arm] += count.clicks
    return {arm: (shown[arm], clicked[arm]) for arm in shown}


@pytest.mark.parametrize("head_rows", [3, 5000])
@pytest.mark.parametrize(
    "text",
    [
        "variant,click\nA,0\nA,0\nA,1\nB,1\nB,1\n",
        "group,clicked\nA,False\nA,\nA,TRUE\nB,yes\nB,1.0\n",
        "arm,impressions,clicks\nA,1,0\nA,1,0\nA,1,1\nB,1,1\nB,1,1\n",
        "arm,event\nA,impression\nA,click\nA,impression\nA,impression\nA,scroll\n"
        + "B,impression\nB,click\n" * 2,
    ],
)
def test_identical_event_rows_all_count_in_short_logs_and_long(read, monkeypatch, text, head_rows):
    monkeypatch.setattr(logs, "HEAD_ROWS", head_rows)
    assert totals(read(text)) == {"A": (3, 1), "B": (2, 2)}


def test_a_table_of_counts_with_no_impressions_is_not_taken_for_events(read):
    with pytest.raises(ChoiceNeededError, match='--impressions: "seen"'):
        read("arm,seen,clicks\nA,900,40\nB,800,50\n")


def test_arms_come_from_file_names_without_their_shared_words(read):
    files = {
        f"spring_{arm}_2026.csv": f"impressions,clicks\n100,{len(arm)}\n"
        for arm in ("old", "bolder")
    }
    assert totals(read(files)) == {"old": (100, 3), "bolder": (100, 6)}


def test_files_of_different_days_are_not_taken_for_arms(read):
    files = {f"week{n}.csv": f"date,impressions,clicks\n2026-03-0{n},100,5\n" for n in (1, 8)}
    with pytest.raises(ChoiceNeededError, match="different days"):
        read(files)
    assert set(totals(read(files, arm="(file name)"))) == {"week1", "week8"}


def test_exported_names_pair_the_arms_by_themselves(read):
    names = [
        ad_name("sale 1", arm, digit * 64) for arm, digit in (("original", "a"), ("edited", "b"))
    ]
    log = read(
        f"Ad name,Ad ID,Impressions,Link clicks\n{names[0]},1,100,4\n"
        f"{names[1]} - Copy,2,100,6\nOther,3,50,1\n"
    )
    assert [count[:3] for count in log.counts] == [
        ("original", "sale 1", "a" * 12),
        ("edited", "sale 1", "b" * 12),
    ]
    assert "line 4, for ads that AdSEE did not name" in log.notes[1]


def test_ad_groups_pair_the_arms_where_ad_ids_do_not(read, monkeypatch):
    monkeypatch.setattr(logs, "HEAD_ROWS", 2)
    log = read(
        "Ad ID,Ad group,Variant,Impr.,Clicks\n1,x,A,90,4\n2,y,A,80,3\n3,x,B,70,2\n4,y,B,60,1\n"
    )
    assert log.answers["ad"] == "Ad group"


def test_several_tests_in_one_log_are_not_pooled(read):
    text = (
        "experiment_id,variant,impressions,clicks\n"
        + "1,A,900,9\n1,B,100,1\n2,A,100,9\n2,B,900,81\n"
    )
    assert {count.ad_id for count in read(text).counts} == {"1", "2"}


def test_rare_rows_with_more_clicks_than_impressions_are_counted_and_listed(read):
    log = read(
        "arm,impressions,clicks\n" + "A,100,5\nB,100,\n" * 10 + "B,0,1\nB,,7\n", repeats="add"
    )
    assert totals(log) == {"A": (1000, 50), "B": (1000, 1)}
    assert any("line 22 as reported" in note for note in log.notes)
    assert any("line 23, with no figure for impressions" in note for note in log.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm,impressions,clicks\nA,1,2\nB,100,5\n", "line 2 has more clicks"),
        ("arm,date,impressions,clicks\nA,2026-03-01,9,2\nB,,100,5\n", 'line 3, column "date"'),
        ("ad_id,arm,impressions,clicks\n2.3849E+16,A,9,2\n", "a spreadsheet has rounded"),
        ("arm,variant,impressions,clicks\nA,x,9,2\n", '--arm: "arm", "variant"'),
        ("arm,impressions,clicks\n" + "".join(f"v{n},9,1\n" for n in range(51)), "at most 50 arms"),
    ],
)
def test_a_log_that_cannot_be_trusted_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_reports_window_comes_from_its_columns_or_title(read):
    meta = "arm,impressions,clicks,Reporting starts,Reporting ends\nA,9,1,2026-03-01,2026-03-07\n"
    google = '"Ad report (Mar 1, 2026-Mar 7, 2026)"\narm,impressions,clicks\nA,9,1\n'
    for text in (meta, google):
        (count,) = read(text).counts
        assert (count.first_day, count.last_day) == (date(2026, 3, 1), date(2026, 3, 7))


def test_overlapping_files_count_once_and_differing_ones_are_asked_about(read):
    header = "date,arm,impressions,clicks\n"
    first = header + "2026-03-01,A,100,5\n2026-03-02,A,100,5\n"
    assert totals(read({"a.csv": first, "b.csv": header + "2026-03-02,A,100,5\n"})) == {
        "A": (200, 10)
    }
    files = {"a.csv": first, "b.csv": header + "2026-03-02,A,150,6\n"}
    with pytest.raises(ChoiceNeededError, match="--overlap"):
        read(files)
    assert totals(read(files, overlap="replace")) == {"A": (250, 11)}
    assert totals(read(files, overlap="add")) == {"A": (350, 16)}


def test_the_parts_of_an_event_log_add_up(read):
    parts = {"part-0.csv": "arm,click\nA,0\nB,1\n", "part-1.csv": "arm,click\nA,1\nA,0\nB,0\n"}
    assert totals(read(parts)) == {"A": (3, 1), "B": (2, 1)}


def test_an_arm_may_have_its_columns_name_in_a_long_log(read, monkeypatch):
    monkeypatch.setattr(logs, "HEAD_ROWS", 2)
    log = read("treatment,click\ncontrol,0\ntreatment,1\ntreatment,click\ntreatment,0\n")
    assert totals(log) == {"control": (1, 0), "treatment": (2, 1)}


def test_days_may_be_numbered(read):
    log = read("day,arm,impressions,clicks\n0,A,9,1\n10,A,9,1\n")
    assert (log.counts[1].first_day - log.counts[0].first_day).days == 10


def test_a_breakdown_with_two_values_is_not_taken_for_the_arms(read):
    with pytest.raises(ChoiceNeededError, match="--arm"):
        read("Gender,impressions,clicks\nfemale,9,1\nmale,9,1\n")


def test_one_ad_group_does_not_stand_in_for_the_many_ads_within_it(read):
    lines = "".join(f"{n},{'xy'[n < 6]},{'AB'[n % 2]},90,4\n" for n in range(12))
    assert read("Ad ID,Ad group,Variant,Impr.,Clicks\n" + lines).answers["ad"] == "Ad ID"


def test_files_may_spell_the_arms_column_differently(read):
    files = {
        "a.csv": "Variant,impressions,clicks\nA,9,1\n",
        "b.csv": "variant,Impr.,Clicks\nB,8,2\n",
    }
    assert totals(read(files)) == {"A": (9, 1), "B": (8, 2)}


def test_notes_and_summaries_in_a_workbook_are_not_taken_for_arms(tmp_path):
    path, counts = tmp_path / "book.xlsx", ["impressions", "clicks"]
    notes = [["Field", "Meaning"], ["Views", "Times seen"]]
    workbook(path, Notes=notes, Old=[counts, [9, 1]], New=[counts, [8, 2]])
    assert totals(read_log([path], ReadOptions())) == {"Old": (9, 1), "New": (8, 2)}
    workbook(path, Summary=[counts, [17, 3]], Data=[["arm", *counts], ["A", 9, 1], ["B", 8, 2]])
    with pytest.raises(ChoiceNeededError, match="--sheet"):
        read_log([path], ReadOptions())
    assert totals(read_log([path], ReadOptions(sheet="Data"))) == {"A": (9, 1), "B": (8, 2)}
