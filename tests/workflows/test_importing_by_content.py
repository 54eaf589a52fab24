"""A file is what its content says, wherever an import finds it."""

import gzip

import pandas as pd
import pytest

from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.importing.sources import kind_of, open_sources
from db.files import content_hash
from tests.creatives.banners import html5, movie, page, zipped
from tests.creatives.pictures import stored
from tests.samples import picture, rows, saved, write
from tests.tables.workbooks import workbook

TABLE = "ad_id,impressions,clicks\na,100,2\nb,200,3\n"
PROSE = (
    "Dear Kim,\nhere are the ads.\nThe red one, the blue one, and more.\nAsk if one is missing.\n"
)
MISNAMED = {
    "bare": saved(picture(0), "JPEG"),
    "download.bin": saved(picture(1), "JPEG"),
    "photo.jpg_105": saved(picture(2), "JPEG"),
    "chart.csv": saved(picture(3)),
    "300x250.html": saved(picture(4)),
    "packed.zip": saved(picture(5), "WEBP"),
    "notes.txt": saved(picture(6), "TIFF"),
    "film.mp4": saved(picture(7), "AVIF"),
    "IMG_0001": stored("icc.heic"),
    "old": movie(),
}
OLD_OFFICE = b"\xd0\xcf\x11\xe0" + bytes(508)


@pytest.mark.parametrize("form", ["named", "folder", "zip", "cells"])
def test_creatives_are_imported_whatever_they_are_called(workspace, tmp_path, form):
    named = [write(tmp_path / "in" / name, data) for name, data in MISNAMED.items()]
    cells = "ad_id,image\n" + "".join(f"{n},in/{name}\n" for n, name in enumerate(MISNAMED))
    paths = {
        "named": named,
        "folder": [tmp_path / "in"],
        "zip": [write(tmp_path / "batch", zipped(MISNAMED))],
        "cells": [write(tmp_path / "ads.png", cells)],
    }
    assert import_ads(workspace, paths[form]).left_out == []
    found = rows(workspace, "SELECT creative_hash FROM ads")
    assert sorted(found) == sorted((content_hash(data),) for data in MISNAMED.values())


@pytest.mark.parametrize("name", ["report.zip", "report", "report.png"])
def test_a_workbook_or_parquet_file_is_a_table_even_in_a_folder(tmp_path, name):
    workbook(write(tmp_path / "a" / name, ""), Ads=[line.split(",") for line in TABLE.split()])
    write(tmp_path / "b" / name, pd.DataFrame({"ad_id": ["a"]}).to_parquet())
    with open_sources([tmp_path]) as sources:
        assert (len(sources.tables), sources.files, sources.left_out) == (2, {}, [])


@pytest.mark.parametrize(
    ("name", "content", "named", "in_folder"),
    [
        ("ads.dat", TABLE, "table", "other"),
        ("ads.png", TABLE, "table", "creative"),
        ("ads.zip", TABLE, "table", "zip"),
        (
            "ads.dat",
            f"Ad report\nMay\n{TABLE}".replace(",", "\t").encode("utf-16"),
            "table",
            "other",
        ),
        ("ads.csv", "CWS,impressions\n1,2\n", "table", "table"),
        ("ads.bin", gzip.compress(TABLE.encode(), mtime=0), "table", "table"),
        ("ads", OLD_OFFICE + "Workbook\0".encode("utf-16-le"), "table", "table"),
        ("ads", zipped({"mimetype": "vnd.oasis.opendocument.spreadsheet"}), "table", "table"),
        ("README.txt", TABLE, "table", "other"),
        ("README.md", PROSE, "other", "other"),
        ("source.fla", OLD_OFFICE, "other", "other"),
        ("brief.docx", zipped({"[Content_Types].xml": "", "a.png": ""}), "other", "other"),
        ("pictures.xlsx", zipped(MISNAMED), "zip", "zip"),
        ("error.jpg", "<p>Gone, sorry\n<p>Try again, later\n", "creative", "creative"),
        ("empty.heic", "", "creative", "creative"),
        ("index.html", page(), "page", "page"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 14 else "",
)
def test_text_is_a_table_only_if_named_or_suffixed_so(tmp_path, name, content, named, in_folder):
    path = write(tmp_path / name, content)
    assert (kind_of(path, named=True), kind_of(path, named=False)) == (named, in_folder)


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_damaged_picture_is_reported_as_one_and_stops_nothing(workspace, tmp_path, in_folder):
    files = {"a.png": saved(picture()), "cut.heic": stored("icc.heic")[:99], "junk.tiff": "junk"}
    paths = [write(tmp_path / "in" / name, data) for name, data in files.items()]
    report = import_ads(workspace, [tmp_path / "in"] if in_folder else paths)
    cut, junk = report.left_out
    assert cut.startswith("cut.heic is damaged") and junk.startswith("junk.tiff is not a JPEG")
    assert rows(workspace, "SELECT ad_id FROM ads") == [("a",)]


def test_a_banner_does_not_swallow_unsuffixed_pictures_beside_it(tmp_path):
    batch = {f"shoe-{seed}": saved(picture(seed)) for seed in range(9)}
    for name, data in (html5() | batch).items():
        write(tmp_path / name, data)
    with open_sources([tmp_path]) as sources:
        assert set(sources.files.values()) >= {"index.html", *batch}
