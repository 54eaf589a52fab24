"""One search over every kind of variant that an ad allows, and the few that are proposed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.editing.cover import NO_VIDEO, better_cover
from adsee_engine.editing.editor import MOVING
from adsee_engine.editing.face.guard import picture_refusal
from adsee_engine.editing.kinds import FACE, KINDS, picture_editor
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import COVER, NO_BASIS, Changes, Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.mesh import Face
from adsee_engine.features.layout.record import Layout
from adsee_engine.features.record import AdFeatures
from adsee_engine.platforms.formats import FEED_WIDTH
from adsee_engine.prediction.creative.predictor import Predictor
from adsee_engine.prediction.effects.model import EffectModel
from adsee_engine.prediction.effects.tests import Pair
from adsee_engine.search.alternatives import first_not_rejected
from adsee_engine.search.evolving import Search
from adsee_engine.search.picking import Picking
from adsee_engine.search.request import Request
from adsee_engine.search.verdicts import prepare_search
from adsee_engine.settings import Settings

MOST_VARIANTS = 3
_NOTICED_FACE = 36  # pixels wide, in a feed


@dataclass(frozen=True)
class AdToVary:
    creative: Creative
    known: AdFeatures  # what no variant changes
    layout: Layout | None = None  # needed for every kind but the face
    brand: Brand = field(default_factory=Brand)
    rejected: Sequence[Changes] = ()
    video: VideoFile | None = None
    faces: Sequence[Face] | None = None  # if they have been looked for


def propose(
    ad: AdToVary,
    predictor: Predictor | None,
    pairs: Sequence[Pair],
    settings: Settings,
    request: Request,
) -> list[Variant]:
    """The best first, or else one verdict that says why there is none."""
    if ad.video and COVER in request.kinds_under(settings):
        return [better_cover(ad.video, ad.rejected)]
    kinds = request.picture_kinds_under(settings)
    if not (ad.creative.still and kinds):
        return [Variant(verdict="not_editable", reason=MOVING if kinds else NO_VIDEO)]
    procedure, found = partial(settings.part("procedure"), seed=request.seed), {}
    for kind in kinds:
        try:
            search = _search(kind, ad, predictor, pairs, settings, request)
            found[kind] = within_brand(first_not_rejected(search, procedure), ad)
        except EditRefusedError as refusal:
            found[kind] = Variant(kind=kind, verdict="not_editable", reason=str(refusal))
    return chosen(found, is_face_noticed=not ad.layout or is_face_noticed(ad.layout))


def chosen(found: Mapping[str, Variant], *, is_face_noticed: bool) -> list[Variant]:
    """From the best of each kind. Evidence comes before ideas, and a face edit is always there."""

    def order(variant: Variant) -> tuple[bool, bool, float]:
        is_slight = variant.kind == FACE and not is_face_noticed
        return is_slight, variant.basis == NO_BASIS, -variant.promise

    made = sorted((variant for variant in found.values() if variant.changes), key=order)
    if not made:
        return [_none_made(found)]
    faces = [variant for variant in made if variant.kind == FACE]
    others = [variant for variant in made if variant.kind != FACE][: MOST_VARIANTS - len(faces)]
    best_first = sorted(faces + others, key=order)
    return [replace(variant, place=place) for place, variant in enumerate(best_first, start=1)]


def is_face_noticed(layout: Layout) -> bool:
    """A picture that is narrower than a feed is shown at its own size."""
    widest = max((face.width for face in layout.faces), default=0)
    return widest * min(FEED_WIDTH / layout.width, 1) >= _NOTICED_FACE


def within_brand(variant: Variant, ad: AdToVary) -> Variant:
    """The picture editors see to this themselves."""
    is_face_edit = variant.kind == FACE and variant.changes
    if is_face_edit and (
        fault := ad.brand.broken_by(ad.creative.pixels, np.asarray(variant.pixels))
    ):
        raise EditRefusedError(fault)
    return variant


def _search(
    kind: str,
    ad: AdToVary,
    predictor: Predictor | None,
    pairs: Sequence[Pair],
    settings: Settings,
    request: Request,
) -> Search:
    if kind == FACE:
        if ad.layout and (refusal := picture_refusal(len(ad.layout.faces))):
            raise EditRefusedError(refusal)
        return prepare_search(
            ad.creative, ad.known, predictor, pairs, settings, request, ad.rejected, ad.faces
        )
    assert ad.layout
    editor = picture_editor(kind, ad.creative, settings, ad.layout, ad.brand)
    searches = len(request.picture_kinds_under(settings))
    effects = EffectModel(editor.change_names, predictor, pairs, ad.known.category[0], searches)
    return Picking(editor, ad.known, effects, ad.rejected)


def _none_made(found: Mapping[str, Variant]) -> Variant:
    """The original is kept if any editor could look at it."""
    first = min(found.values(), key=lambda variant: variant.verdict != "keep_original")
    if len(found) == 1:
        return first
    reasons = (f"{KINDS[kind].label}: {variant.reason}" for kind, variant in found.items())
    return replace(first, reason="\n".join(reasons))
