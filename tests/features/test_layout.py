import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from adsee_engine.features.layout import find
from adsee_engine.features.layout.corners import rounded_corners
from adsee_engine.features.layout.drawn import find_small_print
from adsee_engine.features.layout.ink import lettering_in
from adsee_engine.features.layout.photo import find_photo
from adsee_engine.features.layout.record import Box, Button, Flat, Layout
from adsee_engine.workflows.delete import delete_ads
from adsee_engine.workflows.layouts import known_layouts, layout_of
from db.queries.features import StoredLine, add_words, set_faces
from db.queries.layouts import add_layouts, stored_layouts
from tests.editing.drawn_ads import BUTTON, LOGO, DrawnAd
from tests.editing.picture.photo_ads import PHOTO, SUBJECT, photo_ad, written
from tests.samples import add_ad, saved


def on_panel(box, colour=255):
    pixels = np.full((360, 520, 3), colour, np.uint8)
    coarse = np.random.default_rng(0).integers(50, 200, (20, 30, 3), dtype=np.uint8)
    pixels[box.slices] = cv2.resize(coarse, box[2:], interpolation=cv2.INTER_CUBIC)
    return pixels


@settings(max_examples=15)
@given(
    st.builds(
        Box, *[st.sampled_from([0, 7, 100])] * 2, st.integers(120, 400), st.integers(100, 240)
    ),
    st.sampled_from([0, 255]),
)
def test_a_photo_is_found_to_the_pixel(box, colour):
    assert find_photo(on_panel(box, colour), Layout(520, 360)) == box


def test_a_thing_cut_out_on_a_panel_is_no_photo():
    pixels = on_panel(PHOTO)
    pixels[cv2.circle(np.zeros((360, 520), np.uint8), (200, 120), 100, 1, cv2.FILLED) == 0] = 255
    assert find_photo(pixels, Layout(520, 360)) is None


def test_rounded_corners_belong_to_the_panel():
    box = Box(20, 20, 300, 200)
    square = on_panel(box)
    inside = np.zeros((360, 520), np.uint8)
    inside[box.grown(-20).slices] = 1
    outside = cv2.distanceTransform(1 - inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > 20
    rounded = np.where(outside[..., None], np.uint8(255), square)
    assert not rounded_corners(square, box).any()
    assert rounded_corners(rounded, box)[box.slices][outside[box.slices]].mean() > 0.8


def test_letterings_contrast_is_that_of_its_colours():
    pixels = np.full((60, 300, 3), 255, np.uint8)
    line = written(pixels, "Just enough", (10, 40), (118, 118, 118))
    assert lettering_in(pixels, line.box).contrast(pixels) == pytest.approx(4.54, abs=0.02)
    assert lettering_in(pixels, Box(200, 0, 50, 20)) is None


@pytest.mark.parametrize("over", [0, 1, 2, 3])
def test_a_box_that_sticks_out_over_a_buttons_edge_measures_only_its_words(over):
    pixels = np.zeros((80, 300, 3), np.uint8)
    pixels[20:60] = 255
    line = written(pixels, "Just enough", (10, 48), (118, 118, 118))
    box = Box.between(line.box.left, 20 - over, line.box.right, 58)
    assert lettering_in(pixels, box).contrast(pixels) == pytest.approx(4.54, abs=0.02)


def test_print_that_was_not_read_is_still_marked():
    pixels = on_panel(PHOTO)
    cv2.putText(pixels, "Paid for by the committee", (220, 230), 0, 0.35, (255, 255, 255), 1, 16)
    (found,) = find_small_print(pixels, Layout(520, 360, photo=PHOTO))
    assert found.sides == pytest.approx((220, 221, 365, 233), abs=12)


def test_the_smallest_print_is_found_at_the_foot_of_a_large_photo():
    coarse = np.random.default_rng(0).integers(50, 130, (8, 8, 3), dtype=np.uint8)
    pixels = cv2.resize(coarse, (1600, 900), interpolation=cv2.INTER_CUBIC)
    cv2.putText(pixels, "Paid for by the committee to elect", (400, 880), 0, 0.3, (255,) * 3, 1, 16)
    (found,) = find_small_print(pixels, Layout(1600, 900, photo=Box(0, 0, 1600, 900)))
    assert found.sides == pytest.approx((400, 872, 570, 882), abs=8)


def test_the_parts_of_a_drawn_ad_are_found():
    ad = DrawnAd(logo=(0, 110, 70))
    found = find.find_layout(ad.pixels, ad.drawn()[1].lines, [])
    assert found.photo == Box(0, 0, 400, 150)
    assert found.button.box.sides == pytest.approx(BUTTON.sides, abs=2)
    assert [box.sides for box in found.logos] == [pytest.approx(LOGO.sides, abs=2)]
    assert found.background.colour == (255, 255, 255)


@pytest.mark.parametrize("scale", [1, 4.3])
def test_a_subject_and_its_photo_are_found_at_any_size(scale):
    pixels = cv2.resize(photo_ad()[0], None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
    found = find.find_layout(pixels, [], [])
    assert found.photo == PHOTO.scaled(scale, scale)
    assert found.subject.box.sides == pytest.approx(
        SUBJECT.scaled(scale, scale).sides, abs=20 * scale
    )


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (33, 33), (40, 2500)])
def test_any_shape_has_a_layout(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)
    found = find.find_layout(pixels, [], [])
    assert (found.height, found.width, found.button) == (*shape, None)


def test_a_layout_comes_back_from_its_bytes():
    known = photo_ad(face=True)[1]
    plain = Flat(known.subject.matte < 200, known.subject.matte < 9, (1, 2, 3), is_delicate=True)
    layout = Layout(
        **vars(known) | {"logos": (LOGO,), "button": Button(BUTTON, (4, 5, 6)), "background": plain}
    )
    back = Layout.from_bytes(layout.to_bytes())
    assert repr(back) == repr(layout)
    assert np.array_equal(back.subject.matte, layout.subject.matte)
    assert np.array_equal(back.background.mask, plain.mask)
    assert np.array_equal(back.background.bare, plain.bare)
    assert vars(Layout.from_bytes(Layout(3, 2).to_bytes())) == vars(Layout(3, 2))


def test_a_layout_is_found_once_from_stored_words_and_goes_with_its_ad(workspace, monkeypatch):
    picture = add_ad(workspace, "boots", data=saved(Image.fromarray(photo_ad()[0])))
    assert workspace.query(known_layouts, [picture])[picture] == (None, None, None)
    with workspace.write() as connection:
        add_words(connection, [StoredLine(picture, 0, "As stored", 17, 265, 290, 30)])
        set_faces(connection, {picture: []})
    monkeypatch.delattr(find, "find_faces")
    assert layout_of(workspace, picture).lines == (("As stored", (17, 265, 290, 30)),)
    monkeypatch.delattr(find, "find_layout")
    assert layout_of(workspace, picture).photo == PHOTO
    delete_ads(workspace, ["boots"])
    with workspace.write() as connection:
        add_layouts(connection, {picture: b"from a task that ended late"})
        assert not stored_layouts(connection, [picture])
