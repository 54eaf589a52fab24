"""Enhance stored ads, and keep each one's verdict and edit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.creatives import Creative, encode
from adsee_engine.editing.choice import editor_for
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.search.enhance import Enhancement, enhance
from adsee_engine.search.request import Request
from adsee_engine.workflows import jobs
from adsee_engine.workflows.advice import Briefing, briefing
from adsee_engine.workflows.creatives import write_creative
from adsee_engine.workflows.job_kinds import Options, Save
from adsee_engine.workflows.learning import model_for_enhancing
from db.queries.creatives import add_creatives
from db.queries.edits import NewEdit, add_edit, newest_edits
from db.queries.features import ad_contents
from db.queries.jobs import items_of
from db.queries.settings import read_settings
from db.workspace import Workspace


@dataclass(frozen=True)
class Enhanced:
    ad_id: str
    verdict: str
    image: Path | None  # None when the original is kept
    predicted_lift: float | None
    low: float | None
    high: float | None
    reason: str
    edit_id: int


@dataclass(frozen=True)
class Batch:
    edits: list[Enhanced]
    failed: dict[str, str | None]  # the reason, by ad id
    simulated: bool  # the model learned from simulated clicks


def enhance_ads(
    workspace: Workspace,
    ad_ids: Sequence[str] = (),
    request: Request | None = None,
    *,
    progress: jobs.Progress | None = None,
) -> Batch:
    """Enhance the named ads, or all of them, in this process."""
    request = request or Request()
    with workspace.read() as connection:
        request.applied_to(read_settings(connection))
        model = model_for_enhancing(connection)
        known = [ad.ad_id for ad in ad_contents(connection, ad_ids or None)]
    if unknown := sorted(set(ad_ids) - set(known)):
        raise InputError(f'There is no ad "{unknown[0]}" in this workspace.')
    job = jobs.run_here(workspace, "enhance", known, asdict(request), progress=progress)
    with workspace.read() as connection:
        failed = {i.item: i.reason for i in items_of(connection, job.id, "failed", job.failed)}
        done = {item.item for item in items_of(connection, job.id, "done", job.done)}
        rows = newest_edits(connection, done)
    edits = [
        Enhanced(
            row.ad_id,
            row.verdict,
            workspace.files.path(row.creative_hash) if row.creative_hash else None,
            row.predicted_lift,
            row.low,
            row.high,
            row.reason,
            row.id,
        )
        for row in rows
    ]
    return Batch(edits, failed, bool(model and model.simulated))


def handle(workspace: Workspace, ad_ids: Sequence[str], options: Options) -> Save:
    """The `enhance` job, one ad at a time."""
    request = Request(**options)
    known, creative = briefing(workspace, ad_ids[0], request), None
    try:
        creative = known.creative()
        original = known.original(creative)
        editor = editor_for(creative, known.settings, original.faces)
        result = enhance(editor, original, known.advisor, request)
    except EditRefusedError as refusal:
        result = Enhancement("not_editable", str(refusal))
    return store_enhancement(known, creative, result, seed=request.seed)


def store_enhancement(
    known: Briefing,
    creative: Creative | None,
    result: Enhancement,
    *,
    seed: int | None = None,
    origin: str = "search",
) -> Save:
    """Write the edited picture, and return the function that records it and gives its id."""
    workspace, ad = known.workspace, known.ad
    edit = NewEdit(
        ad.ad_id,
        ad.creative_hash,
        result.verdict,
        result.reason,
        model_id=known.model.id if known.model else None,
        editor=result.editor,
        seed=seed,
        origin=origin,
    )
    pictures = []
    if result.edit and creative:
        data = encode(creative, result.edit.pixels)
        pictures.append(write_creative(workspace, data, name=f"The edit of {ad.ad_id}"))
        edit = replace(
            edit,
            creative_hash=pictures[0].content_hash,
            directions=result.directions,
            coefficients=result.edit.coefficients.tolist(),
            identity_distance=result.edit.identity_distance,
        )
    if lift := result.lift:
        edit = replace(edit, predicted_lift=lift.lift, low=lift.low, high=lift.high)

    def save(connection: sa.Connection) -> int:
        add_creatives(connection, pictures)
        return add_edit(connection, edit)

    return save
