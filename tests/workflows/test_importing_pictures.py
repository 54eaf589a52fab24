"""Each ad gets the picture that ran, and each picture only its own counts."""

import pytest

from adsee_engine.tables import ChoiceNeededError
from adsee_engine.workflows.importing import import_ads, undo_import
from adsee_engine.workflows.importing.pairing import pair, pair_with_file, unpair
from db.files import content_hash
from tests.samples import picture, rows, saved, write

FILES = {name: saved(picture(seed)) for seed, name in enumerate("ABC")}
NAMES = {content_hash(data): name for name, data in FILES.items()}
HEADER = "ad_id,image,period start,period end,impressions,clicks\n"


@pytest.fixture
def bring(workspace, tmp_path):
    """Imports a new folder, of a table and of pictures given by their letters."""

    def import_folder(table, files=None, **options):
        folder = tmp_path / f"in{len(list(tmp_path.iterdir()))}"
        for name, letter in (files or {}).items():
            write(folder / name, FILES[letter])
        if table:
            write(folder / "ads.csv", table)
        return import_ads(workspace, [folder], **options)

    return import_folder


def library(workspace):
    query = """SELECT ad_id, creative_hash, sum(impressions)
        FROM ads LEFT JOIN delivery USING (ad_id) GROUP BY ALL"""
    return {ad: (NAMES.get(digest), shown) for ad, digest, shown in rows(workspace, query)}


def may(image, first, last, shown):
    return f"1,{image},2026-05-0{first},2026-05-0{last},{shown},1\n"


def test_a_missing_file_is_never_another_tables_file_of_that_name(workspace, bring):
    bring("ad_id,image\nacme,images/1.png\n", {"images/1.png": "A"})
    report = bring("ad_id,image\nglobex,images/1.png\nx,x/2.png\ny,y/2.png\n", {"x/2.png": "B"})
    assert report.unpaired == ["images/1.png", "y/2.png"]
    assert library(workspace) == {
        "acme": ("A", None),
        "globex": (None, None),
        "x": ("B", None),
        "y": (None, None),
    }


@pytest.mark.parametrize("order", [1, -1])
def test_pictures_and_their_table_may_come_in_either_order(workspace, bring, order):
    steps = [("ad_id,image\n1,images/a.png\n2,b\n", {}), ("", {"A.PNG": "A", "b.jpg_105": "B"})]
    for step in steps[::order] * 2:
        bring(*step)
    assert library(workspace) == {"1": ("A", None), "2": ("B", None)}


def test_pictures_that_match_nothing_wait_for_pairing_and_leave_no_extra_ads(workspace, bring):
    bring("Ad name,Impressions,Clicks\nShoe,100,1\nHat,50,1\n")
    assert bring("", {"IMG_1.png": "A"}).unpaired == ["Hat", "Shoe"]
    bring("", {"IMG_2.png": "B"}, as_ads=True)
    assert set(library(workspace)) == {"Shoe", "Hat", "IMG_2"}
    for name, letter in (("Shoe", "A"), ("Hat", "B")):
        pair(workspace, name, content_hash(FILES[letter]))
    assert library(workspace) == {"Shoe": ("A", 100), "Hat": ("B", 50)}
    undo_import(workspace)
    assert library(workspace) == {"Shoe": ("A", 100), "Hat": (None, 50), "IMG_2": ("B", None)}


def test_a_pairing_can_be_undone_after_later_imports(workspace, bring):
    bring(HEADER + may("a.png", 1, 1, 100), {"a.png": "A"})
    pair_with_file(workspace, "1", FILES["B"], file_name="b.png")
    bring(HEADER + may("a.png", 2, 2, 10), {"a.png": "A"})
    assert library(workspace) == {"1": ("B", 110)}
    unpair(workspace, "1")
    assert library(workspace) == {"1": ("A", 110)}


@pytest.mark.parametrize("name", ["a.png", "b.png"])
@pytest.mark.parametrize(
    "periods",
    [[(2, 2, 30)], [(1, 1, 100), (2, 2, 30)], [(1, 2, 130)]],
    ids=["next", "by day", "one total"],
)
def test_a_new_picture_does_not_inherit_the_old_ones_counts(workspace, bring, name, periods):
    bring(HEADER + may("a.png", 1, 1, 100), {"a.png": "A"})
    for _ in range(2):
        bring(HEADER + "".join(may(name, *period) for period in periods), {name: "B"})
        assert library(workspace) == {"1": ("A", 100), f"1 / {name}": ("B", 30)}
    bring("ad_id,date,impressions,clicks\n1,2026-05-03,5,0\n")
    assert library(workspace) == {"1": ("A", 100), f"1 / {name}": ("B", 35)}


def test_a_total_that_was_shared_between_two_pictures_is_restated_only_whole(workspace, bring):
    bring(HEADER + may("a.png", 1, 1, 100), {"a.png": "A"})
    bring(HEADER + may("b.png", 1, 2, 130), {"b.png": "B"})
    with pytest.raises(ChoiceNeededError, match="only part of a period"):
        bring(HEADER + may("b.png", 1, 1, 110), {"b.png": "B"})
    bring(HEADER + may("b.png", 1, 1, 110) + may("b.png", 2, 2, 20), {"b.png": "B"})
    assert library(workspace) == {"1": ("A", 110), "1 / b.png": ("B", 20)}


def test_the_same_counts_with_another_picture_correct_the_picture(workspace, bring):
    bring(HEADER + may("a.png", 1, 1, 100), {"a.png": "A"})
    bring(HEADER + may("b.png", 1, 1, 100), {"b.png": "B"})
    assert library(workspace) == {"1": ("B", 100)}


def test_one_advertisers_file_or_pairing_is_not_anothers(workspace, bring):
    bring("Ad ID,Advertiser,Image name\n1000001,Acme,1.png\n", {"1.png": "A"})
    bring("Ad ID,Advertiser,Image name\n2000002,Globex,1.png\n")
    assert library(workspace)["2000002"] == (None, None)
    pair_with_file(workspace, "1.png", FILES["B"], file_name="b.png")
    bring("ad_id,image\n3,1.png\n", {"1.png": "C"})
    assert library(workspace)["3"] == ("C", None)


def test_a_picture_that_was_unpaired_does_not_come_back_by_its_name(workspace, bring):
    bring("Ad name\nRed\n")
    pair_with_file(workspace, "Red", FILES["A"], file_name="Red.png")
    unpair(workspace, "Red")
    bring("Ad name\nRed\n")
    assert library(workspace) == {"Red": (None, None)}
