"""The editor that the settings ask for. Only its own models are loaded."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from adsee_engine.creatives import Creative
from adsee_engine.editing import guard
from adsee_engine.editing.anatomy import Anatomy
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.editing.motion import Actor
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.mesh import Face
from adsee_engine.settings import Settings

if TYPE_CHECKING:
    from adsee_engine.editing.paste import PasteEditor


def editor_for(
    creative: Creative, settings: Settings, faces: Sequence[Face] | None = None
) -> "FaceEditor | PasteEditor":
    """The paper's paste under one of its procedures, and otherwise `warp_editor`."""
    if settings.procedure == "fast":
        return warp_editor(creative, settings, faces)
    from adsee_engine.editing.fitting import fitted_generator
    from adsee_engine.editing.paste import PasteEditor

    faces = _faces(creative, faces)
    return PasteEditor(creative.pixels, faces, fitted_generator(settings.generator))


def warp_editor(
    creative: Creative, settings: Settings, faces: Sequence[Face] | None = None
) -> FaceEditor:
    faces = _faces(creative, faces)
    return FaceEditor(creative.pixels, faces, actor_for(settings), alpha=creative.alpha)


@functools.cache
def actor_for(settings: Settings) -> Actor:
    if settings.editor == "mesh":
        return Anatomy()
    from adsee_engine.editing.acting import GeneratorActor
    from adsee_engine.editing.fitting import fitted_generator

    return GeneratorActor(fitted_generator(settings.generator))


def _faces(creative: Creative, known: Sequence[Face] | None) -> Sequence[Face]:
    if not creative.still:
        raise EditRefusedError(guard.MOVING)
    return find_faces(creative.pixels) if known is None else known
