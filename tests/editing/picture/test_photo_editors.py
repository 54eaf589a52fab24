from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.picture.guard import visible_share
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.layout.record import Box, Layout
from tests.editing.picture.photo_ads import (
    PHOTO,
    SKIN,
    SUBJECT,
    editor_for,
    photo_ad,
    written,
)

KINDS = ("closer", "tone", "focus")
few = settings(max_examples=15)
sizes = st.floats(-1, 1)


def proposed(editor):
    return editor.apply(editor.ideas()[0].sizes)


def red_disc(pixels):
    return Box(*cv2.boundingRect(cv2.inRange(pixels, (190, 0, 0), (255, 50, 70))))


@pytest.mark.parametrize("kind", KINDS)
def test_an_idea_is_visible_and_leaves_the_panel_alone(kind):
    pixels, layout = photo_ad()
    variant = proposed(editor_for(kind, pixels, layout))
    assert (variant.kind, variant.pixels.shape) == (kind, pixels.shape)
    assert visible_share(pixels, variant.pixels) > 0.02
    assert np.array_equal(variant.pixels[PHOTO.bottom :], pixels[PHOTO.bottom :])
    assert any(word in variant.description[0] for word in ("crop", "photo", "background"))


@pytest.mark.parametrize("kind", KINDS)
def test_sizes_of_zero_change_nothing_and_a_slight_change_is_refused(kind):
    pixels, layout = photo_ad()
    editor = editor_for(kind, pixels, layout)
    nothing = np.zeros(len(editor.controls))
    assert np.array_equal(editor.render(nothing), pixels)
    with pytest.raises(EditRefusedError, match="too slight"):
        editor.apply(nothing + 0.002)


@pytest.mark.parametrize("kind", KINDS)
def test_a_never_change_region_rules_out_the_photo_only_if_it_lies_on_it(kind):
    pixels, layout = photo_ad()
    on_photo = editor_for(kind, pixels, layout, Brand(never_change=((0, 0, 0.1, 0.1),)))
    assert not on_photo.ideas()
    with pytest.raises(EditRefusedError, match="never change"):
        on_photo.apply(np.ones(len(on_photo.controls)))
    assert proposed(editor_for(kind, pixels, layout, Brand(never_change=((0, 0.8, 1, 0.2),))))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [(1, 1), (3, 700), (700, 3), (64, 64)])
