"""Search stored ads for their best variants, and keep them for review."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import sqlalchemy as sa

from adsee_engine.creatives import decode, encode
from adsee_engine.creatives.creative import is_video
from adsee_engine.editing.kinds import FACE
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import Changes, Variant
from adsee_engine.errors import AdseeError, EditRefusedError, InputError
from adsee_engine.features.record import AdFeatures
from adsee_engine.jobs import queue, spread
from adsee_engine.jobs.queue import Batch, Progress, Save, Work
from adsee_engine.jobs.spread import TaskFile
from adsee_engine.prediction.effects.tests import Pair
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows.brand import brands_of, forbidden
from adsee_engine.workflows.creatives import stored_name
from adsee_engine.workflows.layouts import Known, known_layouts
from adsee_engine.workflows.models import predictor_from, require_model
from adsee_engine.workflows.read_ads import features_of
from adsee_engine.workflows.train import training_shortfall
from adsee_engine.workflows.variants import GONE, find_ads, picture_refusal, saving
from db.queries.experiment_counts import MeasuredVariant, measured_variants
from db.queries.features import AdContent, ad_contents, category_key
from db.queries.jobs import items_of
from db.queries.layouts import add_layouts
from db.queries.models import StoredModel, active_model
from db.queries.settings import read_settings
from db.queries.variants import end_search, lead_ads, newest_verdicts, rejected_changes
from db.workspace import Workspace

if TYPE_CHECKING:
    from adsee_engine.prediction.creative.predictor import Predictor


@dataclass(frozen=True)
class Enhanced:
    ad_id: str
    verdict: str
    image: Path | None  # None when the original is kept
    predicted_lift: float | None
    low: float | None
    high: float | None
    reason: str | None
    edit_id: int
    kind: str
    changes: Changes
    decision: str | None  # made earlier, where the search found the same picture again
    basis: str
    description: str
    lead_ad_id: str  # of the ads with this picture, the one that the variant is reviewed under


@dataclass(frozen=True)
class EnhancedAds:
    edits: list[Enhanced]
    failed: dict[str, str | None]  # the reason, by ad id
    simulated: bool  # the model learned from simulated clicks


class AdToSearch(NamedTuple):
    picture: TaskFile
    known: AdFeatures  # what no variant changes
    rejected: list[Changes]
    brand: Brand
    found: Known  # by reading it, or by an earlier search


Tasks = dict[AdContent, AdToSearch]


class Proposed(NamedTuple):
    variants: list[tuple[Variant, bytes | None]]  # each with its picture as a file
    layout: bytes | None = None  # if it was found for this search


@dataclass(frozen=True)
class SearchBasis:
    """What every ad's search goes by. It needs no workspace."""

    request: Request
    settings: Settings
    model: StoredModel | None
    model_file: TaskFile | None
    pairs: list[Pair]

    @classmethod
    def read(cls, workspace: Workspace, request: Request) -> Self:
        with workspace.read() as connection:
            model, settings = (
                active_model(connection),
                request.applied_to(read_settings(connection)),
            )
            file = TaskFile(model.file_hash, workspace.files) if model else None
            return cls(request, settings, model, file, tested_pairs(measured_variants(connection)))

    @property
    def predictor(self) -> "Predictor | None":
        return predictor_from(self.model_file, self.settings) if self.model_file else None

    @property
    def kinds(self) -> list[str]:
        return self.request.kinds_under(self.settings)

    def task(self, workspace: Workspace, ad: AdContent) -> AdToSearch:
        if refusal := picture_refusal(ad):
            raise EditRefusedError(refusal)
        return self.completed(workspace, self.stored_tasks(workspace, [ad]))[ad]

    def stored_tasks(self, workspace: Workspace, ads: Sequence[AdContent]) -> Tasks:
        """As far as the database alone gives them, for the ads that may be edited."""
        pictures = {ad: str(ad.creative_hash) for ad in ads if not picture_refusal(ad)}
        with workspace.read() as connection:
            found = known_layouts(connection, {*pictures.values()})
            return {
                ad: AdToSearch(
                    TaskFile(picture, workspace.files),
                    AdFeatures.of([category_key(ad.category)], self.settings),
                    rejected_changes(connection, picture),
                    forbidden(connection, ad.ad_id, picture) if self.kinds == [FACE] else Brand(),
                    found[picture],
                )
                for ad, picture in pictures.items()
            }

    def completed(self, workspace: Workspace, tasks: Tasks) -> Tasks:
        """With the brands and features that are needed, for which pictures may be opened."""
        if tasks and self.kinds != [FACE]:
            brands = brands_of(workspace, [*tasks])
            tasks = {ad: task._replace(brand=brands[ad.ad_id]) for ad, task in tasks.items()}
        if tasks and self.predictor and self.predictor.needs_whole_ad:
            known = features_of(workspace, [*tasks])
            tasks = {ad: tasks[ad]._replace(known=known[[row]]) for row, ad in enumerate(tasks)}
        return tasks

    def propose(self, tasks: Sequence[AdToSearch]) -> list[Proposed]:
        from adsee_engine.creatives.video.file import VideoFile
        from adsee_engine.search.proposals import AdToVary, propose

        proposed = []
        for picture, known, rejected, brand, found in tasks:
            data, name = picture.read(), stored_name(picture.digest)
            video = VideoFile(data, name=name) if is_video(data) else None
            creative = video.as_creative() if video else decode(data, name=name)
            needs_layout = creative.still and self.kinds != [FACE]
            layout = found.layout(creative.pixels) if needs_layout else None
            ad = AdToVary(creative, known, layout, brand, rejected, video, found.faces)
            variants = [
                (replace(v, pixels=None), None if v.pixels is None else encode(creative, v.pixels))
                for v in propose(ad, self.predictor, self.pairs, self.settings, self.request)
            ]
            new_layout = layout.to_bytes() if layout and not found.stored else None
            proposed.append(Proposed(variants, new_layout))
        return proposed


