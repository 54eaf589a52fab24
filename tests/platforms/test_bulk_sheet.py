import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.errors import InputError
from adsee_engine.platforms.bulk_copies import NewAd, copy_ad
from adsee_engine.platforms.bulk_sheet import SHEET_FORMATS, BulkSheet, SourceAd
from tests.platforms.bulk_exports import AD_ID, META_AD, OF_A_PICTURE, OF_ANY_COPY, differing

PICTURE = NewAd("new", picture="new.jpg", tests_picture=True)
VIDEO_AD = META_AD | {"Video ID": "v:9", "Video File Name": "a.mp4", "Video Thumbnail URL": "x"}
RESPONSIVE = {
    "Campaign": "Autumn",
    "Ad Group": "Walkers",
    "Ad Group Status": "Enabled",
    "ID": "712345678",
    "Ad type": "Responsive display ad",
    "Headline 1": "Boots for rain",
    "Headline 1#Original": "Boots for rain",
    "Long headline": "Boots that keep the rain out",
    "Image": "images/wide.jpg",
    "Image 2": "images/wider.jpg",
    "Square image": "images/square.jpg",
    "Logo": "images/logo.png",
    "Status": "Enabled",
}


def sheet(*ads, platform="meta"):
    rows = [tuple(ad.values()) for ad in ads]
    return BulkSheet.of(SHEET_FORMATS[platform], "mine.csv", list(ads[0]), rows)


def copied(source, new, platform="meta"):
    like = sheet(source, platform=platform)
    return dict(zip(*like.table([copy_ad(like, like.rows[0], new).cells]), strict=True))


@given(st.permutations(list(META_AD)), st.dictionaries(st.text("xyz", min_size=1), st.text()))
def test_a_copy_keeps_every_other_cell_whatever_the_columns(order, others):
    source = {column: META_AD[column] for column in order} | others
    row = copied(source, PICTURE)
    assert differing(row, source) == OF_ANY_COPY | OF_A_PICTURE
    filled = {column: row[column] for column in differing(row, source) if row[column]}
    assert filled == {"Ad Name": "new", "Ad Status": "PAUSED", "Image File Name": "new.jpg"}


def test_a_test_of_headlines_alone_keeps_the_platforms_picture():
    row = copied(META_AD, NewAd("new", "Dry feet", "new.jpg"))
    assert differing(row, META_AD) == OF_ANY_COPY | {"Title"}


def test_a_column_that_the_export_lacks_is_added_only_if_a_copy_needs_it():
    source = {name: META_AD[name] for name in ("Ad Set ID", "Ad Name", "Image Hash")}
    assert list(copied(source, PICTURE)) == [*source, "Ad Status", "Image File Name"]


def test_a_cover_keeps_the_video_and_a_format_replaces_it():
    new = PICTURE._replace(of_a_video=True)
    of_a_cover = OF_ANY_COPY | OF_A_PICTURE | {"Video Thumbnail URL"}
    assert differing(copied(VIDEO_AD, new), VIDEO_AD) == of_a_cover
    row = copied(VIDEO_AD, new._replace(video="new.mp4"))
    assert (row["Video ID"], row["Video File Name"]) == ("", "new.mp4")
    with pytest.raises(InputError, match="picture ad"):
        copied(META_AD, new)
    with pytest.raises(InputError, match="carousel"):
        copied(META_AD | {"Product 1 - Image Hash": "1:a"}, PICTURE)


def test_an_ad_is_found_by_its_id_or_by_a_name_that_is_alone_in_its_ad_set():
    twin = META_AD | {"Ad ID": "a:120211112222333355", "Ad Set Name": "Runners"}
    like = sheet(META_AD, twin)
    assert like.row_of(SourceAd(AD_ID, "Renamed")) == like.rows[0]
    assert like.row_of(SourceAd("7", "boots", group="Runners")) == like.rows[1]
    with pytest.raises(InputError, match="2 ads"):
        like.row_of(SourceAd("7", "Boots"))
    for other in (SourceAd("120299999999999999", "Boots"), SourceAd("7", "Boots", group="Hikers")):
        with pytest.raises(InputError, match="no ad with its id"):
            like.row_of(other)
    with pytest.raises(InputError, match="would make a new one"):
        sheet(META_AD | {"Ad Set ID": ""}).row_of(SourceAd(AD_ID))


def test_a_report_is_not_taken_for_a_bulk_export():
    with pytest.raises(InputError, match="report of counts"):
        sheet({"Ad set ID": "1", "Ad name": "Boots", "Impressions": "5"})
    with pytest.raises(InputError, match='no column "Ad Set ID"'):
        sheet(RESPONSIVE)


def test_google_gets_a_paused_copy_with_the_picture_of_its_shape_and_nothing_of_the_live_ad():
    def changed(new):
        row = copied(RESPONSIVE, new, "google")
        return {column: row[column] for column in differing(row, RESPONSIVE)}

    always = {"ID": "", "Headline 1#Original": "", "Status": "Paused"}
    assert changed(PICTURE) == always | {"Image": "new.jpg", "Image 2": ""}
    square = PICTURE._replace(is_square=True)
    always["Square image"] = "new.jpg"
    assert changed(square._replace(headline="Dry")) == always | {"Headline 1": "Dry"}
    assert changed(square._replace(headline="a" * 31)) == always | {"Long headline": "a" * 31}
    like = sheet(RESPONSIVE, platform="google")
    assert like.row_of(SourceAd("square", asset="Square.jpg")) == like.rows[0]
    banner = RESPONSIVE | {"Ad type": "Image ad", "Long headline": ""}
    assert copied(banner, square, "google")["Ad name"] == "new"
    with pytest.raises(InputError, match="Only image ads"):
        copied(RESPONSIVE | {"Ad type": "Responsive search ad"}, PICTURE, "google")
