"""How an import's counts meet the stored ones, and how it is taken back."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.importing import import_ads, run, undo_import
from tests.samples import add_edit, picture, rows, saved, write

DAILY = "ad_id,date,impressions,clicks\n"
NAMED = "Campaign name,Ad set name,Ad name,Day,Impressions,Clicks\n"


@pytest.fixture
def load(workspace, tmp_path):
    def load_texts(*texts, dry_run=False, **options):
        paths = [write(tmp_path / f"part{n}.csv", text) for n, text in enumerate(texts)]
        return import_ads(workspace, paths, ReadOptions(**options), dry_run=dry_run)

    return load_texts


def shown(workspace):
    query = "SELECT ad_id, sum(impressions) FROM ads LEFT JOIN delivery USING (ad_id) GROUP BY ALL"
    return dict(rows(workspace, query))


def everything(workspace):
    names = ("ads", "delivery", "ad_counts", "asset_names", "imports", "import_changes")
    return [rows(workspace, f"SELECT * FROM {name} ORDER BY ALL") for name in names]


def test_the_effect_is_known_first_and_is_what_is_stored(workspace, load):
    load(DAILY + "1,2026-05-01,100,1\n1,2026-05-02,50,1\n")
    before, newer = everything(workspace), DAILY + "1,2026-05-02,200,2\n1,2026-05-03,400,4\n"
    foreseen = load(newer, dry_run=True)
    assert everything(workspace) == before
    assert foreseen.effect.table()[1] == [
        ["Before", "150", "2"],
        ["New", "400", "4"],
        ["Restated, from", "50", "1"],
        ["Restated, to", "200", "2"],
        ["After", "700", "7"],
    ]
    assert (load(newer).effect, shown(workspace)) == (foreseen.effect, {"1": 700})


@pytest.mark.parametrize(("answer", "total"), [("replace", 340), ("add", 1340), ("keep", 1040)])
def test_fewer_counts_are_a_question_and_each_answer_does_what_it_says(
    workspace, load, answer, total
):
    load(DAILY + "1,2026-05-01,1000,10\n")
    before, filtered = everything(workspace), DAILY + "1,2026-05-01,300,3\n1,2026-05-02,40,1\n"
    with pytest.raises(ChoiceNeededError, match="may be filtered"):
        load(filtered)
    assert everything(workspace) == before
    for _ in range(2):
        assert load(filtered, overlap=answer).effect.after.impressions == total
    assert shown(workspace) == {"1": total}


def test_a_small_restatement_goes_in_and_an_older_file_does_not_undo_it(workspace, load):
    for text in ("1,2026-05-01,1000,20\n", "1,2026-05-01,980,18\n", "1,2026-05-01,1000,20\n"):
        load(DAILY + text)
    assert shown(workspace) == {"1": 980}


def test_an_export_without_money_or_days_takes_neither_away(workspace, load):
    load("ad_id,date,impressions,clicks,Spend (EUR)\n1,2026-05-01,100,1,5\n1,2026-05-02,50,1,2\n")
    load(DAILY + "1,2026-05-02,70,1\n")
    load("ad_id,month,impressions,clicks,conversions\n1,2026-05,170,2,3\n")
    query = "SELECT day(date), day(last_date), impressions, spend, conversions FROM delivery"
    assert set(rows(workspace, query)) == {
        (1, 1, 100, 5, None),
        (2, 2, 70, 2, None),
        (1, 31, 0, None, 3),
    }


def test_a_renamed_campaign_keeps_its_ads_from_then_on(workspace, load):
    load(
        NAMED
        + "Spring,S,A,2026-05-01,1000,10\nSpring,S,B,2026-05-01,900,7\nSpring,S,B,2026-05-02,4,0\n"
    )
    report = load(NAMED + "Sale,S,A,2026-05-01,1000,10\nSale,S,B,2026-05-02,50,1\n")
    load(NAMED + "Sale,S,A,2026-05-03,1,0\n")
    assert (report.added, shown(workspace)) == (0, {"Spring / S / A": 1001, "Spring / S / B": 950})
    assert rows(workspace, "SELECT DISTINCT campaign FROM ads") == [("Sale",)]


@pytest.mark.parametrize(
    ("answer", "ads"),
    [("yes", {"C / S / A": 1500}), ("no", {"C / S / A": 1000, "C / S / B": 1500})],
)
def test_a_new_name_with_other_counts_is_a_question(workspace, load, answer, ads):
    load(NAMED + "C,S,A,2026-05-01,1000,10\n")
    with pytest.raises(ChoiceNeededError, match="--renamed"):
        load(NAMED + "C,S,B,2026-05-01,1500,12\n")
    load(NAMED + "C,S,B,2026-05-01,1500,12\n", renamed=answer)
    assert shown(workspace) == ads


def test_other_ads_on_the_same_days_are_simply_added(workspace, load):
    load(NAMED + "C,S,A,2026-05-01,1000,10\nD,S,B,2026-04-30,100,1\n")
    load(NAMED + "D,S,New,2026-05-01,1500,12\n")  # an ad does not move to a known campaign
    assert sum(shown(workspace).values()) == 2600
    undo_import(workspace), undo_import(workspace)
    load(DAILY + "1,2026-05-01,1000,10\n")
    load(DAILY + "2,2026-05-01,1000,10\n")
    assert shown(workspace) == {"1": 1000, "2": 1000}


def test_a_short_id_is_an_advertisers_own_and_outlasts_a_new_name(workspace, load):
    header = "id,advertiser,date,impressions,clicks\n"
    for advertiser in ("Acme", "Acme Ltd"):
        load(header + f"1,{advertiser},2026-05-01,1000,10\n")
    load(header + "1,Globex,2026-05-02,500,1\n")
    load(header + "1,Acme Ltd,2026-05-02,7,1\n")
    assert shown(workspace) == {"1": 1007, "Globex / 1": 500}


@pytest.mark.parametrize(
    ("header", "stored", "other"),
    [
        ("Ad ID,Ad group", "1,G1", "1,G2"),
        ("Ad name,Data source", "Red,Facebook", "Red,TikTok"),
        ("Ad name,Cost,Currency", "Red,5,USD", "Red,9,EUR"),
    ],
)
def test_more_traffic_from_elsewhere_does_not_wipe_the_stored(
    workspace, load, header, stored, other
):
    text = header + ",Day,Impressions,Clicks\n{},2026-05-01,{},10\n"
    load(text.format(stored, 1000))
    with pytest.raises(ChoiceNeededError):
        load(text.format(other, 1700))
    assert load(text.format(other, 1700), overlap="add").effect.after.impressions == 2700


def test_hourly_exports_that_share_a_day_add_their_own_hours(workspace, load):
    for hours in (("1 22", "1 23", "2 00"), ("2 00", "2 01", "2 02")):
        load(
            "Time,Ad ID,Impressions,Clicks\n" + "".join(f"2026-05-0{h}:00,1,100,1\n" for h in hours)
        )
    assert shown(workspace) == {"1": 500}


@pytest.mark.parametrize(
    "later",
    [
        "C,S,Red old,2026-05-01,1000,10\nC,S,Red,2026-05-02,3000,30\n",
        "New C,S,New Red,2026-05-01,1005,10\n",
        "Summer,Women,Hero,2026-05-01,3000,30\n",
    ],
)
def test_a_name_that_is_reused_or_changed_throughout_is_a_question(load, later):
    load(NAMED + "C,S,Red,2026-05-01,1000,10\n")
    with pytest.raises(ChoiceNeededError, match="--renamed"):
        load(NAMED + later)


def test_a_few_equal_impressions_do_not_make_two_ads_one(workspace, load):
    load(NAMED + "Shoes,S,Red,2026-05-01,9000,90\nShoes,S,Red,2026-05-02,3,0\n")
    hats = NAMED + "Hats,T,Blue,2026-05-02,3,0\nHats,T,Blue,2026-05-03,5000,50\n"
    with pytest.raises(ChoiceNeededError, match="--renamed"):
        load(hats)
    load(hats, renamed="no")
    assert sorted(shown(workspace).values()) == [5003, 9003]


def test_ads_that_have_run_side_by_side_are_not_asked_about_again(workspace, load):
    for day, renamed in ((1, "no"), (2, None)):
        load(NAMED + f"C,S,Red,2026-05-0{day},1000,10\n", renamed=renamed)
        load(NAMED + f"C,S,Blue,2026-05-0{day},1500,10\n", renamed=renamed)
    assert sorted(shown(workspace).values()) == [2000, 3000]


def test_an_id_that_a_spreadsheet_has_cut_short_is_the_same_ad(workspace, load):
    for ad_id in ("120210000000123456", "120210000000123000"):
        load(f"Ad ID,Ad name,Day,Impressions,Clicks\n{ad_id},Red,2026-05-01,1000,10\n")
    assert shown(workspace) == {"120210000000123456": 1000}


def test_a_column_that_is_named_for_one_file_is_not_looked_for_in_another(workspace, load):
    meta = "ad_id,impressions,Link clicks,Clicks (all)\n1,100,1,5\n"
    report = load(meta, "ad_id,impressions,clicks\n2,100,2\n", columns={"clicks": "Link clicks"})
    assert report.clicks == 3


def test_an_ad_that_is_split_by_asset_in_one_export_only_counts_once(workspace, load):
    load("Ad ID,Image name,Day,Impressions,Clicks\n7,a,2026-03-01,100,1\n7,b,2026-03-01,50,2\n")
    load("Ad ID,Day,Impressions,Clicks\n7,2026-03-01,150,3\n7,2026-03-02,9,0\n")
    assert shown(workspace) == {"7 / a": 100, "7 / b": 50, "7": 9}
    with pytest.raises(ChoiceNeededError, match="split by picture"):
        load("Ad ID,Day,Impressions,Clicks\n7,2026-03-01,151,3\n")


@pytest.mark.parametrize("order", [1, -1])
def test_files_loaded_together_never_overwrite_each_other(workspace, load, order):
    parts = [DAILY + "1,2026-05-01,100,1\n", DAILY + "1,2026-05-01,300,3\n"][::order]
    with pytest.raises(ChoiceNeededError, match="--overlap"):
        load(*parts)
    load(*parts, overlap="add")
    assert shown(workspace) == {"1": 400}
    load(*(part + "1,2026-05-02,10,0\n" for part in parts), overlap="add")
    assert shown(workspace) == {"1": 420}


@pytest.mark.parametrize("order", [1, -1])
def test_files_that_agree_on_their_shared_days_join_without_a_question(workspace, load, order):
    days = [
        "1,2026-05-01,100,1\n1,2026-05-02,30,0\n",
        "1,2026-05-01,100,1\n1,2026-05-02,90,1\n1,2026-05-03,5,0\n",
    ]
    load(*(DAILY + each for each in days[::order]))
    assert shown(workspace) == {"1": 195}


def test_an_answer_and_the_order_of_dates_carry_over_to_the_same_report(workspace, load):
    header = "ad_id,date,impressions,Link clicks,Clicks (all)\n"
    load(header + "1,3/31/2026,100,1,5\n", columns={"clicks": "Link clicks"})
    load(header + "1,4/1/2026,100,2,6\n")
    load(header + "1,13/4/2026,100,3,7\n")
    query = "SELECT date::TEXT, clicks FROM delivery ORDER BY ALL"
    assert rows(workspace, query) == [("2026-03-31", 1), ("2026-04-01", 2), ("2026-04-13", 3)]
    with pytest.raises(ChoiceNeededError, match="--date-order"):
        load(header + "1,5/1/2026,100,1,5\n1,5/2/2026,100,1,5\n")


def test_the_users_own_columns_are_kept_with_the_ad(workspace, load):
    load(
        "ad_id,date,Theme,Price,impressions,clicks\n1,2026-05-01,Sea,19,9,1\n1,2026-05-02,,19,8,1\n"
    )
    load("ad_id,Designer\n1,Studio\n")
    [(details,)] = rows(workspace, "SELECT details FROM ads")
    assert json.loads(details) == {"Theme": "Sea", "Price": "19", "Designer": "Studio"}


ROWS = st.lists(
    st.tuples(
        st.sampled_from("12"),
        st.sampled_from(["", "a", "b"]),
        st.integers(1, 3),
        st.integers(9, 99),
    ),
    min_size=1,
    max_size=4,
    unique_by=lambda row: row[:3],
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(ROWS, st.sampled_from(["replace", "add", "keep"])), max_size=3))
def test_any_imports_report_what_is_stored_and_can_be_undone_in_turn(workspace, load, loads):
    with workspace.write():
        states = []
        for cells, answer in loads:
            before = everything(workspace)
            lines = "".join("{},{},2026-05-0{},{},1\n".format(*row) for row in cells)
            report = load(
                f"ad_id,asset,date,impressions,clicks\n{lines}", overlap=answer, renamed="no"
            )
            assert report.effect.after.impressions == sum(filter(None, shown(workspace).values()))
            states += [before] * (report.import_id is not None)
        for before in reversed(states):
            undo_import(workspace)
            assert everything(workspace) == before


def test_undo_names_its_import_and_keeps_an_ad_that_was_edited(workspace, load, tmp_path):
    write(tmp_path / "a.png", saved(picture()))
    first = load("ad_id,image,impressions,clicks\n1,a.png,100,1\n2,,50,1\n").import_id
    second = load(DAILY + "3,2026-05-01,10,1\n").import_id
    add_edit(workspace, "1")
    with pytest.raises(InputError, match="something newer"):
        undo_import(workspace, first)
    undo_import(workspace, second)
    undone = undo_import(workspace, first)
    assert (undone.source, undone.kept) == ('the import of "part0.csv"', ["1"])
    assert shown(workspace) == {"1": None}


def test_undo_does_not_bring_a_deleted_ad_back(workspace, load):
    for count in (100, 200):
        load(DAILY + f"1,2026-05-01,{count},1\n2,2026-05-01,{count},1\n")
    delete_ads(workspace, ["1"])
    undo_import(workspace)
    assert shown(workspace) == {"2": 100}
    load(DAILY + "1,2026-05-01,100,1\n2,2026-05-01,100,1\n")
    assert shown(workspace) == {"1": 100, "2": 100}


def test_an_import_that_comes_between_planning_and_storing_is_not_doubled(
    workspace, load, monkeypatch
):
    write_files = run.write_files

    def with_another_import(*arguments):
        monkeypatch.undo()
        load(DAILY + "1,2026-05-01,100,1\n")
        return write_files(*arguments)

    monkeypatch.setattr(run, "write_files", with_another_import)
    load(DAILY + "1,2026-05-01,100,1\n1,2026-05-02,5,0\n")
    assert shown(workspace) == {"1": 105}


def test_only_the_last_stored_day_may_grow_by_a_leap_unasked(workspace, load):
    text = "Ad name,Day,Impressions,Clicks\nRed,2026-05-01,{},10\nRed,2026-05-02,{},10\n"
    load(text.format(1000, 300))
    load(text.format(1010, 900))
    with pytest.raises(ChoiceNeededError, match="may be other traffic"):
        load(text.format(3000, 3100))
    assert shown(workspace) == {"Red": 1910}


@pytest.mark.parametrize("age", ["18-34", "65+"])
def test_a_new_column_with_one_value_may_be_a_filter_whatever_it_is_called(load, age):
    load("Ad ID,Day,Impressions,Clicks\n1,2026-05-01,1000,10\n")
    with pytest.raises(ChoiceNeededError, match="may be filtered"):
        load(f"Ad ID,Ikä,Month,Impressions,Clicks\n1,{age},2026-05,9000,90\n")


def test_part_of_a_week_does_not_replace_the_money_of_the_whole_week(workspace, load):
    load(DAILY + "1,2026-05-04,100,1\n1,2026-05-05,200,2\n1,2026-05-06,300,3\n")
    header = "ad_id,period start,period end,impressions,clicks,Amount spent (EUR)\n"
    load(header + "1,2026-05-04,2026-05-06,600,6,60\n")
    with pytest.raises(ChoiceNeededError, match="only part of a period"):
        load(header + "1,2026-05-05,2026-05-06,500,5,55\n")
    assert rows(workspace, "SELECT sum(spend) FROM delivery") == [(60,)]
