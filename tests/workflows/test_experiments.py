import pytest

from adsee_engine.counts.ad_names import ad_name
from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError, WorkspaceError
from adsee_engine.experiments.planning import Plan
from adsee_engine.tables import ChoiceNeededError
from adsee_engine.workflows import experiments
from adsee_engine.workflows.demo import add_demo_experiment
from adsee_engine.workflows.experiment_results import experiment_results, report_html, results_csv
from db.queries import experiment_counts, ledger
from tests.samples import AWKWARD_TEXTS, add_ad, add_edit, rows, write

DAILY = "date,ad_id,arm,impressions,clicks\n"
WINDOWS = "Reporting starts,Reporting ends,arm,impressions,clicks\n"


@pytest.fixture
def experiment(workspace):
    return experiments.create_experiment(workspace, "Spring", Plan())


@pytest.fixture
def load(workspace, experiment, tmp_path):
    def load_text(text, **options):
        log = experiments.read_for(
            workspace, experiment, [write(tmp_path / "log.csv", text)], ReadOptions()
        )
        return experiments.load_log(workspace, experiment, log, ReadOptions(**options))

    return load_text


@pytest.fixture
def shown(workspace, experiment):
    def impressions():
        arms = experiment_results(workspace, experiment).analysis.arms
        return {name: arm.impressions for name, arm in arms.items()}

    return impressions


def measured(workspace):
    with workspace.read() as connection:
        return {(*arm[1:3], *arm[4:]) for arm in experiment_counts.measured_arms(connection)}


def edited_hash(workspace, edit_id):
    return rows(workspace, f"SELECT creative_hash FROM edits WHERE id = {edit_id}")[0][0]


def test_a_newer_export_replaces_restated_days_and_each_load_can_be_undone(
    workspace, experiment, load, shown
):
    first = DAILY + "2026-03-01,1,A,100,5\n2026-03-02,1,A,40,1\n2026-03-02,1,B,70,2\n"
    load(first)
    assert not load(first.replace(",", ";")).changed
    result = load(DAILY + "2026-03-02,1,A,90,4\n2026-03-03,1,A,10,0\n")
    assert "impressions go from 40 to 90" in result.summary
    assert not load(first).changed
    assert shown() == {"A": 200, "B": 70}
    experiments.undo_last_load(workspace, experiment)
    assert shown() == {"A": 140, "B": 70}
    experiments.undo_last_load(workspace, experiment)
    assert rows(workspace, "SELECT * FROM experiment_counts") == []


def test_windows_add_when_apart_replace_when_contained_and_are_refused_between(load, shown):
    load(WINDOWS + "2026-03-01,2026-03-07,A,700,7\n")
    load(WINDOWS + "2026-03-08,2026-03-14,A,500,5\n")
    assert shown() == {"A": 1200}
    with pytest.raises(InputError, match="only part of a period"):
        load(WINDOWS + "2026-03-20,2026-03-21,B,9,1\n2026-03-10,2026-03-17,A,800,8\n")
    assert shown() == {"A": 1200}
    load(WINDOWS + "2026-03-01,2026-03-21,A,2000,20\n")
    assert shown() == {"A": 2000}


def test_another_part_of_a_breakdown_or_a_second_breakdown_is_asked_about(load, shown):
    load("date,arm,Age,impressions,clicks\n2026-03-01,A,18-24,60,1\n")
    older = "date,arm,Age,impressions,clicks\n2026-03-01,A,25-34,40,1\n"
    with pytest.raises(ChoiceNeededError, match="--renamed"):
        load(older)
    load(older, renamed="no")
    with pytest.raises(ChoiceNeededError, match="may be filtered"):
        load("date,arm,Gender,impressions,clicks\n2026-03-01,A,female,55,1\n")
    assert shown() == {"A": 100}


def events(numbers, *, labelled="time"):
    """Of one day. Each has its own time or id, or nothing to tell it from the others."""
    label = {"time": "2026-03-01 10:{:02}:{:02}", "auction_id": "x{}-{}", "date": "2026-03-01"}[
        labelled
    ]
    lines = (f"{label.format(*divmod(n, 60))},{'AB'[n % 2]},{int(n % 10 < 2)}\n" for n in numbers)
    return f"{labelled},arm,click\n" + "".join(lines)


