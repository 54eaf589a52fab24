"""Edits steered by hand. The interactive worker keeps the picture prepared between moves."""

import base64
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache

import numpy as np

from adsee_engine.creatives import Creative, thumbnail
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.editing.guard import MOVING
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.find import find_faces
from adsee_engine.features.record import AdFeatures
from adsee_engine.search.candidates import edited_features
from adsee_engine.search.enhance import Enhancement
from adsee_engine.workflows.creatives import SCREEN_SIDE, load_creative
from adsee_engine.workflows.enhance import store_enhancement
from adsee_engine.workflows.features import features_of
from adsee_engine.workflows.job_kinds import Options, Save
from adsee_engine.workflows.predictors import load_predictor
from db.queries.features import AdContent, ad_contents
from db.queries.models import ActiveModel, active_model
from db.workspace import Workspace

# Whoever steers can see the judge's score and chase it, so it no longer confirms anything.
VERDICT, REASON = "worth_testing", "Steered by hand, so only a test can confirm that it helps."


@dataclass(frozen=True)
class _Steered:
    ad: AdContent
    creative: Creative
    model: ActiveModel | None
    result: Enhancement
    note: str


def prepare(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """Answers, for each face, why any direction cannot move. It also warms the models up."""
    ad, _ = _look_up(workspace, options)
    creative, editor = _editor(workspace, str(ad.creative_hash))
    edited_features(_features(workspace, ad), creative.pixels)
    return lambda _connection: [face.refusals for face in editor.faces]


def preview(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """Exactly the pixels and the score that saving would store."""
    steered = _steer(workspace, options)
    edit, lift = steered.result.edit, steered.result.lift
    jpeg = thumbnail(edit.pixels if edit else steered.creative.pixels, side=SCREEN_SIDE)
    return lambda _connection: {
        "jpeg": base64.b64encode(jpeg).decode(),
        "lift": lift and asdict(lift),
        "simulated": bool(steered.model and steered.model.simulated),
        "note": steered.note,
    }


def save_edit(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    steered = _steer(workspace, options)
    model_id = steered.model.id if steered.model else None
    return store_enhancement(
        workspace, steered.ad, steered.creative, steered.result, model_id=model_id, origin="manual"
    )


def _look_up(workspace: Workspace, options: Options) -> tuple[AdContent, ActiveModel | None]:
    with workspace.read() as connection:
        found, model = ad_contents(connection, [options["ad_id"]]), active_model(connection)
    if not found or not found[0].creative_hash or found[0].never_edit:
        raise EditRefusedError('This ad has no picture, or is marked "never edit".')
    return found[0], model


@lru_cache(maxsize=4)
def _editor(workspace: Workspace, creative_hash: str) -> tuple[Creative, FaceEditor]:
    creative = load_creative(workspace, creative_hash)
    if creative.frames > 1:
        raise EditRefusedError(MOVING)
    return creative, FaceEditor(creative.pixels, find_faces(creative.pixels), alpha=creative.alpha)


@lru_cache(maxsize=4)
def _features(workspace: Workspace, ad: AdContent) -> AdFeatures:
    return features_of(workspace, [ad])


def _steer(workspace: Workspace, options: Options) -> _Steered:
    ad, model = _look_up(workspace, options)
    creative, editor = _editor(workspace, str(ad.creative_hash))
    asked = np.array(options["coefficients"], dtype=float)
    edit, lift, notes = editor.edit(asked), None, []
    if edit.weaker_than(asked * editor.allowed):
        notes.append("Weakened, to keep the face undistorted and the same person.")
    predictor = load_predictor(workspace, model) if model else None
    if predictor and predictor.informative:
        original = _features(workspace, ad)
        edited = edited_features(original, edit.pixels)
        if edited.face_count != original.face_count:  # that alone would move the score
            raise EditRefusedError(
                "After this edit a different number of faces is found. Ask for less."
            )
        lift = predictor.judged_lift(original, edited)
    else:
        notes.append("There is no score until a model beats each category's average.")
    result = Enhancement(VERDICT, REASON, edit, lift, editor.name, editor.directions)
    return _Steered(ad, creative, model, result, " ".join(notes))
