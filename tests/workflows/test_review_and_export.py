import csv
import io
import json
import zipfile
from dataclasses import replace

import c2pa
import numpy as np
import pytest
from PIL import Image, ImageCms

from adsee_engine.counts.ad_names import parse_ad_name
from adsee_engine.creatives import decode
from adsee_engine.creatives.provenance import SETTINGS, SourceType
from adsee_engine.creatives.signing import Credentials, make_local_credentials
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import InputError
from adsee_engine.workflows import review
from adsee_engine.workflows.export import bundle_bytes, export_approved
from db.queries import variants as stored_edits
from db.queries.overview import standing
from db.queries.variants import review_queue
from db.schema.ads import ads
from db.schema.edits import edits
from tests.samples import AWKWARD_TEXTS, PATCH, add_ad, add_edit, picture, rows, saved, write

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def approved_ad(workspace, ad_id="a", **columns):
    add_ad(workspace, ad_id, **columns)
    edit_id = add_edit(workspace, ad_id)
    review.approve(workspace, edit_id, reviewer="kim", rights_held=True)
    return edit_id


def queued(workspace):
    with workspace.read() as connection:
        return [edit.id for edit in review_queue(connection)]


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def arms(bundle):
    with zipfile.ZipFile(bundle.path) as archive:
        return [archive.read(row.file) for row in bundle.files]


def credentials_in(data):
    with c2pa.Context.from_dict(SETTINGS) as context:
        return json.loads(c2pa.Reader(None, io.BytesIO(data), context=context).json())


def grainy(size):
    noise = np.random.default_rng(0).normal(0, 5, (size[1], size[0], 3))
    return Image.fromarray((np.asarray(picture(size=size)) + noise).clip(0, 255).astype(np.uint8))


def test_the_queue_holds_each_ads_newest_edit_with_the_most_promising_first(workspace):
    for ad_id in "abc":
        add_ad(workspace, ad_id)
    add_edit(workspace, "a", predicted_lift=0.5)
    newer = add_edit(workspace, "a", predicted_lift=0.1)
    recommended = add_edit(workspace, "b", predicted_lift=0.02, verdict="recommended")
    add_edit(workspace, "c", changes={}, creative_hash=None, verdict="keep_original")
    assert queued(workspace) == [recommended, newer]


def test_undo_returns_an_edit_to_the_queue_and_erases_nothing(workspace):
    edit_id = approved_ad(workspace)
    assert queued(workspace) == []
    review.undo(workspace, edit_id, reviewer="lee")
    assert queued(workspace) == [edit_id]
    review.reject(workspace, edit_id, reviewer="lee", reason="=too much")
    trail = records(review.audit_trail_csv(workspace))
    assert [(r["reviewer"], r["decision"], r["rights_held"], r["reason"]) for r in trail] == [
        ("kim", "approved", "True", ""),
        ("lee", "undone", "False", ""),
        ("lee", "rejected", "False", "'=too much"),
    ]


def test_approval_needs_the_rights_and_rejection_a_reason(workspace):
    add_ad(workspace, "a")
    edit_id = add_edit(workspace, "a")
    with pytest.raises(InputError, match="rights"):
        review.approve(workspace, edit_id, reviewer="kim", rights_held=False)
    with pytest.raises(InputError, match="why"):
        review.reject(workspace, edit_id, reviewer="kim", reason=" ")
    assert rows(workspace, "SELECT * FROM reviews") == []


@pytest.mark.parametrize("change", ["undo", "reject", "never edit", "new pixels", "new original"])
def test_only_a_standing_approval_of_these_very_pixels_is_exported(workspace, change):
    edit_id, other = approved_ad(workspace), add_ad(workspace, "other")
    earlier = export_approved(workspace)
    with workspace.write() as connection:
        {
            "undo": lambda: review.undo(workspace, edit_id, reviewer="kim"),
            "reject": lambda: review.reject(workspace, edit_id, reviewer="kim", reason="No"),
            "never edit": lambda: review.set_never_edit(workspace, "a", True, reviewer="kim"),
            "new pixels": lambda: connection.execute(edits.update().values(creative_hash=other)),
            "new original": lambda: connection.execute(ads.update().values(creative_hash=other)),
        }[change]()
    with pytest.raises(InputError, match="lost approval"):
        bundle_bytes(workspace, earlier.id)
    with pytest.raises(InputError, match="No variant has been approved"):
        export_approved(workspace)


def test_a_later_edit_does_not_inherit_the_approval(workspace):
    approved_ad(workspace)
    later = add_edit(workspace, "a", lighter=-30)
    assert queued(workspace) == [later]
    control, edited = (decode(data, name="").pixels for data in arms(export_approved(workspace)))
    assert edited[PATCH].mean() > control[PATCH].mean() + 20


