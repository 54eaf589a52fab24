"""Enhance stored ads, and keep each one's verdict and edit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.creatives import Creative
from adsee_engine.errors import AdseeError, InputError
from adsee_engine.search.enhance import Enhancement
from adsee_engine.search.request import Request
from adsee_engine.workflows.background import jobs
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.cluster.files import TaskFile
from adsee_engine.workflows.cluster.sharing import SharedWork
from adsee_engine.workflows.enhancing.advice import GONE, Briefing, briefings
from adsee_engine.workflows.enhancing.proposals import Proposal, Search, Searcher
from adsee_engine.workflows.learning.starting import model_for_enhancing
from adsee_engine.workflows.library.creatives import write_creative
from db.queries.creatives import add_creatives
from db.queries.edits import add_edit, newest_edits
from db.queries.features import ad_contents
from db.queries.jobs import items_of
from db.queries.settings import read_settings
from db.workspace import Workspace

_SEARCHING: SharedWork[Search] = SharedWork("enhance", chunk=1, ahead=64)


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
    """The `enhance` job."""
    request = Request(**options)
    request = replace(request, directions=tuple(request.directions))
    batch = briefings(workspace, ad_ids, request)
    if len(batch) < len(ad_ids):
        raise InputError(GONE)
    model, settings = batch[0].model, batch[0].settings

    def searches_of(others: Sequence[str]) -> list[Search]:
        """An ad that cannot be made ready is left to fail in its own batch."""
        ready = []
        for known in briefings(workspace, others, request):
            if (known.model, known.settings) == (model, settings):
                with suppress(AdseeError):
                    ready.append(_search(known, request))
        return ready

    model_file = TaskFile(model.file_hash, workspace.files) if model else None
    searcher = Searcher(batch[0].advisor.predictor, model_file, settings)
    searches = [_search(known, request) for known in batch if not known.refusal]
    found, device = _SEARCHING.results(workspace, ad_ids, searcher, searches, searches_of)
    proposals, saves = iter(found), []
    for known in batch:
        refused = known.refusal and Enhancement("not_editable", known.refusal)
        proposal = Proposal.of(known.ad, None, refused) if refused else next(proposals)
        saves.append(_store(known, proposal, seed=request.seed, origin="search"))

    def save(connection: sa.Connection) -> dict[str, str]:
        for each in saves:
            each(connection)
        return {"device": device}

    return save


def _search(known: Briefing, request: Request) -> Search:
    lessons = replace(known.advisor, predictor=None)
    return Search(
        known.ad, known.picture, known.settings, request, known.model, known.unchanging(), lessons
    )


def store_enhancement(
    known: Briefing,
    creative: Creative | None,
    result: Enhancement,
    *,
    seed: int | None = None,
    origin: str = "search",
) -> Save:
    """Write the edited picture, and return the function that records it and gives its id."""
    return _store(known, Proposal.of(known.ad, creative, result), seed=seed, origin=origin)


def _store(known: Briefing, proposal: Proposal, *, seed: int | None, origin: str) -> Save:
    model_id = known.model.id if known.model else None
    edit, pictures = replace(proposal.edit, model_id=model_id, seed=seed, origin=origin), []
    if proposal.picture:
        name = f"The edit of {known.ad.ad_id}"
        pictures.append(write_creative(known.workspace, proposal.picture, name=name))
        edit = replace(edit, creative_hash=pictures[0].content_hash)

    def save(connection: sa.Connection) -> int:
        add_creatives(connection, pictures)
        return add_edit(connection, edit)

    return save
