"""Enhance one ad, and give the one verdict that the evidence holds."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.editor import Edit, FaceEditor
from adsee_engine.editing.paste import PasteEditor
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.mesh import Face
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.predictor import Lift, Predictor
from adsee_engine.search.candidates import search_as_paper, search_surface
from adsee_engine.search.genetic import PAPER, PAPER_LIGHT
from adsee_engine.search.request import Request
from adsee_engine.search.space import Space

_LEAST_LIFT = 0.002  # no test could ever show less
_NO_HELP = "No edit is expected to help."
_NONE_PASSED = "No edit passed the checks on identity, skin tone and distortion."


@dataclass(frozen=True)
class Enhancement:
    verdict: str  # recommended, worth_testing, keep_original or not_editable
    reason: str
    edit: Edit | None = None
    lift: Lift | None = None
    editor: str | None = None
    directions: tuple[str, ...] = ()


def enhance(
    creative: Creative,
    faces: Sequence[Face],
    original: AdFeatures,
    predictor: Predictor,
    request: Request,
) -> Enhancement:
    try:
        if request.procedure == "fast":
            return _fast(
                FaceEditor(creative.pixels, faces, alpha=creative.alpha),
                original,
                predictor,
                request,
            )
        return _as_paper(PasteEditor(creative.pixels, faces), original, predictor, request)
    except EditRefusedError as refusal:
        return Enhancement("not_editable", str(refusal))


def judge(edit: Edit, lift: Lift) -> Enhancement:
    """The verdict on the best edit that a search found."""
    if lift.lift < _LEAST_LIFT:
        return Enhancement("keep_original", _NO_HELP)
    if lift.low > 0:
        reason = "Ads that the search never saw also point to a lift. Confirm it with a test."
        return Enhancement("recommended", reason, edit, lift)
    reason = "This is the best edit found, but your data cannot yet confirm that it helps."
    return Enhancement("worth_testing", reason, edit, lift)


def _fast(
    editor: FaceEditor, original: AdFeatures, predictor: Predictor, request: Request
) -> Enhancement:
    wanted = np.isin(editor.directions, request.directions)
    space = Space.of(editor, request.strength, wanted)
    if not space.genes:
        raise EditRefusedError(editor.refusal(wanted))
    if not predictor.informative:
        result = _varied(editor, space, request.seed)
    elif best := search_surface(editor, space, original, predictor, seed=request.seed):
        result = judge(best.edit, predictor.judged_lift(original, best.features))
        if best.gain <= 0:
            result = Enhancement("keep_original", _NO_HELP)
    else:
        result = Enhancement("keep_original", _NONE_PASSED)
    return replace(result, editor=editor.name, directions=editor.directions)


def _varied(editor: FaceEditor, space: Space, seed: int) -> Enhancement:
    """One direction at a time, drawn by the picture, so that a test can tell them apart."""
    random = np.random.default_rng([seed, zlib.crc32(editor.pixels.tobytes())])
    for direction in random.permutation(np.flatnonzero(space.free.any(axis=0))):
        coefficients = np.zeros(space.free.shape)
        coefficients[:, direction] = random.choice([-1, 1]) * space.strength
        coefficients = space.natural(coefficients) * space.free
        if np.abs(coefficients).max() < space.strength / 2:
            continue
        try:
            edit = editor.edit(coefficients)
        except EditRefusedError:
            continue
        reason = "No model beats the category mean yet, so this is a safe edit to learn from."
        return Enhancement("worth_testing", reason, edit)
    return Enhancement("keep_original", _NONE_PASSED)


def _as_paper(
    editor: PasteEditor, original: AdFeatures, predictor: Predictor, request: Request
) -> Enhancement:
    settings = PAPER if request.procedure == "paper" else PAPER_LIGHT
    best = search_as_paper(editor, settings, original, predictor, seed=request.seed)
    return Enhancement(
        "worth_testing",
        editor.warning,
        best.edit,
        predictor.judged_lift(original, best.features) if predictor.informative else None,
        editor.name,
        editor.directions,
    )
