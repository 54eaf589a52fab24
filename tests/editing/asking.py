import numpy as np

from adsee_engine.editing.choice import actor_for
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.names import MEASURES
from adsee_engine.settings import Settings


def changes(**values):
    """Coefficients for one face."""
    return np.array([[values.get(name, 0.0) for name in MEASURES]])


def editor_for(pixels, kind="mesh", **options):
    return FaceEditor(pixels, find_faces(pixels), actor_for(Settings(editor=kind)), **options)
