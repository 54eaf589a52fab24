"""The `trials` job: search one ad once for each direction, with the others held still."""

from collections.abc import Sequence
from contextlib import suppress

from adsee_engine.editing.choice import editor_for
from adsee_engine.errors import EditRefusedError, ModelUnavailableError
from adsee_engine.search.enhance import enhance
from adsee_engine.search.request import Request
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.enhancing.advice import briefing
from db.queries.effects import Trial, add_trials
from db.workspace import Workspace

_MOST_DIRECTIONS = 10  # of SeFa's, as in the paper's figure 2


def handle(workspace: Workspace, ad_ids: Sequence[str], options: Options) -> Save:
    known = briefing(workspace, ad_ids[0], Request(**options))
    if known.model is None or not known.advisor.steers:
        raise ModelUnavailableError("No model has learned anything about faces yet.")
    creative = known.creative()
    original = known.original(creative)
    editor = editor_for(creative, known.settings, original.faces)
    trials = []
    for index, direction in enumerate(editor.directions[:_MOST_DIRECTIONS]):
        with suppress(EditRefusedError):  # this face cannot take that direction
            result = enhance(editor, original, known.advisor, Request((direction,)))
            size = result.edit.coefficients[:, index].mean() if result.edit else 0
            lift = result.lift.lift if result.lift else 0
            trials.append(Trial(known.model.id, known.ad.ad_id, direction, float(size), lift))
    return lambda connection: add_trials(connection, trials)