def test_a_blank_picture_is_refused_in_words(kind, size):
    editor = editor_for(kind, np.full((*size[::-1], 3), 200, np.uint8), Layout(*size))
    assert not editor.ideas()
    with pytest.raises(EditRefusedError, match=r"\w+ \w+"):
        editor.apply(np.ones(len(editor.controls)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_smaller_copy_gives_a_draft_of_the_same_variant(kind):
    pixels, layout = photo_ad()
    editor = editor_for(kind, pixels, layout)
    half, made = (
        cv2.resize(p, (200, 160), interpolation=cv2.INTER_AREA)
        for p in (pixels, proposed(editor).pixels)
    )
    draft = editor_for(kind, half, layout).render(editor.ideas()[0].sizes)
    assert cv2.absdiff(draft, made).mean() < 0.4 * cv2.absdiff(half, made).mean()


@few
@given(st.integers(20, 280), st.integers(20, 120), st.floats(0.3, 1))
def test_closer_enlarges_the_subject_whole_wherever_it_is(left, top, size):
    subject = Box(left, top, 100, 100)
    editor = editor_for("closer", *photo_ad(subject=subject))
    variant = editor.apply(np.array([size]))
    shown, zoom = red_disc(variant.pixels), 1 + variant.changes["closer"] / 2
    assert zoom > 1.14
    assert shown[2:] == pytest.approx((99 * zoom, 99 * zoom), abs=3)
    assert shown.sides == pytest.approx(
        editor.placed(subject, editor.applied(variant)).sides, abs=3
    )


def test_closer_keeps_a_strap_that_the_matte_missed():
    pixels, layout = photo_ad()
    pixels[PHOTO.slices][layout.subject.matte[PHOTO.slices] == 0] = 200
    cv2.line(pixels, (240, 120), (380, 150), (220, 20, 40), 4)
    after = editor_for("closer", pixels, layout).apply(np.array([1])).pixels
    assert red_disc(after).right < PHOTO.right - 3
    assert red_disc(after).width > 1.1 * red_disc(pixels).width


def test_closer_will_not_cut_words_that_span_the_photo():
    pixels, layout = photo_ad()
    line = written(pixels, "Words from one side to the other", (10, 30), (255, 255, 255))
    editor = editor_for("closer", pixels, replace(layout, lines=(*layout.lines, line)))
    with pytest.raises(EditRefusedError, match="would cut"):
        editor.apply(np.array([0.5]))


@pytest.mark.parametrize("kind", ["closer", "focus"])
def test_two_photos_side_by_side_are_not_taken_for_one(kind):
    pixels, layout = photo_ad()
    pixels[: PHOTO.bottom, 300:304] = 255
    assert "several parts" in editor_for(kind, pixels, layout).controls[0].refusal


def test_closer_will_not_crop_part_of_a_photo_that_runs_on_beyond_its_frame():
    pixels, layout = photo_ad()
    pixels[PHOTO.bottom - 4 : PHOTO.bottom + 20] = pixels[PHOTO.bottom - 4]
    assert "join up" in editor_for("closer", pixels, layout).controls[0].refusal


def test_closer_trims_a_scene_unless_a_card_of_words_would_hold_the_crop_to_one_side():
    pixels, layout = photo_ad()
    scene = replace(layout.subject, box=PHOTO, matte=np.full_like(layout.subject.matte, 255))
    layout = replace(layout, subject=scene)
    assert editor_for("closer", pixels, layout).ideas()
    pixels[140:190, 30:150] = 255
    card = written(pixels, "Oak", (60, 175), (0, 0, 0))
    assert not editor_for("closer", pixels, replace(layout, lines=(card,))).ideas()


def test_closer_will_not_enlarge_a_soft_photo():
    pixels, layout = photo_ad()
    pixels[PHOTO.slices] = cv2.GaussianBlur(pixels[PHOTO.slices], (0, 0), 2.5)
    assert "too little detail" in editor_for("closer", pixels, layout).controls[0].refusal


def test_closer_leaves_an_ad_label_in_its_corner():
    pixels, layout = photo_ad()
    pixels[2:16, 2:20] = 255
    cv2.putText(pixels, "Ad", (4, 13), cv2.FONT_HERSHEY_PLAIN, 0.7, (0, 0, 0))
    after = proposed(editor_for("closer", pixels, layout)).pixels
    assert np.array_equal(after[2:16, 2:20], pixels[2:16, 2:20])


def test_transparent_pixels_stay_and_are_never_moved():
    pixels, layout = photo_ad()
    alpha = np.full(pixels.shape[:2], 255, np.uint8)
    alpha[:40, :40] = 0
    with_alpha = np.dstack([pixels, alpha])
    assert "transparent" in editor_for("closer", with_alpha, layout).controls[0].refusal
    assert (proposed(editor_for("focus", with_alpha, layout)).pixels[:40, :40] == 255).all()


@few
@given(sizes, sizes, sizes)
def test_tone_keeps_hues_skin_and_the_order_of_greys(exposure, contrast, vividness):
    pixels, layout = photo_ad(face=True)
    pixels[:8, 72:328] = np.arange(256)[:, None]
    after = editor_for("tone", pixels, layout).render(np.array([exposure, contrast, vividness]))
    assert after[120, 200] == pytest.approx(SKIN, abs=1)
    ramp = after[4, 72:328, 0].astype(int)
    assert (ramp[0], ramp[-1]) == (0, 255)
    assert 0 <= np.diff(ramp).min() <= np.diff(ramp).max() <= 2
    old, new = (
        cv2.cvtColor(p / np.float32(255), cv2.COLOR_RGB2HSV)[..., 0] for p in (pixels, after)
    )
    hued = np.ptp(after, axis=2) > 20
    assert np.abs((new - old + 180) % 360 - 180)[hued].max() < 4


def test_tone_refuses_to_lighten_a_face_whose_lit_side_is_far_from_its_usual_shade():
    pixels, layout = photo_ad(face=True)
    face = pixels[SUBJECT.slices]
    face[:] = (70, 45, 35)
    face[:, : SUBJECT.width // 2 - 3] = (175, 130, 105)
    face += np.random.default_rng(0).integers(0, 24, (*face.shape[:2], 1), np.uint8)  # not flat
    editor = editor_for("tone", pixels, layout)
    brighter = np.array([1, 0, 0])
    assert editor.render(brighter)[SUBJECT.slices].mean() > face.mean() + 5
    with pytest.raises(EditRefusedError, match="skin lighter"):
        editor.apply(brighter)


def test_no_search_washes_a_photo_out():
    assert np.min(editor_for("tone", *photo_ad()).options(), axis=0).tolist() == [-0.9, -0.4, -0.4]


def test_skin_without_a_face_is_not_lightened():
    pixels, layout = photo_ad(face=True)
    after = editor_for("tone", pixels, replace(layout, faces=())).render(np.ones(3))
    assert after[120, 200] == pytest.approx(SKIN, abs=1)


def test_tone_calls_louder_for_a_duller_photo_but_comes_after_a_closer_crop():
    dull, fair = (
        editor_for("tone", *photo_ad(levels=levels)).ideas() for levels in [(40, 90), (20, 250)]
    )
    closer = editor_for("closer", *photo_ad()).ideas()
    assert closer[0].call > dull[0].call > fair[-1].call
    assert dull[0].sizes[0] > 0.5


def with_words_over_it(kind, colour):
    pixels, layout = photo_ad(levels=(100, 130))
    line = written(pixels, "Sale ends soon", (20, 220), colour)
    return editor_for(kind, pixels, replace(layout, lines=(line,))), line.box


def test_tone_leaves_words_over_the_photo_and_their_ground_alone():
    editor, box = with_words_over_it("tone", (255, 210, 0))
    after = editor.apply(np.array([1, 0, 0])).pixels
    assert np.array_equal(after[box.slices], editor.pixels[box.slices])


def test_shade_spares_pale_words_and_is_refused_behind_dark_ones():
    editor, _ = with_words_over_it("focus", (255, 210, 0))
    ink = (editor.pixels == (255, 210, 0)).all(axis=2)
    assert (editor.apply(np.array([0, 1])).pixels[ink] == (255, 210, 0)).all()
    with pytest.raises(EditRefusedError, match="“Sale ends soon” would be harder to read"):
        with_words_over_it("focus", (0, 0, 0))[0].apply(np.array([0, 1]))


def test_a_flat_colour_stays_while_the_photo_changes():
    after = editor_for("tone", *photo_ad()).apply(np.array([1, 0, 0])).pixels
    assert tuple(after[120, 200]) == (220, 20, 40)


def test_a_locked_colour_stays_though_it_is_not_flat():
    pixels, layout = photo_ad()
    pixels[1::2, :, 0][layout.subject.matte[1::2] > 0] += 5
    free, locked = (
        editor_for("tone", pixels, layout, brand).apply(np.array([1, 0, 0])).pixels[120, 200]
        for brand in (None, Brand(locked=((220, 20, 40),)))
    )
    assert tuple(locked) == (220, 20, 40) != tuple(free)


def test_focus_softens_the_ground_without_a_glow_of_the_subject():
    pixels, layout = photo_ad()
    after = editor_for("focus", pixels, layout).apply(np.array([1, 0])).pixels
    subject = layout.subject.matte > 0
    assert np.array_equal(after[subject], pixels[subject])
    assert after[:50].std() < 0.6 * pixels[:50].std()
    near = (cv2.dilate(layout.subject.matte, np.ones((9, 9))) > 0) & ~subject
    assert abs(np.mean(after[near][:, 0].astype(int) - after[near][:, 1])) < 4


def test_focus_only_shades_where_the_outline_is_in_doubt():
    pixels, layout = photo_ad(clean=False)
    variant = editor_for("focus", pixels, layout).apply(np.array([1, 1]))
    assert variant.changes == {"shade": 1}
    assert variant.pixels[:30, :30].mean() < 0.65 * pixels[:30, :30].mean()
    assert variant.pixels[SUBJECT.slices].mean() > 0.97 * pixels[SUBJECT.slices].mean()


def test_focus_will_not_shade_a_pale_ground():
    editor = editor_for("focus", *photo_ad(levels=(225, 245), clean=False))
    assert "dirty" in editor.controls[1].refusal


def test_what_stands_beside_a_person_or_bears_words_is_not_blurred():
    aside = photo_ad(subject=Box(20, 70, 100, 100))
    pixels, layout = photo_ad()
    labelled = pixels, replace(layout, logos=(Box(180, 110, 40, 20),))
    allowed = [editor_for("focus", *ad).allowed[0] for ad in (aside, labelled, photo_ad())]
    assert allowed == [False, False, True]


def test_shade_spares_the_middle_what_is_white_and_a_light_plain_ground():
    pixels, layout = photo_ad(levels=(110, 170), subject=Box(20, 70, 100, 100))
    pixels[200:215, 340:380] = 250
    shaded = editor_for("focus", pixels, layout).render(np.array([0, 1.0]))
    assert (shaded[200:215, 340:380] == 250).all()
    assert shaded[220:235, 340:380].mean() < 0.8 * pixels[220:235, 340:380].mean()
    assert np.abs(shaded.astype(int) - pixels)[110:130, 190:210].max() <= 3
    pixels[:240, 130:] = 185
    assert not editor_for("focus", pixels, layout).allowed[1]


def test_vividness_does_not_blotch_a_wall_whose_hue_wavers():
    pixels, layout = photo_ad()
    beiges = np.array([(170, 148, 120), (164, 151, 118)])
    pixels[:60] = np.repeat(beiges, 200, axis=0) + np.arange(60)[:, None, None] % 2 * 8
    made = editor_for("tone", pixels, layout).render(np.array([0, 0, 1.0]))
    gains = np.ptp(made[30, [100, 300]], axis=1) / np.ptp(beiges, axis=1)
    assert np.ptp(gains) < 0.25