def test_a_stored_edit_that_was_painted_over_is_not_exported(workspace):
    approved_ad(workspace)
    [(stored,)] = rows(workspace, "SELECT creative_hash FROM edits")
    workspace.files.path(stored).write_bytes(saved(picture(9)))
    with pytest.raises(InputError, match="edit has been altered"):
        export_approved(workspace)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_both_arms_keep_size_format_and_profile_and_lose_the_location(workspace, format):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[27] = b"Secret Street"
    data = saved(
        picture(), format, icc_profile=PROFILE, exif=exif.tobytes(), xmp=b"<x>Secret Street</x>"
    )
    assert b"Secret Street" in data
    approved_ad(workspace, data=data)
    for exported in arms(export_approved(workspace)):
        image = Image.open(io.BytesIO(exported))
        assert (image.size, image.format, image.info["icc_profile"]) == ((64, 48), format, PROFILE)
        assert b"Secret Street" not in exported


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "GIF"])
def test_the_edit_says_that_it_has_ai_parts_under_a_valid_signature(workspace, format):
    approved_ad(workspace, data=saved(picture(), format))
    control, edited = arms(export_approved(workspace))
    store = credentials_in(edited)
    assert store["validation_state"] == "Valid"
    assert SourceType.EDITED_BY_AI in json.dumps(
        store["manifests"][store["active_manifest"]]["assertions"]
    )
    assert SourceType.EDITED_BY_AI.encode() not in control
    if format != "GIF":
        assert SourceType.EDITED_BY_AI.encode() in Image.open(io.BytesIO(edited)).info["xmp"]


def test_the_users_own_certificate_signs_when_it_is_in_the_workspace(workspace):
    approved_ad(workspace)

    def serial():
        store = credentials_in(arms(export_approved(workspace))[1])
        return store["manifests"][store["active_manifest"]]["signature_info"]["cert_serial_number"]

    local, own = serial(), make_local_credentials()
    assert serial() == local
    write(workspace.folder / "signing/certificate.pem", own.chain)
    write(workspace.folder / "signing/key.pem", own.key)
    assert serial() != local
    with pytest.raises(InputError, match="does not belong"):
        export_approved(workspace, credentials=Credentials(own.chain, make_local_credentials().key))


@pytest.mark.parametrize(("format", "size"), [("JPEG", (970, 600)), ("PNG", (336, 280))])
def test_a_limit_counts_the_signature_and_squeezes_both_arms_alike(workspace, format, size):
    approved_ad(workspace, data=saved(grainy(size), format, quality=98))
    assert min(map(len, arms(export_approved(workspace)))) > 150_000
    fitted = arms(export_approved(workspace, max_bytes=150_000))
    assert max(map(len, fitted)) <= 150_000
    control, edited = (decode(data, name="").pixels for data in fitted)
    assert (control[48:] == edited[48:]).all()


def test_an_ad_that_cannot_fit_is_left_out_with_the_reason(workspace):
    approved_ad(workspace, "large", data=saved(grainy((600, 600))))
    approved_ad(workspace, "small")
    bundle = export_approved(workspace, max_bytes=50_000)
    assert {row.ad_id for row in bundle.files} == {"small"}
    assert bundle.left_out[0].startswith('Ad "large": As a 600×600 PNG it needs')


def test_the_manifest_pairs_the_arms_and_keeps_awkward_text_as_text(workspace):
    ids = [*AWKWARD_TEXTS, "../../up", "long " * 80]
    for ad_id in ids:
        approved_ad(workspace, ad_id, title=ad_id)
    with zipfile.ZipFile(export_approved(workspace).path) as archive:
        manifest, names = records(archive.read("manifest.csv")), archive.namelist()
    pairs = sorted(parse_ad_name(row["ad_name"])[:2] for row in manifest)
    assert pairs == sorted((ad_id, arm) for ad_id in ids for arm in ("original", "edited"))
    assert {row["title"] for row in manifest} == {f"'{t}" if t[0] == "=" else t for t in ids}
    assert all("/" not in name and len(name.encode()) < 255 for name in names)
    assert {r["non_commercial_models"] for r in manifest if r["arm"] == "edited"} == {
        "mobilestylegan"
    }


def test_a_newly_approved_second_edit_still_waits_to_be_exported(workspace):
    add_ad(workspace, "a")
    review.approve(workspace, add_edit(workspace, "a"), reviewer="me", rights_held=True)
    export_approved(workspace)
    review.approve(workspace, add_edit(workspace, "a", lighter=50), reviewer="me", rights_held=True)
    waiting = []
    for _ in range(2):
        with workspace.read() as connection:
            waiting.append(standing(connection).not_exported)
        export_approved(workspace)
    assert waiting == [1, 0]


def test_a_repeated_edit_keeps_its_id_and_takes_the_newer_lift(workspace):
    edit = Variant(ad_id="a", reason="why", predicted_lift=0.08)
    with workspace.write() as connection:
        first = stored_edits.add_variant(connection, edit)
        assert stored_edits.add_variant(connection, replace(edit, predicted_lift=0.01)) == first
    assert rows(workspace, "SELECT predicted_lift FROM edits") == [(0.01,)]
