from datetime import date

import pytest

from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.importing.storing import store_files
from db.queries.library import get_ads
from tests.creatives.banners import BLUE, GREEN, RED, flat, html5, movie, zipped
from tests.samples import rows, write


def formats(workspace):
    query = "SELECT ad_id, format FROM ads LEFT JOIN creatives ON creative_hash = content_hash"
    return dict(rows(workspace, query))


def written(folder, files):
    for name, data in files.items():
        write(folder / name, data)
    return folder


def test_a_banner_is_one_ad_however_it_is_named(workspace, tmp_path):
    folder = written(tmp_path / "sale", html5())
    zip_file = write(tmp_path / "sale.zip", zipped(html5(folder="export/")))
    for paths in ([zip_file], [folder], [folder / "index.html"], sorted(folder.iterdir())):
        assert import_ads(workspace, paths).left_out == []
        assert formats(workspace) == {"sale": "HTML5"}


def test_a_zip_of_several_banners_and_pictures_gives_an_ad_for_each(workspace, tmp_path):
    files = html5(RED, "red/") | {"blue.zip": zipped(html5(BLUE)), "old.swf": movie()}
    path = write(tmp_path / "all.zip", zipped(files | {"plain.png": flat(GREEN)}))
    assert import_ads(workspace, [path]).left_out == []
    assert formats(workspace) == {"red": "HTML5", "blue": "HTML5", "old": "SWF", "plain": "PNG"}


def test_a_cell_names_a_swf_or_a_banners_zip_folder_or_page(workspace, tmp_path):
    folder = written(tmp_path, html5(folder="a/") | {"b.zip": zipped(html5()), "c.swf": movie()})
    table = write(folder / "ads.csv", "ad_id,image\n1,a/\n2,a\\index.html\n3,b.zip\n4,c.swf\n")
    assert import_ads(workspace, [table]).left_out == []
    assert formats(workspace) == {"1": "HTML5", "2": "HTML5", "3": "HTML5", "4": "SWF"}
    assert rows(workspace, "SELECT count(*) FROM creatives") == [(2,)]


@pytest.mark.parametrize("cell", ["sale.zip", "banners/sale/index.html"])
def test_a_cell_finds_a_banner_that_was_uploaded_apart(workspace, tmp_path, cell):
    table = write(tmp_path / "1/ads.csv", f"ad_id,image\n1,{cell}\n")
    import_ads(workspace, [table, write(tmp_path / "2/sale.zip", zipped(html5()))])
    assert formats(workspace) == {"1": "HTML5"}


def test_files_to_score_are_stored_without_becoming_ads(workspace, tmp_path):
    files = {"old.swf": movie(), "a.png": flat(RED), "cut.png": flat(BLUE)[:60]}
    names, [reason] = store_files(workspace, [write(tmp_path / "new.zip", zipped(files))])
    assert sorted(names.values()) == ["a.png", "old.swf"] and "cut.png is damaged" in reason
    assert formats(workspace) == {}


def test_the_demos_banners_import_with_their_counts_and_formats(workspace, tmp_path):
    from tests.creatives.made_up_banners import write_banners

    table = write_banners(tmp_path, last_day=date(2026, 6, 30))
    report = import_ads(workspace, [table], simulated=True)
    with workspace.read() as connection:
        ads = get_ads(connection, [f"demo-banner-{number}" for number in range(1, 7)])
    assert (report.added, report.left_out) == (6, [])
    assert {ad.rich_format for ad in ads} == {"Animated GIF", "Animated WebP", "HTML5", "Flash"}
    assert all(0 < ad.clicks < ad.impressions for ad in ads)
