import csv
import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, Row, Table
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.importing.ad_table import read_ads
from adsee_engine.workflows.importing.pairing import likeliest_first, pair_with_file
from db.bulk import insert_rows
from db.files import content_hash
from db.schema.learning import predictions
from tests.samples import AWKWARD_TEXTS, picture, rows, saved, write

A, B, C = (saved(picture(seed)) for seed in range(3))
TABLE = """ad_id,image,title,category,impressions,clicks
12345678901234567891,images/a.png,First,shoes,1000,20
12345678901234567892,images/b.png,Second,bags,2000,30
"""
EXPORT = """Campaign name,Ad set name,Ad name,Ad ID,Age,Placement,Impressions,Link clicks
Spring,Runners,Blue Shoe,23840000001,18-24,Feed,100,1
Spring,Runners,Blue Shoe,23840000001,25-34,Feed,200,
Spring,Runners,Blue Shoe,23840000001,25-34,Stories,300,4
Spring,Runners,Red shoe,23840000002,18-24,Feed,400,5
Spring,Walkers,Mystery,23840000003,18-24,Feed,500,6
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "in/images/a.png", A)
    write(tmp_path / "in/images/b.png", B)
    return write(tmp_path / "in/ads.csv", TABLE).parent


@pytest.fixture
def load(workspace, tmp_path):
    """Imports a table that is given as text."""

    def load_text(text, *paths, simulated=False, **options):
        table = write(tmp_path / "t/table.csv", text)
        return import_ads(workspace, [table, *paths], ReadOptions(**options), simulated=simulated)

    return load_text


def pictures(workspace):
    return dict(rows(workspace, "SELECT ad_id, creative_hash FROM ads"))


def totals(workspace):
    return rows(workspace, "SELECT sum(impressions), sum(clicks) FROM delivery")[0]


def everything(workspace):
    names = ("ads", "creatives", "delivery", "asset_names")
    return [rows(workspace, f"SELECT * FROM {name} ORDER BY ALL") for name in names]


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("form", ["table", "folder", "zip"])
def test_a_table_a_folder_and_a_zip_give_the_same_ads_and_twice_changes_nothing(
    workspace, folder, tmp_path, form
):
    entries = {"x/ads.csv": TABLE, "x/images/a.png": A, "x/images/b.png": B, "__MACOSX/._a.png": ""}
    path = {
        "table": folder / "ads.csv",
        "folder": folder,
        "zip": zipped(tmp_path / "a.zip", entries),
    }
    report = import_ads(workspace, [path[form]])
    assert (report.added, report.left_out) == (2, [])
    assert rows(
        workspace,
        "SELECT ad_id, creative_hash, title, category, impressions, clicks "
        "FROM ads JOIN delivery USING (ad_id) ORDER BY ad_id",
    ) == [
        ("12345678901234567891", content_hash(A), "First", "shoes", 1000, 20),
        ("12345678901234567892", content_hash(B), "Second", "bags", 2000, 30),
    ]
    before = everything(workspace)
    again = import_ads(workspace, [path[form]])
    assert (again.added, again.updated, again.unchanged) == (0, 0, 2)
    assert everything(workspace) == before


def test_bad_rows_and_images_are_named_and_the_rest_go_in(workspace, folder):
    write(folder / "images/cut.png", A[:60])
    bad = "3,images/cut.png,T,c,10,1\n4,images/gone.png,T,c,10,1\n5,,T,c,many,1\n6,,T,c,5,9\n"
    report = import_ads(workspace, [write(folder / "ads.csv", TABLE + bad)])
    for named in (
        "images/cut.png is damaged",
        'line 5: the image "images/gone',
        "line 6",
        "line 7",
    ):
        assert sum(named in reason for reason in report.left_out) == 1
    assert (report.added, totals(workspace)) == (4, (3020, 52))
    assert report.unpaired == ["images/cut.png", "images/gone.png"]


def test_clicks_without_impressions_do_not_inflate_the_rate(workspace, load):
    report = load("ad_id,date,impressions,clicks\n1,2026-05-01,1000,10\n1,2026-05-02,,240\n")
    assert "line 3 has clicks, but no number of impressions" in report.left_out[0]
    assert totals(workspace) == (1000, 10)


@pytest.mark.parametrize("cell", ["../secret.png", "{root}/secret.png", "link.png"])
def test_a_cell_cannot_lead_out_of_the_imports_folder(workspace, load, tmp_path, cell):
    secret = write(tmp_path / "secret.png", A)
    (tmp_path / "t").mkdir()
    (tmp_path / "t/link.png").symlink_to(secret)
    report = load(f"ad_id,image\n1,{cell.format(root=tmp_path)}\n")
    assert "outside the folders" in report.left_out[0]
    assert workspace.files.find(content_hash(A)) is None


def test_a_zip_entry_cannot_lead_out(workspace, tmp_path):
    path = zipped(tmp_path / "a.zip", {"../up.png": A, f"{tmp_path}/abs.png": B, "ok.png": C})
    report = import_ads(workspace, [path])
    assert ["leads out" in reason for reason in report.left_out] == [True, True]
    assert pictures(workspace) == {"ok": content_hash(C)}


def test_a_zip_past_the_limit_is_refused_before_unpacking(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("adsee_engine.limits.MAX_ZIP_BYTES", 10**6)
    with pytest.raises(InputError, match="more than the limit"):
        import_ads(workspace, [zipped(tmp_path / "a.zip", {"a.png": bytes(2 * 10**6)})])


def test_an_export_is_summed_and_matched_by_name_and_id(workspace, load, tmp_path):
    for name, data in {"blue_shoe.PNG": A, "23840000002_v2.png": B, "IMG_7.png": C}.items():
        write(tmp_path / "files" / name, data)
    report = load(EXPORT, tmp_path / "files")
    expected = {"23840000001": content_hash(A), "23840000002": content_hash(B), "23840000003": None}
    assert pictures(workspace) == expected
    assert report.unpaired == ["23840000003"]
    assert rows(workspace, "SELECT DISTINCT category FROM ads") == [("Spring",)]
    assert rows(
        workspace,
        "SELECT audience, placement, impressions, clicks FROM delivery "
        "WHERE ad_id = '23840000001' ORDER BY placement",
    ) == [("Runners", "Feed", 300, 1), ("Runners", "Stories", 300, 4)]


def test_a_name_that_fits_two_pictures_is_left_for_a_person(workspace, load, tmp_path):
    write(tmp_path / "files/x/Blue Shoe.png", A)
    write(tmp_path / "files/y/Blue Shoe.png", B)
    load(EXPORT, tmp_path / "files")
    assert set(pictures(workspace).values()) == {None}


@pytest.mark.parametrize("files_first", [True, False])
def test_files_and_their_export_may_come_in_either_order(workspace, load, tmp_path, files_first):
    file = write(tmp_path / "Blue shoe.png", A)
    steps = [lambda: import_ads(workspace, [file]), lambda: load(EXPORT)]
    for step in (steps if files_first else steps[::-1]) * 2:
        step()
    expected = {"23840000001": content_hash(A), "23840000002": None, "23840000003": None}
    assert pictures(workspace) == expected


def test_a_pairing_lasts_and_covers_later_ads(workspace, load, tmp_path):
    load("Ad ID,Image name\n1,hero\n")
    assert pair_with_file(workspace, "hero", A, file_name="IMG_7.png").ads == 1
    load("Ad ID,Image name\n1,hero\n2,hero\n", write(tmp_path / "hero.png", B))
    assert pictures(workspace) == {"1": content_hash(A), "2": content_hash(A)}


def test_one_ads_own_pairing_outranks_its_assets_and_drops_its_old_score(workspace, load):
    load("Ad ID,Image name\n1,hero\n2,hero\n")
    pair_with_file(workspace, "hero", A, file_name="a.png")
    with workspace.write() as connection:
        insert_rows(
            connection, predictions, [{"model_id": 1, "ad_id": i, "click_rate": 0.1} for i in "12"]
        )
    pair_with_file(workspace, "2", B, file_name="b.png")
    load("Ad ID,Image name\n1,hero\n2,hero\n")
    assert pictures(workspace) == {"1": content_hash(A), "2": content_hash(B)}
    assert rows(workspace, "SELECT ad_id FROM predictions") == [("1",)]


def test_pairing_offers_the_most_alike_name_first():
    names = ["logo.png", "summer_short.mp4", "winter.mp4"]
    assert likeliest_first("Auto_Cropped_summer_short.mp4", names)[0] == "summer_short.mp4"


def test_another_picture_with_the_same_name_does_not_replace_an_ad(workspace, tmp_path):
    for month, data in (("may", A), ("june", B), ("june", B)):
        import_ads(workspace, [write(tmp_path / month / "banner.png", data)])
    assert sorted(pictures(workspace).values()) == sorted(map(content_hash, (A, B)))


def test_a_newer_export_restates_its_days_and_keeps_the_others(workspace, load):
    load("ad_id,date,impressions,clicks\n1,2026-05-01,100,1\n1,2026-05-02,50,1\n")
    report = load("ad_id,date,impressions,clicks\n1,2026-05-02,200,2\n1,2026-05-03,400,4\n")
    assert (report.updated, totals(workspace)) == (1, (700, 7))


def test_a_partly_overlapping_period_is_neither_added_nor_swapped_in_unasked(workspace, load):
    header = "ad_id,Reporting starts,Reporting ends,impressions,clicks\n"
    load(header + "1,2026-05-01,2026-05-31,1000,10\n")
    later = header + "1,2026-05-20,2026-06-10,300,3\n"
    with pytest.raises(ChoiceNeededError, match="only part of a period"):
        load(later)
    assert totals(workspace) == (1000, 10)
    load(later, overlap="replace")
    assert totals(workspace) == (300, 3)


def test_another_breakdown_of_the_same_counts_is_not_counted_twice(workspace, load):
    load("ad_id,impressions,clicks\n1,300,3\n")
    load("ad_id,placement,impressions,clicks\n1,Feed,100,1\n1,Stories,200,2\n")
    assert totals(workspace) == (300, 3)
    load("ad_id,placement,impressions,clicks\n1,Reels,50,1\n", renamed="no")
    assert totals(workspace) == (350, 4)


@pytest.mark.parametrize("order", [1, -1])
def test_an_ad_that_rotates_assets_in_only_one_export_is_not_counted_twice(workspace, load, order):
    one = "Ad ID,Image name,Day,Impressions,Clicks\n7,a.png,2026-03-01,100,1\n"
    for text in [one, f"{one}7,b.png,2026-03-02,50,2\n"][::order] * 2:
        load(text)
    counts = "SELECT asset, impressions FROM ads NATURAL JOIN delivery ORDER BY ALL"
    assert rows(workspace, counts) == [("a.png", 100), ("b.png", 50)]


def test_weeks_written_as_ranges_take_their_days_from_the_period(workspace, load):
    report = load(
        "Ad name,Week,Impressions,Clicks,Reporting starts,Reporting ends\n"
        "A,2026-03-04 - 2026-03-08,100,1,2026-03-04,2026-03-08\n"
    )
    assert report.left_out == []
    days = rows(workspace, "SELECT date::TEXT, last_date::TEXT FROM delivery")
    assert days == [("2026-03-04", "2026-03-08")]


def test_the_simulated_label_survives_a_later_import(workspace, load):
    load(TABLE, simulated=True)
    load(TABLE.replace("First", "Renamed"))
    assert rows(workspace, "SELECT DISTINCT simulated FROM ads") == [(True,)]


def test_titles_are_stored_as_typed(workspace, load):
    text = io.StringIO()
    csv.writer(text).writerows([("ad_id", "title"), *enumerate(AWKWARD_TEXTS)])
    load(text.getvalue())
    assert rows(workspace, "SELECT title FROM ads ORDER BY ad_id") == [(t,) for t in AWKWARD_TEXTS]


breakdown_rows = st.tuples(
    st.sampled_from("abc"), st.sampled_from(["", "Feed"]), st.integers(9, 999), st.integers(0, 9)
)


@given(st.lists(breakdown_rows, min_size=1, max_size=30))
def test_summing_a_breakdown_keeps_every_impression_and_click(cells):
    lines = [Row(line, tuple(map(str, row))) for line, row in enumerate(cells, start=2)]
    table = Table(Path("t.csv"), None, ("ad_id", "placement", "impressions", "clicks"), lines)
    read = read_ads(table, ReadOptions(repeats="add"))
    counts = read.counts_under([ad.details for ad in read.ads])
    assert len(counts) == len({row[:2] for row in cells})
    for ad_id in "abc":
        got = [(c.impressions, c.clicks) for c in counts if c.ad_id == ad_id]
        given_ = [row[2:] for row in cells if row[0] == ad_id]
        assert list(map(sum, zip(*got, strict=True))) == list(map(sum, zip(*given_, strict=True)))


def test_a_real_meta_export_matches_metas_own_total(workspace, shared, tmp_path):
    paths = [shared / "data/ab-logs/meta_gwwc_video_breakdown.csv"]
    with pytest.raises(ChoiceNeededError, match="Link clicks"):
        import_ads(workspace, paths)
    paths.append(write(tmp_path / "gg_factual_short.png", A))
    report = import_ads(workspace, paths, ReadOptions({"clicks": "Link clicks"}))
    assert totals(workspace) == (770_113, 4_704)
    paired = rows(workspace, "SELECT DISTINCT asset FROM ads WHERE creative_hash IS NOT NULL")
    assert paired == [("gg_factual_short.mp4",)]
    assert "23849025487530764" in report.unpaired
