"""Pictures whose values can be worked out by hand, or by another library."""

import colorsys

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pytest import approx
from scipy import ndimage, stats
from skimage import color, measure

from adsee_engine.features.multimedia.extract import image_features
from adsee_engine.features.multimedia.saliency import (
    saliency_features,
    saliency_map,
    saliency_overlay,
)
from tests.samples import picture

BLACK, WHITE, GREY = (0, 0, 0), (255, 255, 255), (128, 128, 128)
RED, GREEN, BLUE, CYAN = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 255, 255)


def bands(*colours, widths=None, height=100):
    """Upright bands, 100 pixels wide in all unless `widths` says otherwise."""
    row = np.repeat(np.array(colours, dtype=np.uint8), widths or 100 // len(colours), axis=0)
    return np.repeat(row[None], height, axis=0)


def hue(degrees, saturation=1.0, lightness=0.5):
    return tuple(round(255 * c) for c in colorsys.hls_to_rgb(degrees / 360, lightness, saturation))


def check(pixels, **expected):
    found = image_features(pixels)
    assert {name: found[name] for name in expected} == approx(expected, rel=5e-3, abs=1e-4)


def test_half_black_and_half_white():
    check(
        bands(BLACK, WHITE),
        **{"luma_mean": 0.5, "luma_sd": 0.5, "luma_min": 0, "luma_max": 1, "contrast": 0.5},
        **{"saturation_max": 0, "colourfulness": 0, "naturalness": 0, "hue_count": 0},
        **{"grey_range": 255, "grey_levels": 2, "grey_sd": 127.5, "texture_contrast": 127.5},
        **{"rgb_colours": 2, "rgb_dominant_share": 0.5, "hsv_colours": 2},
        # Two columns in a hundred have a Laplacian of 1, where the local means are 0.4 and 0.6.
        sharpness=(1 / 0.45 + 1 / 0.65) / 100,
        texture_directionality=1,
    )


def test_red_and_cyan_are_opposite_yet_harmonious():
    check(
        bands(RED, CYAN, widths=[75, 25]),
        colourfulness=np.hypot(510, 255) * np.sqrt(3 / 16) + 0.3 * np.hypot(127.5, 63.75),
        **{"lightness_mean": 0.5, "lightness_sd": 0, "saturation_min": 1, "contrast": 0},
        **{"hue_count": 2, "hue_contrast": 180, "hue_spread": 180 * np.sqrt(3 / 16)},
        **{"harmony_best": 0, "harmony_second": 0, "hsv_dominant_share": 0.75},
    )


def test_three_primaries_fit_no_scheme():
    # The three span 240°, so T leaves a third of the pixels 60° out. Y and X do no worse.
    found = image_features(bands(RED, GREEN, BLUE))
    assert found["harmony_second"] <= 60 / 3
    assert (found["hue_count"], found["hue_contrast"]) == (3, 126)  # between bins 18° wide
    wheel = np.array([[hue(degrees) for degrees in range(360)]] * 10, dtype=np.uint8)
    # X has two gaps of 86.4°, and Y of 124.2°. A gap of g holds g/360 of the hues, g/4 away.
    check(wheel, harmony_best=2 * 86.4**2 / 1440, harmony_second=2 * 124.2**2 / 1440, hue_count=20)


def test_reds_either_side_of_zero_are_one_hue():
    check(bands(hue(356), hue(4)), hue_count=1, hue_contrast=0, hue_spread=4)


def test_naturalness_weighs_sky_and_grass_by_their_shares():
    scene = bands(
        hue(220, 0.43), hue(120, 0.28), GREY, hue(220, 0.43, 0.9), widths=[40, 20, 20, 20]
    )
    check(scene, naturalness=0.4 + 0.2 * np.exp(-0.5))


def test_the_grey_range_ignores_the_outer_twentieth():
    ramp = bands(*[(level,) * 3 for level in range(200)], widths=1)
    assert image_features(ramp)["grey_range"] in (189, 190, 191)
    check(ramp, grey_levels=200)


def test_segments_under_a_twentieth_are_dropped():
    check(
        bands(BLUE, WHITE, RED, GREEN, BLACK, RED, widths=[35, 3, 30, 3, 19, 10]),
        **{"segment_count": 4, "segment_size_contrast": 0.25},
        **{"largest_segment_share": 0.35, "second_segment_share": 0.3},
        **{"largest_segment_hue_rank": 2, "second_segment_hue_rank": 1},
        **{"largest_segment_hue_count": 1, "largest_segment_image_hues": 1},
        **{"segment_hue_count_max": 1, "segment_hue_count_contrast": 1},
        **{"largest_segment_lightness": 0.5, "segment_lightness_contrast": 0.5},
        segment_lightness_sd=np.std([0.5, 0.5, 0, 0.5]),
    )


def test_a_gradient_is_one_segment_of_several_hues():
    pixels = bands(*map(hue, range(90)), WHITE, widths=[1] * 90 + [30])
    check(
        pixels,
        **{"segment_count": 2, "largest_segment_hue_count": 6, "second_segment_hue_rank": 0},
        **{"largest_segment_hue_contrast": 90, "segment_hue_contrast_sd": 45},
        **{"largest_segment_harmony_best": 0, "largest_segment_harmony_best_two": 0},
    )


def test_segments_of_flat_colour_match_scikit_image():
    cells = np.kron(np.random.default_rng(0).integers(3, size=(5, 5)), np.ones((20, 20), int))
    areas = np.bincount(measure.label(cells + 1, connectivity=1).ravel()) / cells.size
    check(
        np.array([RED, WHITE, BLUE], dtype=np.uint8)[cells],
        segment_count=(areas >= 0.05).sum(),
        largest_segment_share=areas.max(),
    )


def test_colour_and_texture_match_other_libraries():
    pixels = np.array(picture(1, (200, 150)))
    luma, saturation = color.rgb2yuv(pixels)[..., 0], color.rgb2hsv(pixels)[..., 1]
    lightness = cv2.cvtColor(pixels / np.float32(255), cv2.COLOR_RGB2HLS)[..., 1]
    edges = np.abs(ndimage.laplace(lightness, mode="nearest"))
    check(
        pixels,
        **{"luma_mean": luma.mean(), "luma_sd": luma.std(), "grey_sd": 255 * luma.std()},
        **{"saturation_mean": saturation.mean(), "saturation_sd": saturation.std()},
        **{"lightness_min": lightness.min(), "lightness_max": lightness.max()},
        contrast=lightness.std() / np.ptp(lightness),
        sharpness=(edges / (ndimage.uniform_filter(lightness, 5) + 0.05)).mean(),
        texture_contrast=255 * luma.std() / stats.kurtosis(luma.ravel(), fisher=False) ** 0.25,
    )


def test_coarseness_follows_the_size_of_the_grain():
    # No window differs about the very middle of a stripe, so that column in four counts as flat.
    stripes = bands(*[BLACK, WHITE] * 100, widths=4, height=40)
    assert image_features(stripes)["texture_coarseness"] == approx((3 * 4 + 32) / 4, rel=0.03)
    grain = np.random.default_rng(0).integers(256, size=(256, 256, 3), dtype=np.uint8)
    sized = [grain.repeat(size, 0)[:256].repeat(size, 1)[:, :256] for size in (1, 4, 8, 32)]
    assert (np.diff([image_features(pixels)["texture_coarseness"] for pixels in sized]) > 2).all()


def test_a_grid_has_direction_and_noise_has_none():
    stripes = bands(*[BLACK, WHITE] * 5, widths=10)
    noise = np.random.default_rng(0).integers(256, size=(100, 100, 3), dtype=np.uint8)
    assert image_features(stripes ^ stripes.swapaxes(0, 1))["texture_directionality"] > 0.75
    assert image_features(noise)["texture_directionality"] < 0.1


def test_each_dot_is_an_interest_point_and_stands_out():
    pixels = np.full((160, 160, 3), 255, dtype=np.uint8)
    for centre in [(40, 40), (120, 40), (80, 120)]:
        cv2.circle(pixels, centre, 5, BLACK, -1, cv2.LINE_AA)
    check(pixels, interest_points=3, salient_parts=3, background_parts=1)
    overlay = saliency_overlay(pixels)
    assert overlay[80, 10].max() < 100 and overlay[40, 47].min() > 200


def test_a_colour_as_bright_as_its_ground_stands_out():
    pixels = np.full((64, 64, 3), 76, dtype=np.uint8)
    pixels[14:18, 46:50] = RED
    assert ndimage.maximum_position(saliency_map(pixels)) == approx((15.5, 47.5), abs=2)


def test_saliency_features_of_a_bar_and_a_square():
    weights = np.zeros((10, 10))
    weights[:, 2], weights[4:6, 7:9] = 0.8, 1.0
    assert saliency_features(weights) == approx(
        {"background_share": 0.86, "background_parts": 2, "largest_background_share": 0.66}
        | {"salient_parts": 2, "largest_salient_share": 0.1, "largest_salient_weight": 0.8}
        | {"salient_scatter": 0.55, "salient_centre_distance": 0.25 + 0.3}
    )


def test_frontal_faces_are_counted_once(shared):
    portraits = sorted((shared / "data/faces").rglob("*.jpg"))[:6]
    found = [image_features(np.array(Image.open(path).convert("RGB"))) for path in portraits]
    assert np.median([f["frontal_faces"] + f["profile_faces"] for f in found]) == 1
    assert 0.03 < np.median([f["frontal_face_share"] for f in found]) < 0.5


def test_a_blank_picture_has_nothing_in_it():
    check(
        bands(GREY),
        **{"contrast": 0, "sharpness": 0, "texture_contrast": 0, "texture_directionality": 0},
        **{"texture_coarseness": 32, "interest_points": 0, "grey_range": 0, "hue_spread": 0},
        **{"segment_count": 1, "largest_segment_share": 1, "background_share": 1},
        **{"salient_parts": 0, "frontal_faces": 0, "profile_faces": 0, "profile_face_share": 0},
    )


@given(arrays(np.uint8, st.tuples(st.integers(1, 40), st.integers(1, 40), st.just(3))))
def test_any_picture_has_finite_features_that_mirroring_keeps(pixels):
    found, mirrored = image_features(pixels), image_features(pixels[:, ::-1])
    assert all(0 <= value < np.inf for value in found.values())
    assert all(value <= 1 + 1e-6 for name, value in found.items() if name.endswith("_share"))
    for name in ("colourfulness", "harmony_best", "hue_spread", "sharpness", "grey_range"):
        assert mirrored[name] == approx(found[name], rel=1e-3, abs=1e-3)
