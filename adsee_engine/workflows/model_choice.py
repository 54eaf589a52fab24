"""Go back to an earlier model."""

from adsee_engine.workflows.learning import start_reading
from db.queries.model_history import set_in_use
from db.workspace import Workspace


def use_model(workspace: Workspace, model_id: int) -> None:
    """Ads that were imported since it was trained are queued for it to score."""
    with workspace.write() as connection:
        set_in_use(connection, model_id)
        start_reading(workspace)