@pytest.mark.parametrize("labelled", ["time", "auction_id"])
@pytest.mark.parametrize("size", [40, 200, 1000])
def test_the_next_part_of_an_event_log_adds_and_a_newer_export_restates(
    load, shown, size, labelled
):
    load(events(range(200), labelled=labelled))
    load(events(range(200, 200 + size), labelled=labelled))
    assert sum(shown().values()) == 200 + size
    assert not load(events(range(200), labelled=labelled)).changed
    load(events(reversed(range(300 + size)), labelled=labelled))
    assert sum(shown().values()) == 300 + size


@pytest.mark.parametrize("size", [40, 1000])
def test_events_that_cannot_be_told_apart_are_asked_about(load, shown, size):
    load(events(range(200), labelled="date"))
    with pytest.raises(ChoiceNeededError, match="--overlap"):
        load(events(range(size), labelled="date"))
    for _ in range(2):
        load(events(range(size), labelled="date"), overlap="add")
    assert sum(shown().values()) == 200 + size


def test_an_arm_keeps_its_name_through_other_spellings_and_a_rename(load, shown):
    load(DAILY + "2026-03-01,1,Control,100,5\n2026-03-01,1,1,200,5\n")
    load(DAILY + "2026-03-02,1,CONTROL (1),10,1\n2026-03-02,1,1.0,20,1\n")
    assert shown() == {"Control": 110, "1": 220}
    load(DAILY + "2026-03-01,1,control,100,5\n2026-03-01,1,Blue,200,5\n")
    load(DAILY + "2026-03-03,1,control,1,0\n2026-03-03,1,Blue,2,0\n")
    assert shown() == {"Control": 111, "1": 222}


def test_an_arms_next_file_may_come_alone(workspace, experiment, shown, tmp_path):
    def load_files(files):
        text = "date,impressions,clicks\n2026-03-0{},{},5\n"
        paths = [write(tmp_path / name, text.format(*cells)) for name, cells in files.items()]
        log = experiments.read_for(workspace, experiment, paths, ReadOptions())
        experiments.load_log(workspace, experiment, log)

    load_files({"spring_control.csv": (1, 100), "spring_test (1).csv": (1, 100)})
    load_files({"spring_test (2).csv": (2, 70)})
    assert shown() == {"control": 100, "test": 170}


def test_undo_takes_back_only_the_load_that_it_names(workspace, experiment, load, shown):
    for day in (1, 2):
        load(DAILY + f"2026-03-0{day},1,A,100,5\n")
    latest = experiment_results(workspace, experiment).loads[-1].id
    experiments.undo_last_load(workspace, experiment, latest)
    with pytest.raises(InputError, match="taken back already"):
        experiments.undo_last_load(workspace, experiment, latest)
    assert shown() == {"A": 100}


def test_a_load_that_fails_while_writing_leaves_nothing(workspace, load, shown, monkeypatch):
    load(DAILY + "2026-03-01,1,A,100,5\n")

    def fail(*_arguments):
        raise WorkspaceError("The disk is full.")

    monkeypatch.setattr(ledger, "insert_rows", fail)
    with pytest.raises(WorkspaceError):
        load(DAILY + "2026-03-01,1,A,300,9\n")
    assert shown() == {"A": 100}
    assert rows(workspace, "SELECT count(*) FROM experiment_loads") == [(1,)]


def test_exported_names_tie_results_to_the_very_pictures(workspace, experiment, load):
    original = add_ad(workspace, "sale", category="Shoes")
    add_edit(workspace, "sale", lighter=10)
    tested = edited_hash(
        workspace, add_edit(workspace, "sale", changes={"smile": 0.2, "eyes": -0.9})
    )
    names = ad_name("sale", "original", original), ad_name("sale", "edited", tested)
    load("Ad name,Impressions,Clicks\n{},1000,20\n{},900,27\n".format(*names))
    assert measured(workspace) == {("sale", original, 1000, 20), ("sale", tested, 900, 27)}
    results = experiment_results(workspace, experiment)
    (comparison,) = results.analysis.comparisons
    assert [(s.name, s.lift) for s in (*comparison.categories, *comparison.edit_kinds)] == [
        ("Shoes", pytest.approx(0.5)),
        ("eyes narrower", pytest.approx(0.5)),
    ]
    assert results.ads(comparison)[0].predicted_lift == 0.04


