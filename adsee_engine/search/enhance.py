"""Enhance one ad, and give the one verdict that the evidence holds."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from adsee_engine.editing.editor import Edit, FaceEditor
from adsee_engine.errors import EditRefusedError, ModelUnavailableError
from adsee_engine.search.advisor import Advisor, Lift, pasted_lift
from adsee_engine.search.candidates import (
    Candidate,
    Goal,
    search_as_paper,
    search_surface,
    try_edit,
)
from adsee_engine.search.genetic import PAPER, PAPER_LIGHT
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
from adsee_engine.search.space import Space

if TYPE_CHECKING:
    from adsee_engine.editing.paste import PasteEditor

_LEAST_LIFT = 0.002  # no test could ever show less
_NEARLY_AS_GOOD = 0.7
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
    editor: "FaceEditor | PasteEditor", original: Original, advisor: Advisor, request: Request
) -> Enhancement:
    """Raises EditRefusedError when none of the directions asked for is possible."""
    wanted = np.isin(editor.directions, request.directions)
    if isinstance(editor, FaceEditor):
        result = _fast(editor, wanted, original, advisor, request)
    else:
        result = _as_paper(editor, wanted, original, advisor, request)
    return replace(result, editor=editor.name, directions=editor.directions)


def decide(
    best: Candidate,
    goal: Goal,
    original: Original,
    attempt: Callable[[np.ndarray], Candidate | None],
) -> Enhancement:
    """The verdict on a search's best edit, or on a plainer one that the data can confirm.

    `attempt` makes the edit that moves as far as is allowed with these (faces, directions) signs.
    """
    result, sizes = _judge(best, goal, original), np.abs(best.edit.coefficients).sum(axis=0)
    if result.verdict != "worth_testing" or np.count_nonzero(sizes) < 2:
        return result
    plainer = attempt(np.sign(best.edit.coefficients) * (np.arange(len(sizes)) == sizes.argmax()))
    if plainer and goal.value(plainer) >= _NEARLY_AS_GOOD * goal.value(best):
        second = _judge(plainer, goal, original)
        return second if second.verdict == "recommended" else result
    return result


def _judge(best: Candidate, goal: Goal, original: Original) -> Enhancement:
    lift = goal.advisor.lift(original.features, best.features, best.edit.coefficients)
    if goal.value(best) <= 0 or lift.lift < _LEAST_LIFT:
        return Enhancement("keep_original", _NO_HELP)
    if lift.low > 0:
        reason = (
            "Your data shows a lift, by more than a search finds by chance. Test to confirm it."
        )
        return Enhancement("recommended", reason, best.edit, lift)
    reason = "This is the best edit found, but your data cannot yet confirm that it helps."
    return Enhancement("worth_testing", reason, best.edit, lift)


def _fast(
    editor: FaceEditor, wanted: np.ndarray, original: Original, advisor: Advisor, request: Request
) -> Enhancement:
    space = Space.of(editor, request.strength, wanted)
    if not space.genes:
        raise EditRefusedError(
            editor.refusal(wanted) or "SeFa's directions need the paper's paste."
        )
    if not advisor.steers:
        return _varied(editor, space, request.seed)
    best, goal = search_surface(editor, space, original, advisor, seed=request.seed)
    if best is None:
        return Enhancement("keep_original", _NONE_PASSED)

    def attempt(signs: np.ndarray) -> Candidate | None:
        return try_edit(editor, space.natural(space.strength * signs), original)

    return decide(best, goal, original, attempt)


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
        reason = "Nothing shows yet which faces earn clicks, so this is a safe edit to learn from."
        return Enhancement("worth_testing", reason, edit)
    return Enhancement("keep_original", _NONE_PASSED)


def _as_paper(
    editor: "PasteEditor",
    wanted: np.ndarray,
    original: Original,
    advisor: Advisor,
    request: Request,
) -> Enhancement:
    if advisor.predictor is None:
        raise ModelUnavailableError("The paper's search needs a model. Run `adsee train` first.")
    schedule = PAPER if original.settings.procedure == "paper" else PAPER_LIGHT
    free = editor.allowed & (wanted if wanted.any() else True)
    best = search_as_paper(editor, schedule, free, original, advisor, seed=request.seed)
    lift = pasted_lift(advisor.predictor, original.features, best.features)
    known = advisor.predictor.steers
    return Enhancement("worth_testing", editor.warning, best.edit, lift if known else None)
