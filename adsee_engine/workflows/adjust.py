"""Adjust an ad by hand. The process that answers keeps the picture prepared meanwhile."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from adsee_engine.creatives import Creative, encode, thumbnail
from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.editing.colour.editor import ColourEditor
from adsee_engine.editing.colour.names import hex_of, parse_colour
from adsee_engine.editing.editor import Control, Editor
from adsee_engine.editing.face.eyes import looking_at
from adsee_engine.editing.face.rig import RiggedPicture
from adsee_engine.editing.kinds import FACE, picture_editor
from adsee_engine.editing.picture.base import PictureEditor
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.record import AdFeatures, Parts
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows.creatives import SCREEN_SIDE, load_creative
from adsee_engine.workflows.enhance import SearchBasis
from adsee_engine.workflows.layouts import known_layouts, layout_of
from adsee_engine.workflows.variants import find_ad, saving
from db.workspace import Workspace

if TYPE_CHECKING:
    from adsee_engine.editing.face.editor import MeshEditor
    from adsee_engine.search.evolving import Search

# Whoever adjusts can see the predicted lift and chase it, so it no longer confirms anything.
REASON = "Steered by hand, so only a test can confirm that it helps."
_DRAFT_SIDE = 700


class Sliders(NamedTuple):
    controls: Sequence[Control]
    drafter: RiggedPicture | PictureEditor  # at the screen's size, and in need of no model
    at_camera: Sequence[dict[str, float]] = ()  # the sizes at which each face looks at the camera
    suggested: Sequence[float] = ()
    colours: Sequence[str] = ()  # that a backdrop or a button can take

    def draft(self, sizes: Sequence[float], colour: str | None = None) -> bytes:
        """An unchecked JPEG, so that a page can follow a control at once."""
        return thumbnail(self.drafter.render(_asked(self.drafter, sizes, colour)), side=SCREEN_SIDE)


class Adjusted(NamedTuple):
    variant: Variant
    jpeg: bytes
    notes: list[str]
    simulated: bool


def sliders_for(
    workspace: Workspace, *, ad_id: str, kind: str = FACE, editor: str | None = None
) -> Sliders:
    basis = SearchBasis.read(workspace, Request(editor=editor, kinds=[kind], procedure="fast"))
    task = basis.task(workspace, find_ad(workspace, ad_id))
    _, made = _prepared(workspace, task.picture.digest, basis.settings, kind, task.brand)
    if not isinstance(made, PictureEditor):
        scale = min(SCREEN_SIDE / max(made.pixels.shape[:2]), 1)
        at_camera = [looking_at(face, None) for face in made.faces]
        return Sliders(made.controls, made.rigged.scaled(scale), at_camera)
    small = Creative.of(shrunk(made.pixels, _DRAFT_SIDE))
    drafter = type(made)(small, basis.settings, made.layout, task.brand)
    with suppress(EditRefusedError):  # what it works out on first use then travels with it
        drafter.render(np.array([control.high for control in drafter.controls]))
    suggested = next((idea.sizes.tolist() for idea in made.ideas()), ())
    choices = made.choices if isinstance(made, ColourEditor) else ()
    return Sliders(made.controls, drafter, (), suggested, [hex_of(c.colour) for c in choices])


def adjust(
    workspace: Workspace,
    *,
    ad_id: str,
    kind: str = FACE,
    editor: str | None = None,
    sizes: Sequence[float] = (),
    colour: str | None = None,
    save: bool = False,
) -> Adjusted:
    """Without `save`, nothing is written, and it is exactly what saving would store."""
    request = Request(editor=editor, kinds=[kind], procedure="fast")
    ad, basis = find_ad(workspace, ad_id), SearchBasis.read(workspace, request)
    task = basis.task(workspace, ad)
    creative, made = _prepared(workspace, task.picture.digest, basis.settings, kind, task.brand)
    asked = _asked(made, sizes, colour)
    if search := _scoring(made, task.known, basis):
        variant, notes = search.finalist(asked).variant, []
    else:
        variant = made.apply(asked)
        notes = ["There is no score until a model or a test shows what earns clicks."]
    pixels, model = np.asarray(variant.pixels), basis.model
    if fault := task.brand.broken_by(creative.pixels, pixels, kind=kind):
        raise EditRefusedError(fault)
    model_id = model.id if model else None
    variant = replace(variant, pixels=None, reason=REASON, origin="manual", model_id=model_id)
    if save:
        record = saving(workspace, ad, variant, encode(creative, pixels))
        with workspace.write() as connection:
            variant = replace(variant, id=record(connection))
    jpeg, simulated = thumbnail(pixels, side=SCREEN_SIDE), (model or ad).simulated
    return Adjusted(variant, jpeg, made.notes(asked, variant) + notes, simulated)


def _asked(
    editor: Editor | RiggedPicture, sizes: Sequence[float], colour: str | None
) -> np.ndarray:
    if colour and isinstance(editor, ColourEditor):
        return editor.sizes_for(parse_colour(colour))
    return np.array(sizes)


def _scoring(
    editor: "MeshEditor | PictureEditor", known: AdFeatures, basis: SearchBasis
) -> "Search | None":
    """None where nothing shows what a change earns."""
    from adsee_engine.prediction.creative.predictor import changeable_parts
    from adsee_engine.prediction.effects.model import EffectModel
    from adsee_engine.search.evolving import Search
    from adsee_engine.search.picking import Picking

    effects = EffectModel(editor.change_names, basis.predictor, basis.pairs, known.category[0])
    if not effects.has_evidence:
        return None
    if isinstance(editor, PictureEditor):
        return Picking(editor, known, effects)
    parts = _changeable(editor, changeable_parts(basis.predictor))
    return Search(editor, known.varied(**parts), effects)


@lru_cache(maxsize=6)
def _prepared(
    workspace: Workspace, digest: str, settings: Settings, kind: str, brand: Brand
) -> tuple[Creative, "MeshEditor | PictureEditor"]:
    creative = load_creative(workspace, digest)
    if kind == FACE:
        faces = workspace.query(known_layouts, [digest])[digest].faces
        return creative, settings.part("editor")(creative, settings, faces)
    editor = picture_editor(kind, creative, settings, layout_of(workspace, digest), brand)
    if not editor.allowed.any():
        raise EditRefusedError(editor.refusal(~editor.allowed))
    return creative, editor


@lru_cache(maxsize=4)
def _changeable(editor: "MeshEditor", parts: tuple[str, ...]) -> Parts:
    from adsee_engine.features.pictures import picture_features

    return picture_features([editor.pixels], editor.settings, parts).parts