def test_a_ramp_under_a_fading_click_rate_teaches_no_false_lesson(workspace, load):
    add_ad(workspace, "1")
    add_edit(workspace, "1")
    days = [(1, 9000, 0, 0.09), (2, 9000, 1000, 0.04), (3, 5000, 5000, 0.01)]
    lines = (
        f"2026-03-0{day},1,{arm},{shown},{round(shown * rate)}\n"
        for day, *split, rate in days
        for arm, shown in zip(("original", "edited"), split, strict=True)
    )
    load(DAILY + "".join(lines))
    with workspace.read() as connection:
        [pair] = experiment_counts.measured_variants(connection)
    assert (pair.impressions, pair.clicks) == ([16_400, 3600], [410, 90])
    assert {clicks / shown for *_, shown, clicks in measured(workspace)} == {0.025}


def test_a_plain_edited_arm_is_tied_only_where_one_edit_can_be_meant(workspace, load):
    for ad_id in ("one", "two", "later"):
        add_ad(workspace, ad_id)
    only = edited_hash(workspace, add_edit(workspace, "one"))
    add_edit(workspace, "two", lighter=10)
    add_edit(workspace, "two", lighter=20)
    load("ad_id,arm,impressions,clicks\none,edited,100,5\ntwo,edited,100,5\nlater,edited,100,5\n")
    add_edit(workspace, "later")
    assert measured(workspace) == {("one", only, 100, 5)}


def test_the_demo_is_labelled_and_never_teaches_a_model_of_real_ads(workspace):
    with workspace.write():
        for number in range(8):
            add_ad(workspace, f"ad-{number}", simulated=number > 0)
        for ad_id in ("ad-0", "ad-1"):
            add_edit(workspace, ad_id)
    lifts = {f"ad-{number}": 0.05 for number in range(8)}
    add_demo_experiment(workspace, lifts)
    results = experiment_results(workspace, add_demo_experiment(workspace, lifts))
    assert rows(workspace, "SELECT simulated FROM experiments") == [(True,)]
    assert (results.analysis.days, len(results.counts.ad.names)) == (5, 2)
    taught = sorted(ad_id for ad_id, *_ in measured(workspace))
    assert taught == ["ad-1", "ad-1"]
    assert "Every count here is made up" in report_html(workspace, results)
    assert results_csv(results).decode().splitlines()[1].endswith("True")


def test_typed_text_stays_text_in_downloads(workspace, experiment, load):
    markup, formula = AWKWARD_TEXTS[1].replace('"', '""'), AWKWARD_TEXTS[3]
    lines = (
        f'"{formula}","{markup}",{arm},2026-03-0{day},100,5\n'
        for arm in ("A", "</script>")
        for day in (1, 2)
    )
    load("ad_id,category,arm,date,impressions,clicks\n" + "".join(lines))
    results = experiment_results(workspace, experiment)
    assert f'"\'{formula}"' in results_csv(results).decode()
    body = report_html(workspace, results).split("<h1")[1]
    assert "&lt;img src=x" in body
    assert "<img src=x" not in body
    assert body.count("</script>") == body.count("<script")


def test_a_campaigns_new_name_holds_for_the_ages_that_an_export_lacks(load, shown):
    by_age = "date,arm,campaign,age,impressions,clicks\n"
    load(by_age + "2026-05-01,A,C,18-34,700,7\n2026-05-01,A,C,35+,300,3\n2026-05-01,B,C,35+,50,1\n")
    load(by_age + "2026-05-01,A,New,35+,300,3\n2026-05-01,B,New,35+,50,1\n")
    load("date,arm,campaign,impressions,clicks\n2026-05-01,A,New,1000,10\n2026-05-01,B,New,50,1\n")
    assert shown() == {"A": 1000, "B": 50}


def test_days_that_agree_do_not_vouch_for_a_filter_that_they_already_had(load):
    arms = "{0},A,{1}\n{0},B,{1}\n".format
    load("date,arm,age,impressions,clicks\n" + arms("2026-05-01", "18-34,9000,90"))
    load("date,arm,placement,impressions,clicks\n" + arms("2026-05-02", "feed,100,1"))
    days = arms("2026-05-01", "feed,18-34,9000,90") + arms("2026-05-02", "feed,18-34,400,4")
    with pytest.raises(ChoiceNeededError, match="may be filtered"):
        load("date,arm,placement,age,impressions,clicks\n" + days)
