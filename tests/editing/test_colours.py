"""A recoloured ad is compared with the same ad drawn in that colour."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.creatives.lettering import read_lines
from adsee_engine.editing.colour.names import hex_of, parse_colour
from adsee_engine.editing.colour.seams import leaves_a_seam
from adsee_engine.editing.kinds import picture_editor
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.layout.backdrop import find_backdrop
from adsee_engine.features.layout.ink import distance, lab, lettering_in
from adsee_engine.features.layout.keyed import keyed_backdrop
from adsee_engine.features.layout.record import Box, Flat, Layout, Words
from adsee_engine.settings import DEFAULTS
from adsee_engine.simulation.shop.designs import LOOKS, ShopDesign, picture_of
from tests.editing.drawn_ads import (
    BLACK,
    GREEN,
    LOGO,
    NAVY,
    PALE,
    PHOTO,
    RED,
    WHITE,
    YELLOW,
    DrawnAd,
)
from tests.editing.picture.photo_ads import editor_for, photo_ad, with_backdrop, written
from tests.samples import saved


def editor_of(kind, ad, brand=None, *, pixels=None):
    file, layout = ad.drawn()
    if pixels is not None:
        file, layout = saved(Image.fromarray(pixels)), with_backdrop(pixels, layout)
    return picture_editor(kind, decode(file, name="ad"), DEFAULTS, layout, brand)


def recoloured(kind, ad, colour, **options):
    editor = editor_of(kind, ad, **options)
    return editor.apply(editor.sizes_for(colour))


def errors(made, right):
    """In CIELAB units, as seen: the eye blurs a single pixel, and not an outline or a hole."""
    return distance(*(lab(cv2.blur(pixels, (3, 3))) for pixels in (made, right)))


@pytest.mark.parametrize("quality", [None, 85])
@pytest.mark.parametrize(
    ("kind", "ad", "changes"),
    [
        ("backdrop", DrawnAd(logo=GREEN), {"backdrop": PALE}),
        ("backdrop", DrawnAd(glare=True), {"backdrop": PALE}),
        ("backdrop", DrawnAd(button=None), {"backdrop": NAVY, "ink": WHITE}),
        ("backdrop", DrawnAd(GREEN, WHITE, button=YELLOW, button_ink=BLACK), {"backdrop": NAVY}),
        ("backdrop", DrawnAd(GREEN, (190, 250, 215), button=None, photo=False), {"backdrop": NAVY}),
        ("button", DrawnAd(), {"button": GREEN}),
        ("button", DrawnAd(NAVY, WHITE), {"button": YELLOW, "button_ink": BLACK}),
    ],
)
def test_it_looks_as_if_it_had_been_drawn_in_the_new_colour(kind, ad, changes, quality):
    source = replace(ad, quality=quality)
    made = recoloured(kind, source, changes[kind]).pixels
    below = np.s_[PHOTO.bottom + 2 :]
    noise = errors(source.pixels, ad.pixels)[below]
    wrong = errors(made, replace(ad, **changes).pixels)[below]
    assert (wrong > noise + 10).mean() < 0.002
    assert np.median(wrong) < 1
    if ad.photo:
        assert np.array_equal(made[: PHOTO.bottom - 2], source.pixels[: PHOTO.bottom - 2])


def test_a_logo_keeps_its_colour_and_is_never_reversed_out():
    ad = DrawnAd(button=None, logo=BLACK)
    centre = LOGO.grown(-10).slices
    assert np.array_equal(recoloured("backdrop", ad, PALE).pixels[centre], ad.pixels[centre])
    with pytest.raises(EditRefusedError, match="cannot be navy"):
        recoloured("backdrop", ad, NAVY)


def test_a_gradient_and_a_shadow_are_carried_over():
    ad = DrawnAd(photo=False, button=None, logo=RED)
    shadow = np.zeros(ad.pixels.shape[:2], np.float32)
    shadow[LOGO._replace(left=LOGO.left - 22).slices] = 0.2
    light = (np.linspace(1, 0.92, len(shadow))[:, None] - cv2.GaussianBlur(shadow, (0, 0), 9))[
        ..., None
    ]
    lit = np.rint(ad.pixels * light).astype(np.uint8)
    made = recoloured("backdrop", ad, (200, 225, 255), pixels=lit).pixels.astype(int)
    top, bottom, shaded = made[5, 100], made[310, 100], made[282, 330]
    assert (top - bottom).mean() > 10
    assert (bottom - shaded > 20).all()
    assert shaded[2] - shaded[0] > 15


@pytest.mark.parametrize("seed", range(6))
def test_every_idea_keeps_the_words_legible_and_comes_from_the_palette(seed):
    random = np.random.default_rng(seed)
    ad = DrawnAd(small_print=(int(random.integers(90, 170)),) * 3, quality=88, seed=seed)
    colour = (*random.permutation([20, int(random.integers(20, 120)), 170]).tolist(),)
    editor = editor_of("backdrop", ad, Brand(palette=(colour,)))
    assert editor.ideas()
    for idea in editor.ideas():
        variant = editor.apply(idea.sizes)
        chosen = parse_colour(variant.changes["backdrop"])
        assert np.argmax(chosen) == np.argmax(colour)
        assert variant.pixels[160, 5].tolist() == pytest.approx(chosen, abs=2)
        for _, box in editor.layout.lines:
            before, after = map(lettering_in(ad.pixels, box).contrast, (ad.pixels, variant.pixels))
            assert after >= min(4.5, 0.99 * before)


def test_a_variant_names_its_colour_and_says_how_it_differs():
    editor = editor_of("button", DrawnAd(), Brand(palette=(GREEN, NAVY)))
    navy = next(choice for choice in editor.choices if choice.colour == NAVY)
    variant = editor.apply(navy.sizes * 0.9)
    assert variant.changes["button"] == "#102864"
    assert editor.applied(variant) == pytest.approx(navy.sizes)
    assert variant.description == ["The button is navy (#102864): darker, cooler and quieter."]


@pytest.mark.parametrize(
    ("kind", "brand"),
    [
        ("backdrop", Brand(locked=(WHITE,))),
        ("backdrop", Brand(never_change=((0, 0.5, 0.5, 0.2),))),
        ("button", Brand(palette=(NAVY,), locked=(RED,))),
    ],
)
def test_what_the_brand_forbids_is_not_offered(kind, brand):
    editor = editor_of(kind, DrawnAd(), brand)
    assert not editor.ideas()
    assert "locked" in editor.controls[0].refusal


def test_a_badge_is_no_button_and_a_margin_no_backdrop():
    assert not editor_of("button", DrawnAd(label="Best value"), Brand(palette=(NAVY,))).ideas()
    framed = np.full((190, 600, 3), 255, np.uint8)
    framed[20:170, 100:500] = DrawnAd().pixels[PHOTO.slices]
    creative = decode(saved(Image.fromarray(framed)), name="ad")
    assert find_backdrop(creative.pixels, ()) is None


@pytest.mark.parametrize("kind", ["backdrop", "button"])
@pytest.mark.parametrize("size", [(1, 1), (3, 900), (40, 17), (64, 64)])
@pytest.mark.parametrize("levels", [(255, 256), (0, 1), (0, 256)])
def test_a_blank_noisy_or_tiny_picture_is_refused_and_breaks_nothing(kind, size, levels):
    pixels = np.random.default_rng(0).integers(*levels, (*size[::-1], 3), dtype=np.uint8)
    layout = with_backdrop(pixels, Layout(*size, (Words("Shop now", Box(0, 0, *size)),)))
    editor = picture_editor(
        kind, decode(saved(Image.fromarray(pixels)), name="ad"), DEFAULTS, layout
    )
    with pytest.raises(EditRefusedError):
        editor.apply(np.ones(len(editor.controls)))


def patterned(hue):
    """On stripes and a gradient, with a thing of the same hue but another shade."""
    ad = DrawnAd(BLACK, WHITE, button=None, photo=False)
    down, across = np.indices(ad.pixels.shape[:2])
    light = 0.75 + 0.2 * down / len(down) + 0.05 * np.sign(np.sin((down + across) / 9))
    ground, ink = light[..., None] * hue, ad.pixels / 255
    pixels = np.rint(ground + ink * (255 - ground)).astype(np.uint8)
    pixels[LOGO.slices] = np.add(hue, 255) // 2
    return ad, pixels


@pytest.mark.parametrize(("old", "new"), [((20, 70, 170), GREEN), (GREEN, NAVY), (RED, NAVY)])
def test_a_patterned_backdrop_takes_the_brands_hue_and_keeps_its_light_and_its_things(old, new):
    ad, pixels = patterned(old)
    editor = editor_of("backdrop", ad, Brand(palette=(new,)), pixels=pixels)
    made = editor.apply(editor.ideas()[0].sizes).pixels
    assert np.abs(lab(made)[..., 0] - lab(pixels)[..., 0]).max() < 1
    coloured = np.ptp(made, axis=2) > 25
    coloured[LOGO.grown(1).slices] = False
    assert (made[coloured].argmax(axis=1) == np.argmax(new)).mean() > 0.995
    assert np.array_equal(made[LOGO.grown(-2).slices], pixels[LOGO.grown(-2).slices])


def test_a_locked_hue_or_a_face_in_it_is_not_turned():
    ad, pixels = patterned(GREEN)
    file, layout = saved(Image.fromarray(pixels)), with_backdrop(pixels, ad.drawn()[1])
    for options in [
        (replace(layout, faces=(Box(50, 30, 80, 80),)),),
        (layout, Brand(locked=(tuple(pixels[100, 100].tolist()),))),
    ]:
        assert not picture_editor("backdrop", decode(file, name=""), DEFAULTS, *options).ideas()


def test_a_hue_is_not_turned_where_the_words_would_turn_with_it():
    ad, pixels = patterned((150, 190, 200))
    pixels[ad.pixels.min(axis=2) > 128] = (40, 85, 97)
    assert keyed_backdrop(pixels, ad.drawn()[1]) is None
    assert keyed_backdrop(patterned((150, 190, 200))[1], ad.drawn()[1])


@pytest.mark.parametrize(("glass", "is_turned"), [("#7fae98", False), ("#e2b04a", True)])
def test_a_product_of_nearly_the_backdrops_hue_is_never_turned_with_it(glass, is_turned):
    picture = picture_of(
        ShopDesign("Kind to tired skin", "", LOOKS[5], (("Cleanser", glass),), seed=6)
    )
    pixels = np.array(picture)
    lines = tuple(Words(line.text, Box(*line.bounds)) for line in read_lines(pixels))
    assert bool(keyed_backdrop(pixels, Layout(*picture.size, lines))) == is_turned


def test_a_tint_stays_out_of_a_framed_photo_that_has_white_at_its_edge():
    pixels, layout = photo_ad()
    pixels[228:240, 100:114] = 255
    lines = (written(pixels, "Just in from the hills", (20, 261), BLACK), *layout.lines)
    editor = editor_for("backdrop", pixels, replace(layout, lines=lines))
    made = editor.apply(editor.ideas()[0].sizes).pixels
    assert np.array_equal(made[:236], pixels[:236])
    assert not np.array_equal(made[310], pixels[310])


@pytest.mark.parametrize(
    ("left_out", "is_refused"),
    [
        (np.s_[:150], False),  # the photo
        (np.s_[:160], False),  # and a straight strip below it
        (np.s_[:181], True),  # and the tops of the headline's letters
        (np.s_[215:, 200:260], True),  # a notch
    ],
)
def test_a_new_edge_may_only_run_straight_along_a_side_and_clear_of_words(left_out, is_refused):
    ad = DrawnAd(button=None)
    mask = np.ones(ad.pixels.shape[:2], bool)
    mask[PHOTO.slices] = mask[left_out] = False
    assert leaves_a_seam(ad.pixels, Flat(mask, mask, WHITE), ad.drawn()[1]) == is_refused


def test_a_button_that_would_stand_out_less_is_no_idea_but_can_be_chosen():
    grey, editor = (105, 105, 110), editor_of("button", DrawnAd(), Brand(((105, 105, 110), NAVY)))
    ideas = {editor.apply(idea.sizes).changes["button"] for idea in editor.ideas()}
    assert hex_of(NAVY) in ideas
    assert hex_of(grey) not in ideas
    assert editor.apply(editor.sizes_for(grey)).changes["button"] == hex_of(grey)


def test_a_white_buttons_coloured_words_are_not_left_on_another_colour():
    ad = DrawnAd(NAVY, WHITE, button=WHITE, button_ink=(240, 100, 30))
    with pytest.raises(EditRefusedError, match="clash"):
        recoloured("button", ad, (255, 235, 110))


def test_a_grey_ad_with_no_brand_can_get_a_coloured_button():
    editor = editor_of("button", DrawnAd(button=(60, 60, 60), photo=False))
    assert editor.apply(editor.ideas()[0].sizes).changes["button_vividness"] > 0.5


def call_to_action(text, *, outlined=False, beside=None):
    pixels = np.full((200, 400, 3), 255, np.uint8)
    headline = written(pixels, "Good boots, made to last", (20, 40), BLACK)
    line = written(pixels, text, (120, 140), BLACK)
    if outlined:
        cv2.rectangle(pixels, line.box.grown(9), NAVY, 2)
    if beside:
        pixels[:, line.box.right + 6 :] = beside
    lines = headline._replace(box=headline.box.grown(4)), line
    return pixels, Layout(400, 200, lines)


@pytest.mark.parametrize("outlined", [False, True])
def test_a_call_to_action_that_is_only_words_or_an_outline_is_filled(outlined):
    pixels, layout = call_to_action("Shop now", outlined=outlined)
    editor, box = editor_for("button", pixels, layout, Brand(palette=(NAVY,))), layout.lines[1].box
    made = editor.apply(editor.ideas()[0].sizes).pixels
    assert made[box.top - 3, box.left - 3].tolist() == pytest.approx(NAVY, abs=2)
    assert lettering_in(made, box).contrast(made) > 4.5
    assert np.array_equal(made[:80], pixels[:80])


@pytest.mark.parametrize(
    ("text", "beside"), [("Get out more", None), ("Shop now", RED), ("Shop now", (238, 238, 238))]
)
def test_no_button_is_put_behind_a_line_of_the_copy_or_over_an_edge(text, beside):
    editor = editor_for("button", *call_to_action(text, beside=beside), Brand(palette=(NAVY,)))
    assert not editor.ideas()
