"""Keep the trained model in use loaded."""

import functools

from adsee_engine.prediction.model_file import from_bytes
from adsee_engine.prediction.predictor import Predictor
from adsee_engine.settings import Settings
from adsee_engine.workflows.learning.starting import require_model
from adsee_engine.workflows.settings import settings_of
from db.queries.models import ActiveModel
from db.workspace import Workspace


def load_predictor(workspace: Workspace, model: ActiveModel) -> Predictor:
    return _loaded(workspace, model, settings_of(workspace))


@functools.lru_cache(maxsize=1)
def _loaded(workspace: Workspace, model: ActiveModel, settings: Settings) -> Predictor:
    return from_bytes(workspace.files.read(model.file_hash), settings)


def predictor_in_use(workspace: Workspace) -> tuple[ActiveModel, Predictor]:
    with workspace.read() as connection:
        model = require_model(connection)
    return model, load_predictor(workspace, model)
