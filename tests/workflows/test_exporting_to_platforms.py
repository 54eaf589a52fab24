"""Presets and bulk sheets, from approved variants to the bundle."""

import io
import zipfile
from datetime import datetime

import pytest
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.errors import InputError
from adsee_engine.platforms.presets import PRESETS
from adsee_engine.workflows import review
from adsee_engine.workflows.export import export_approved
from adsee_engine.workflows.export_sheet import read_bulk_export
from adsee_engine.workflows.variants import add_own_variant
from tests.platforms.bulk_exports import (
    AD_ID,
    META_AD,
    OF_A_PICTURE,
    OF_ANY_COPY,
    differing,
    saved_export,
    sheet_of,
    sheet_rows,
)
from tests.samples import add_ad, picture, rows, saved, write
from tests.tables.workbooks import workbook
from tests.workflows.test_review_and_export import approved_ad, arms, grainy


def approved_own(workspace, ad_id, **own):
    variant = add_own_variant(workspace, ad_id, **own)
    review.approve(workspace, variant.id, reviewer="kim", rights_held=True)


def text_in(bundle, name):
    with zipfile.ZipFile(bundle.path) as archive:
        return archive.read(name).decode()


def test_google_gets_no_webp_or_cmyk_and_only_a_banner_is_squeezed(workspace):
    approved_ad(workspace, "asset", data=saved(grainy((600, 314)), "WEBP", lossless=True))
    approved_ad(workspace, "print", data=saved(picture(size=(600, 500)).convert("CMYK"), "JPEG"))
    bundle = export_approved(workspace, platform="google-display")
    files = arms(bundle)
    opened = [Image.open(io.BytesIO(data)) for data in files]
    assert [(each.format, each.mode, each.size) for each in opened[::2]] == [
        ("PNG", "RGB", (600, 314)),
        ("JPEG", "RGB", (300, 250)),
    ]
    assert [row.converted for row in bundle.files[1::2]] == [
        "WEBP to PNG",
        "CMYK to sRGB; 600×500 to half",
    ]
    assert min(map(len, files[:2])) > 150_000 >= max(map(len, files[2:]))
    for pair in (files[:2], files[2:]):
        control, edited = (decode(data, name="").pixels for data in pair)
        assert (control[48:] == edited[48:]).all() and (control != edited).any()


def test_what_a_platform_refuses_is_named_in_the_bundle_and_the_rest_goes(workspace, tmp_path):
    add_ad(workspace, "a", data=saved(picture(size=(300, 300)), "JPEG"))
    for words in ("Fits", "Too long " * 11):
        approved_own(workspace, "a", headline=words)
    approved_ad(workspace, "small")
    approved_own(workspace, "small", image=write(tmp_path / "b.png", saved(picture(1, (300, 300)))))
    bundle = export_approved(workspace, platform="google-responsive")
    sent = [(row.ad_id, row.arm) for row in bundle.files]
    assert sent == [("a", "original"), ("a", "edited"), ("small", "edited2")]
    first, second = text_in(bundle, "left-out.txt").splitlines()
    assert first.startswith('Ad "a": In edited2, the headline is too long')
    assert second.startswith('Ad "small": In original and edited, the file is 64×48')
    assert "without a control" in text_in(bundle, "README.txt")
    assert rows(workspace, "SELECT DISTINCT ad_id FROM experiment_arms") == [("a",)]


def test_the_sheet_names_the_bundles_files_and_a_headline_stays_text(workspace, tmp_path):
    approved_ad(workspace, AD_ID)
    approved_own(workspace, AD_ID, headline="=1+1")
    approved_ad(workspace, "elsewhere")
    like = write(tmp_path / "mine.csv", saved_export([META_AD]))
    bundle = export_approved(workspace, platform="meta", like=like)
    sheet, changed = sheet_of(bundle), OF_ANY_COPY | OF_A_PICTURE
    assert [differing(row, META_AD) for row in sheet] == [changed, changed, changed | {"Title"}]
    named = [(row["Ad Name"], row["Image File Name"]) for row in sheet]
    assert named == [(row.ad_name, row.file) for row in bundle.files[:3]]
    assert sheet[2]["Title"] == "'=1+1" and "Take that out" in text_in(bundle, "README.txt")
    assert '"elsewhere", from bulk.csv only' in text_in(bundle, "left-out.txt")

    live = [row | {"Ad ID": f"a:{9_000_000 + n}"} for n, row in enumerate(sheet)]
    write(like, saved_export([META_AD, *live]))
    with pytest.raises(InputError, match="csv already"):
        export_approved(workspace, platform="meta", like=like)
    write(like, saved_export([META_AD | {"Page ID": "1.20211E+17"}]))
    with pytest.raises(InputError, match='turned its "Page ID"'):
        export_approved(workspace, platform="meta", like=like)
    with pytest.raises(InputError, match="needs one of these platforms"):
        export_approved(workspace, platform="tiktok", like=like)
    assert rows(workspace, "SELECT id FROM exports") == [(1,)]


def test_an_export_reads_the_same_however_it_was_saved_again(tmp_path):
    in_cells = META_AD | {"Ad Set Time Start": datetime(2026, 10, 2, 15, 5)}
    files = [
        write(tmp_path / "a.csv", saved_export([META_AD])),
        write(tmp_path / "b.csv", saved_export([META_AD], encoding="utf-8-sig", delimiter=";")),
        write(tmp_path / "c.csv", saved_export([META_AD], encoding="utf-8", delimiter=",")),
        write(tmp_path / "e.csv", saved_export([META_AD], encoding="utf-8") + b"  \r\n\t \r\n"),
        tmp_path / "d.xlsx",
    ]
    workbook(files[-1], Ads=[list(in_cells), list(in_cells.values())])
    for path in files:
        assert read_bulk_export(path, PRESETS["meta"]).rows == [tuple(META_AD.values())]


def test_a_real_exports_copies_differ_only_where_they_must(shared, workspace):
    like = shared / "data" / "meta-bulk-export.csv"
    still, video = sheet_rows(like.read_bytes())
    approved_ad(workspace, still["Ad ID"].removeprefix("a:"))
    add_ad(workspace, "by name", name=video["Ad Name"])
    approved_own(workspace, "by name", headline="Baked at dawn")
    sheet = sheet_of(export_approved(workspace, platform="meta", like=like))
    new = {"Ad ID", "Ad Name", "Ad Status", "Preview Link", "Instagram Preview Link", "Permalink"}
    pictures = {f"Additional Image 1 {name}" for name in ("Hash", "Crops", "Placement")}
    pictures |= {"Image Hash", "Image File Name"}
    found = list(map(differing, sheet, [still, still, video, video]))
    assert found == [new | pictures, new | pictures, new, new | {"Title"}]
    assert all(list(row) == list(still) and not row["Ad ID"] for row in sheet)