@dataclass(frozen=True)
class Enhance(Request, Work):
    kind = "enhance"
    is_mapped = True

    def batch_size(self) -> int:
        return spread.batch_size(1)

    def run(self, batch: Batch) -> Save:
        with (workspace := batch.workspace).read() as connection:
            basis, ads = SearchBasis.read(workspace, self), ad_contents(connection, batch.items)
            stored = basis.stored_tasks(workspace, ads)
        batch.failures.update(
            dict.fromkeys({*batch.items} - {a.ad_id for a in ads}, InputError(GONE))
        )
        tasks = basis.completed(workspace, stored)
        found = dict(zip(tasks, spread.map_over(basis.propose, [*tasks.values()]), strict=True))
        saves, searched, layouts, device = [], [], {}, spread.where()
        model_id = basis.model.id if basis.model else None
        for ad in ads:
            unopened = Variant(verdict="not_editable", reason=picture_refusal(ad))
            if isinstance(result := found.get(ad, Proposed([(unopened, None)])), AdseeError):
                batch.failures[ad.ad_id] = result
                continue
            for variant, file in result.variants:
                made = replace(variant, seed=self.seed, model_id=model_id)
                saves.append(saving(workspace, ad, made, file))
            if result.variants[0][0].verdict != "not_editable":
                searched.append(ad)
            if result.layout:
                layouts[str(ad.creative_hash)] = result.layout

        def save(connection: sa.Connection) -> dict[str, str]:
            add_layouts(connection, layouts)
            for ad in searched:
                end_search(connection, ad.ad_id, ad.creative_hash, basis.kinds)
            for each in saves:
                each(connection)
            return {"device": device}

        return save


def start_enhancing(workspace: Workspace, ad_ids: Sequence[str], request: Request) -> int:
    leads = _leads(workspace, ad_ids, request)
    return queue.enqueue(workspace, Enhance(**vars(request)), sorted({*leads.values()}))


def enhance_ads(
    workspace: Workspace,
    ad_ids: Sequence[str] = (),
    request: Request | None = None,
    *,
    progress: Progress | None = None,
) -> EnhancedAds:
    """Enhance the named ads, or all of them, in this process. Each has its best variant first."""
    leads = _leads(workspace, ad_ids, request := request or Request())
    work, items = Enhance(**vars(request)), sorted({*leads.values()})
    job = queue.run_here(workspace, work, items, progress=progress)
    with workspace.read() as connection:
        failed = {i.item: i.reason for i in items_of(connection, job.id, "failed", job.failed)}
        done = {item.item for item in items_of(connection, job.id, "done", job.done)}
        verdicts, model = newest_verdicts(connection, done), active_model(connection)
        kinds = request.kinds_under(request.applied_to(read_settings(connection)))
    by_lead = defaultdict(list)
    for variant in verdicts:
        by_lead[variant.ad_id].append(variant)
    edits = []
    for ad_id, lead in sorted(leads.items()):
        none_made = [v for v in by_lead[lead] if not v.changes]
        for v in none_made or [v for v in by_lead[lead] if v.kind in kinds]:
            image = workspace.files.path(v.creative_hash) if v.creative_hash else None
            found = (v.predicted_lift, v.low, v.high, v.reason, v.id, v.kind, v.changes, v.decision)
            said = " ".join(v.description)
            edits.append(Enhanced(ad_id, v.verdict, image, *found, v.basis, said, lead))
    failures = {ad_id: failed[lead] for ad_id, lead in leads.items() if lead in failed}
    return EnhancedAds(edits, failures, bool(model and model.simulated))


def model_for_enhancing(connection: sa.Connection) -> StoredModel | None:
    """With too little history to train on, there is none, and edits make up a first experiment."""
    if active_model(connection) is None and training_shortfall(connection):
        return None
    return require_model(connection)


def tested_pairs(measured: list[MeasuredVariant]) -> list[Pair]:
    return [
        Pair(category_key(each.category), each.variant.sizes, each.impressions, each.clicks)
        for each in measured
    ]


def _leads(workspace: Workspace, ad_ids: Sequence[str], request: Request) -> dict[str, str]:
    """Once the request is known to be possible."""
    with workspace.read() as connection:
        request.applied_to(read_settings(connection))
        model_for_enhancing(connection)
        return lead_ads(connection, [ad.ad_id for ad in find_ads(connection, ad_ids or None)])
