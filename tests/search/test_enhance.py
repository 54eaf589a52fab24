import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.errors import InputError
from adsee_engine.features.pictures import picture_features
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.predictor import Ensemble, Predictor
from adsee_engine.prediction.ridge import Posterior, Ridge
from adsee_engine.search import enhance as enhancing
from adsee_engine.search.candidates import edited_features
from adsee_engine.search.request import Request
from adsee_engine.search.space import Space
from adsee_engine.search.surface import probe_surface


def taste(smile):
    return Ridge({"measures": np.array([smile, 0, 0, 0, 0, 0])}, -4.0)


def predictor(*, guide=0.1, judge=0.1, doubt=0.01, informative=True):
    """Models that care for the smile alone, by these amounts."""
    design = Design([""], {"face_latents": np.zeros(200)}, {"face_latents": np.ones(200)})
    guiding = Ensemble([taste(guide)], [])
    judging = Posterior(taste(judge), doubt**2 * np.eye(6), 200)
    return Predictor(design, guiding, 0.0, informative, guiding, judging)


@pytest.fixture(scope="module")
def ad(ad_picture):
    Image.fromarray(ad_picture(0)).save(file := io.BytesIO(), "PNG")
    creative = decode(file.getvalue(), name="ad.png")
    found = picture_features([creative.pixels])
    return creative, found.faces[0], AdFeatures.of([""], **found.parts)


def test_the_search_follows_the_guide_and_the_lift_comes_from_the_final_pixels(ad):
    result = enhancing.enhance(*ad, predictor(judge=0.2), Request())
    assert result.verdict == "recommended"
    assert result.edit.coefficients[0, 0] > 0.7
    smiled = (edited_features(ad[2], result.edit.pixels).measures - ad[2].measures)[0, 0]
    assert result.lift.lift == pytest.approx(np.expm1(0.2 * smiled), rel=1e-3)


def test_an_unsure_judge_makes_it_worth_testing(ad):
    result = enhancing.enhance(*ad, predictor(doubt=0.2), Request(("smile",), strength=0.5))
    assert result.verdict == "worth_testing"
    assert result.lift.low < 0 < result.lift.lift
    assert result.edit.coefficients.tolist() == [[0.5, 0, 0, 0, 0]]


def test_the_original_is_kept_when_the_judge_disagrees_with_the_guide(ad):
    result = enhancing.enhance(*ad, predictor(judge=-0.1), Request(("smile",)))
    assert (result.verdict, result.edit, result.lift) == ("keep_original", None, None)


def test_without_a_useful_model_edits_vary_and_claim_no_lift(ad):
    results = [
        enhancing.enhance(*ad, predictor(informative=False), Request(seed=seed))
        for seed in range(3)
    ]
    assert {(result.verdict, result.lift) for result in results} == {("worth_testing", None)}
    assert len({result.edit.coefficients.tobytes() for result in results}) > 1


def test_an_ad_without_a_face_is_not_editable(ad):
    result = enhancing.enhance(ad[0], [], ad[2], predictor(), Request())
    assert (result.verdict, result.reason) == ("not_editable", "No face was found.")


def test_the_papers_procedure_is_marked_and_never_recommended(ad, monkeypatch):
    short = replace(enhancing.PAPER_LIGHT, population=4, generations=2, parents=2)
    monkeypatch.setattr(enhancing, "PAPER_LIGHT", short)
    result = enhancing.enhance(*ad, predictor(), Request(procedure="paper-light"))
    assert (result.verdict, result.editor) == ("worth_testing", "paper-paste")
    assert result.edit.coefficients.shape == (1, 20)
    assert "replaces the person" in result.reason


def test_the_surface_agrees_with_exact_features_and_learns_from_them(ad):
    creative, faces, original = ad
    editor = FaceEditor(creative.pixels, faces)
    surface = probe_surface(editor, Space(editor.allowed, 1.0), original)
    together = np.array([[0.8, -0.5, 0.3, 0.5, -0.4]])
    for alone in np.diag(together[0])[:, None]:
        exact = edited_features(original, editor.render(alone))
        assert surface.features(alone).measures == pytest.approx(exact.measures, abs=0.1)

    # How directions interact, and the image embedding, are learned from exact scores only.
    exact = edited_features(original, editor.render(together))
    mended = surface.corrected(together, [exact]).features(together)
    assert mended.measures == pytest.approx(exact.measures, abs=0.03)
    assert (
        np.abs(mended.image - exact.image).sum() < 0.1 * np.abs(original.image - exact.image).sum()
    )


@pytest.mark.parametrize(
    "options",
    [{"directions": ()}, {"directions": ("age",)}, {"strength": float("nan")}, {"seed": -1}],
)
def test_a_bad_request_is_refused(options):
    with pytest.raises(InputError):
        Request(**options)
