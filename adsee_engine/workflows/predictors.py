"""Keep the trained model in use loaded."""

import functools

from adsee_engine.prediction.model_file import from_bytes
from adsee_engine.prediction.predictor import Predictor
from adsee_engine.workflows.learning import require_model
from db.queries.models import ActiveModel
from db.workspace import Workspace


@functools.lru_cache(maxsize=1)
def load_predictor(workspace: Workspace, model: ActiveModel) -> Predictor:
    return from_bytes(workspace.files.read(model.file_hash))


def predictor_in_use(workspace: Workspace) -> tuple[ActiveModel, Predictor]:
    with workspace.read() as connection:
        model = require_model(connection)
    return model, load_predictor(workspace, model)
