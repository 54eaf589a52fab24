from dataclasses import replace

import numpy as np
import pytest

from adsee_engine.editing.generator import face_generator
from adsee_engine.editing.paste import PasteEditor
from adsee_engine.errors import InputError
from adsee_engine.faces.names import MEASURES
from adsee_engine.features.record import WIDTHS, AdFeatures
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.lessons import Slopes
from adsee_engine.prediction.predictor import Ensemble, Predictor
from adsee_engine.prediction.ridge import Posterior, Ridge
from adsee_engine.search import enhance as enhancing
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
from adsee_engine.search.space import Space
from adsee_engine.search.surface import probe_surface
from adsee_engine.settings import DEFAULTS, Settings
from tests.editing.asking import changes, editor_for

SMILE_ALONE = np.eye(WIDTHS["measures"])[0]


def advisor(*, guide=0.1, judge=0.1, doubt=0.01):
    """Models that care for the smile alone, by these amounts."""
    design = Design([""], {"face_latents": np.zeros(200)}, {"face_latents": np.ones(200)})
    guiding = Ensemble([Ridge({"measures": guide * SMILE_ALONE}, -4.0)], [])
    unsure = doubt**2 * np.eye(len(SMILE_ALONE))
    judging = Posterior(Ridge({"measures": judge * SMILE_ALONE}, -4.0), unsure, 200)
    return Advisor(Predictor(design, guiding, 0.0, True, guiding, judging, True))


def with_tests(known, **slopes):
    """Tests measured these slopes to within 0.01."""
    precision = np.diag([1e4 * (name in slopes) for name in MEASURES])
    measured = Slopes(precision, precision @ changes(**slopes)[0])
    return replace(known, tests=measured)


@pytest.fixture(scope="module")
def ad(ad_picture):
    return editor_for(ad_picture(0)), Original.read(ad_picture(0), AdFeatures.of([""]), DEFAULTS)


def test_the_search_follows_the_guide_and_the_lift_comes_from_the_final_pixels(ad):
    result = enhancing.enhance(*ad, advisor(judge=0.2), Request())
    assert result.verdict == "recommended"
    assert result.edit.coefficients[0, 0] > 0.7
    smiled = (ad[1].with_pixels(result.edit.pixels).measures - ad[1].features.measures)[0, 0]
    assert result.lift.lift == pytest.approx(np.expm1(0.2 * smiled), rel=1e-3)


def test_no_default_search_changes_the_light(ad):
    result = enhancing.enhance(*ad, with_tests(Advisor(None), light=0.3, smile=0.05), Request())
    assert result.edit.coefficients.tolist() == changes(smile=1).tolist()


def test_an_unsure_judge_makes_it_worth_testing(ad):
    result = enhancing.enhance(*ad, advisor(doubt=0.2), Request(("smile",), strength=0.5))
    assert result.verdict == "worth_testing"
    assert result.lift.low < 0 < result.lift.lift
    assert result.edit.coefficients.tolist() == changes(smile=0.5).tolist()


def test_an_edit_that_mixes_directions_gets_a_wider_interval_for_the_same_error(ad):
    original = ad[1].features
    edited = replace(original, measures=original.measures + SMILE_ALONE)
    alone, mixed = (
        advisor(judge=0, doubt=0.02).lift(original, edited, asked).high
        for asked in (changes(smile=1), np.ones((1, len(MEASURES))))
    )
    assert np.log1p([alone, mixed]) / 0.02 == pytest.approx([2.73, 3.94], rel=0.03)


def test_a_plainer_edit_that_can_be_confirmed_replaces_a_mix_that_cannot(ad):
    precision = np.diag([1 / 0.03**2, 0, 0, 1 / 0.03**2, 0, 0, 0, 0])
    results = [
        enhancing.enhance(*ad, Advisor(None, Slopes(precision, precision @ slopes[0])), Request())
        for slopes in (changes(smile=0.1, pitch=-0.02), changes(smile=0.2, pitch=-0.1))
    ]
    assert [result.verdict for result in results] == ["recommended"] * 2
    assert [np.count_nonzero(result.edit.coefficients) for result in results] == [1, 2]


