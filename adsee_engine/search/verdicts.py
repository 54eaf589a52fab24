"""Search one kind of variant for one ad, and give the verdict that the evidence holds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.variant import NO_BASIS, Changes, Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.find import found_again
from adsee_engine.faces.mesh import Face
from adsee_engine.features.pictures import picture_features
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.creative.predictor import Predictor, changeable_parts
from adsee_engine.prediction.effects.model import EffectModel
from adsee_engine.prediction.effects.tests import Pair
from adsee_engine.search.alternatives import NOTHING_ELSE
from adsee_engine.search.evolving import Finalist, Search
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings

_NEARLY_AS_GOOD = 0.7
_LEANS = 0.4  # of an interval's half-width, which makes a gain about nine times as likely as a loss
_HARM = -0.01  # in log click rate
_NO_HELP = "No variant is expected to help."
_TO_LEARN = "This is an idea to test. Nothing in your data says yet that it will help."
_SOURCES = {"history": "Your past ads", "tests": "Your tests"}


def prepare_search(
    creative: Creative,
    known: AdFeatures,
    predictor: Predictor | None,
    pairs: Sequence[Pair],
    settings: Settings,
    request: Request,
    rejected: Sequence[Changes] = (),
    faces: Sequence[Face] | None = None,
) -> Search:
    """Of its faces. What can change is read afresh, on the device that will read the variants."""
    editor = settings.editor_class()(creative, settings, faces)
    in_place = partial(found_again, faces=editor.faces)  # as for the variants, so no bias creeps in
    found = picture_features([creative.pixels], settings, changeable_parts(predictor), in_place)
    searches = len(request.picture_kinds_under(settings))
    effects = EffectModel(editor.names, predictor, pairs, known.category[0], searches)
    original = known.varied(**found.parts)
    return Search(editor, original, effects, request.directions, request.strength, rejected)


def search_quickly(search: Search, seed: int) -> Variant:
    """What the evidence favours, or failing that an idea."""
    if not search.genes:
        raise EditRefusedError(
            search.editor.refusal(search.wanted) or "This editor makes none of those changes."
        )
    best = search.best(seed=seed) if search.effects.has_evidence else None
    return (best and _decide(search, best)) or _idea(search, seed)


def _decide(search: Search, best: Finalist) -> Variant | None:
    """The verdict on a search's best, or on a plainer variant that the data can confirm."""
    result, sizes = _verdict(search, best), search.editor.applied(best.variant)
    if (result and result.verdict == "recommended") or len(best.variant.changes) < 2:
        return result
    by_name = search.editor.by_name
    largest = np.sign(sizes) * (by_name[:, (np.abs(sizes) @ by_name).argmax()] > 0)
    plainer = search.attempt(search.strength * largest[search.free])
    if plainer and search.gain(plainer) >= _NEARLY_AS_GOOD * search.gain(best):
        second = _verdict(search, plainer)
        is_usable = not search.was_rejected(search.editor.applied(plainer.variant))
        if second and is_usable and (not result or second.verdict == "recommended"):
            return second
    return result


def _verdict(search: Search, best: Finalist) -> Variant | None:
    """A lift is shown only if it survives having been searched for."""
    variant = replace(best.variant, promise=search.gain(best))
    # The history steers only by what is already clear in it, so its word need only agree.
    least = 0 if variant.basis == "history" else _LEANS
    if variant.promise < search.least_gain or _leaning(variant) <= least:
        return None
    source = _SOURCES[variant.basis]
    if (variant.low or 0) > 0:
        reason = f"{source} show a lift, by more than a search finds by chance. Test to confirm it."
        return replace(variant, verdict="recommended", reason=reason)
    reason = f"{source} lean this way, but not by enough to promise a lift."
    return replace(_without_lift(variant), reason=reason)


def _without_lift(variant: Variant) -> Variant:
    return replace(variant, predicted_lift=None, low=None, high=None)


def _leaning(variant: Variant) -> float:
    """Its interval's middle over its half-width. Beyond 1 to either side, zero is ruled out."""
    low, high = np.log1p([variant.low or 0, variant.high or 0])
    return float((high + low) / (high - low)) if high > low else 0.0


def _idea(search: Search, seed: int) -> Variant:
    """The first that passes its guard, and that no evidence speaks against."""
    reason = "Nothing in this ad calls for it."
    for sizes, call in search.ideas(seed):
        if search.was_rejected(sizes):
            reason = NOTHING_ELSE
            continue
        try:
            if not search.effects.has_evidence:
                return replace(search.editor.apply(sizes), reason=_TO_LEARN, promise=call)
            made = search.finalist(sizes)
        except EditRefusedError as refusal:
            reason = str(refusal)
            continue
        if search.gain(made) > _HARM and _leaning(made.variant) > -_LEANS:
            unclaimed = _without_lift(made.variant)
            return replace(unclaimed, basis=NO_BASIS, reason=_TO_LEARN, promise=call)
        reason = _NO_HELP
    return search.kept(reason)