def test_latents_are_probed_only_for_a_guide_that_uses_them_and_nothing_else_changes(ad):
    editor, original = ad
    space = Space(changes(smile=1) > 0, 1.0)
    plain, fast = (probe_surface(editor, space, original, latents=each) for each in (True, False))
    assert np.array_equal(plain.slopes["measures"], fast.slopes["measures"])
    assert plain.slopes["face_latents"].any()
    heeding = Ensemble([Ridge({"face_latents": np.full(200, 0.01)}, 0.0)], [])
    assert Advisor(replace(advisor().predictor, guide=heeding)).heeds_latents
    assert not advisor().heeds_latents


def test_the_original_is_kept_when_the_judge_disagrees_with_the_guide(ad):
    result = enhancing.enhance(*ad, advisor(judge=-0.1), Request(("smile",)))
    assert (result.verdict, result.edit, result.lift) == ("keep_original", None, None)


def test_what_tests_measured_overrules_both_guide_and_judge(ad):
    result = enhancing.enhance(*ad, with_tests(advisor(), smile=-0.08), Request(("smile",)))
    assert (result.verdict, result.edit.coefficients[0, 0]) == ("recommended", -1)
    assert result.lift.lift == pytest.approx(np.expm1(0.08), abs=0.005)


def test_tests_that_agree_with_the_judge_narrow_its_interval(ad):
    alone, both = (
        enhancing.enhance(*ad, known, Request(("smile",))).lift
        for known in (advisor(doubt=0.05), with_tests(advisor(doubt=0.05), smile=0.08))
    )
    assert both.high - both.low < (alone.high - alone.low) / 3
    assert both.low < np.expm1(0.08) < both.high


def test_with_nothing_known_edits_vary_and_claim_no_lift(ad):
    results = [enhancing.enhance(*ad, Advisor(None), Request(seed=seed)) for seed in range(3)]
    assert {(result.verdict, result.lift) for result in results} == {("worth_testing", None)}
    assert len({result.edit.coefficients.tobytes() for result in results}) > 1


def test_the_papers_procedure_is_marked_never_recommended_and_can_hold_directions(ad, monkeypatch):
    short = replace(enhancing.PAPER_LIGHT, population=4, generations=2, parents=2)
    monkeypatch.setattr(enhancing, "PAPER_LIGHT", short)
    paste = PasteEditor(ad[0].pixels, ad[0].faces, face_generator())
    original = replace(ad[1], settings=Settings(procedure="paper-light"))
    result = enhancing.enhance(paste, original, advisor(), Request(("sefa2", "sefa20")))
    assert (result.verdict, result.editor) == ("worth_testing", "paper-paste")
    assert np.flatnonzero(result.edit.coefficients).tolist() == [1, 19]
    assert "replaces the person" in result.reason


def test_the_surface_agrees_with_exact_features_and_learns_from_them(ad):
    editor, original = ad
    surface = probe_surface(editor, Space(editor.allowed, 1.0), original)
    together = changes(smile=0.8, eyes=-0.5, brow=0.3, pitch=0.5, yaw=-0.4)
    for alone in np.diag(together[0])[:5, None]:
        exact = original.with_pixels(editor.render(alone))
        errors = np.abs(surface.features(alone).measures - exact.measures)[0]
        assert errors[:5].max() < 0.1
        assert errors[5:].max() < 0.15  # a tenth of a unit of gaze is a fifth of a pixel

    # How directions interact, and the image embedding, are learned from exact scores only.
    exact = original.with_pixels(editor.render(together))
    mended = surface.corrected(together, [exact]).features(together)
    assert mended.measures == pytest.approx(exact.measures, abs=0.03)
    before, after = (np.abs(f.image - exact.image).sum() for f in (original.features, mended))
    assert after < 0.1 * before


@pytest.mark.parametrize(
    "options",
    [
        {"directions": ()},
        {"directions": ("age",)},
        {"strength": float("nan")},
        {"seed": -1},
        {"editor": "brush"},
    ],
)
def test_a_bad_request_is_refused(options):
    with pytest.raises(InputError):
        Request(**options)
