"""One import, from paths to stored ads. It goes in whole, in one transaction, and can be undone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.counts.effect import Effect, Totals
from adsee_engine.counts.options import ReadOptions, read_remembering
from adsee_engine.errors import InputError
from adsee_engine.jobs.queue import Progress
from adsee_engine.tables import ChoiceNeededError, read_table
from adsee_engine.tables.table import list_names
from adsee_engine.workflows.importing.ad_table import NAMING_ROLES, AdTable, read_ads
from adsee_engine.workflows.importing.experiment_rows import (
    Feed,
    Reached,
    plan_feeds,
    store_feeds,
    take_back_feeds,
)
from adsee_engine.workflows.importing.plan import (
    ImportPlan,
    Library,
    plan_files,
    plan_tables,
    remembered_answers,
)
from adsee_engine.workflows.importing.sources import Sources, open_sources
from adsee_engine.workflows.importing.storing import write_files
from db.queries import ad_counts, importing
from db.queries.creatives import add_creatives
from db.queries.importing import AdDetails
from db.workspace import Workspace


@dataclass(frozen=True)
class ImportReport:
    added: int
    updated: int
    unchanged: int
    impressions: int  # of the tables, without any that gave way to stored counts
    clicks: int
    effect: Effect
    files: int
    columns: Mapping[str, str]  # the first table's, by role
    unpaired: list[str]  # asset names, or ids, of the ads that still have no picture
    left_out: list[str]
    notes: list[str]
    import_id: int | None  # None if nothing was stored
    experiments: list[Reached]  # that rows of exported ads went to

    def summary(self) -> str:
        return "\n".join([self._of_the_library(), *(each.summary() for each in self.experiments)])

    def _of_the_library(self) -> str:
        ads = f"Ads: {self.added:,} added, {self.updated:,} updated, {self.unchanged:,} unchanged."
        return f"{ads} {self.effect.summary()}" if self.impressions or self.effect.left_out else ads


@dataclass(frozen=True)
class Undone:
    source: str
    kept: list[str]  # ads that it added, which stay because of edits or reviews
    after: Totals
    simulated: bool  # whether any of the stored counts are made up
    experiments: list[str]  # that gave back its rows

    def summary(self) -> str:
        kept = f" These ads stay, with their variants and reviews: {list_names(self.kept)}."
        stored = Effect(after=self.after, simulated=self.simulated).now_stored()
        tests = f", with its rows in {list_names(self.experiments)}" * bool(self.experiments)
        return f"Took back {self.source}{tests}.{kept * bool(self.kept)} {stored}"


def import_ads(
    workspace: Workspace,
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    *,
    simulated: bool = False,
    as_ads: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """A bad row or file is reported by name and the rest go in. A repeat changes nothing.

    With `as_ads`, files that match no ad become ads even while others wait for a picture.
    """
    options = options or ReadOptions()

    def planned(library: Library) -> ImportPlan:
        if tables:
            plan = plan_tables(library, tables, sources, options)
        else:
            plan = plan_files(library, sources.readable, as_ads=as_ads)
        if simulated:
            plan.ads.update({ad_id: replace(ad, simulated=True) for ad_id, ad in plan.ads.items()})
        return plan

    def fed(connection: sa.Connection) -> list[Feed]:
        if plan.load is None:
            return []
        ads = library.ads | plan.ads
        return plan_feeds(connection, ads, plan.ads, plan.change, plan.load.source)

    with open_sources(paths) as sources:
        tables = _read_tables(workspace, sources, options)
        sources.hash_files()
        library = workspace.query(Library.read, tables)
        plan = planned(library)  # any question comes before a file is stored
        hashed = list(sources.hashes)
        written = {} if dry_run else write_files(workspace, sources, hashed, progress)
    if len(sources.hashes) < len(hashed):
        plan = planned(library)
    sources.left_out += [reason for table in tables for reason in table.left_out]
    if not sources.hashes and not plan.ads:
        reasons = sources.left_out[:3] or ["There are no images, videos, banners or tables there."]
        raise InputError(f"Nothing could be imported. {' '.join(reasons)}")
    if dry_run:
        return _report(library, plan, tables, sources, workspace.query(fed))
    with workspace.write() as connection:
        if importing.library_state(connection) != library.state:  # another import came between
            library = Library.read(connection, tables)
            plan = planned(library)
        report = _report(library, plan, tables, sources, feeds := fed(connection))
        add_creatives(connection, written.values())
        ads: dict[str, AdDetails | None] = dict.fromkeys(library.bare_ads_of(plan.ads))
        ads |= {ad_id: ad for ad_id, ad in plan.ads.items() if ad != library.ads.get(ad_id)}
        names = library.new_names(dict(sources.readable))
        if not (ads or names or plan.change or any(feed.plan.change for feed in feeds)):
            return report
        import_id = library.change(
            connection,
            ads,
            names,
            source=f"the import of {list_names([path.resolve().name for path in paths])}",
            summary=report.summary(),
            fingerprint=plan.load.fingerprint if plan.load else None,
            header=json.dumps(tables[0].table.columns) if tables else None,
            answers=json.dumps(tables[0].load.answers) if tables else None,
        )
        removed, added = plan.change.removed, plan.change.added
        ad_counts.change_counts(connection, import_id, removed=removed, added=added)
        ad_counts.sum_delivery(connection, {*ads, *(count.version for count in (*removed, *added))})
        store_feeds(connection, feeds, import_id)
    return replace(report, import_id=import_id)


def undo_import(workspace: Workspace, import_id: int | None = None) -> Undone:
    """Take back the latest import or pairing. With `import_id`, only if that is the latest."""
    with workspace.write() as connection:
        latest = next(iter(importing.list_imports(connection)), None)
        if latest is None or import_id not in (None, latest.id):
            fault = "There is no import to take back."
            stale = "That has been taken back already, or something newer has been imported."
            raise InputError(fault if import_id is None else stale)
        counted = ad_counts.take_back_counts(connection, latest.id)
        changed, kept = importing.take_back_ads(connection, latest.id)
        ad_counts.sum_delivery(connection, counted | changed)
        ads = importing.stored_ads(connection)
        experiments = take_back_feeds(connection, latest.id, ads)
        simulated = any(ad.simulated for ad in ads.values())
        totals = Totals.of(ad_counts.totals_by_currency(connection))
    return Undone(latest.source, kept, totals, simulated, experiments)


def _read_tables(workspace: Workspace, sources: Sources, options: ReadOptions) -> list[AdTable]:
    @contextmanager
    def strays_left_out() -> Iterator[None]:
        """A stray table among the pictures is no reason to stop; an ambiguous export is."""
        try:
            yield
        except InputError as error:
            is_export = isinstance(error, ChoiceNeededError) and error.option not in NAMING_ROLES
            if sources.tables_named or is_export:
                raise
            sources.left_out.append(str(error))

    imports = workspace.query(importing.list_imports)
    tables, read = [], []
    for path in sources.tables:
        with strays_left_out():
            tables.append(read_table(path, sheet=options.sheet, skip_ragged=True))
    for table in tables:
        answers = remembered_answers(imports, table.columns)
        recalled = options.among(table, tables).recalling(answers, [table])
        with strays_left_out():
            read.append(read_remembering(partial(read_ads, table), recalled, answers))
    for ad_table in read:
        _locate_images(sources, ad_table)
    return read


def _locate_images(sources: Sources, table: AdTable) -> None:
    rows = {ad.details.asset: ad.row for ad in table.ads if "image" in table.columns.roles}
    for cell, row in ((cell, row) for cell, row in rows.items() if cell):
        try:
            table.images[cell] = sources.locate(table.table.path, cell)
        except InputError as error:
            sources.missing[cell] = f"{table.table.where(row)}: {error}"


def _report(
    library: Library,
    plan: ImportPlan,
    tables: Sequence[AdTable],
    sources: Sources,
    feeds: Sequence[Feed],
) -> ImportReport:
    recounted = {count.version for count in (*plan.change.removed, *plan.change.added)}
    known = plan.ads.keys() & library.ads.keys()
    updated = {a for a in known if a in recounted or plan.ads[a] != library.ads[a]}
    used = {ad.creative_hash for ad in plan.ads.values()}
    spare = [name for name, content_hash in sources.readable if content_hash not in used]
    all_ads = library.ads | plan.ads
    waiting = [ad for ad in (plan.ads if tables else all_ads).values() if not ad.creative_hash]
    missing = [sources.missing[ad.asset] for ad in waiting if ad.asset in sources.missing]
    simulated = any(ad.simulated for ad in all_ads.values())
    read = Totals.of(plan.load.counts if plan.load else (), less=plan.change.left_out)
    unused = f"Kept for pairing, as no ad's name leads to them: {list_names(spare)}."
    return ImportReport(
        added=len(plan.ads) - len(known),
        updated=len(updated),
        unchanged=len(known - updated),
        impressions=read.impressions,
        clicks=read.clicks,
        effect=plan.change.effect(library.totals, simulated=simulated),
        files=len(sources.hashes),
        columns=tables[0].columns.roles if tables else {},
        unpaired=sorted({ad.asset or ad.ad_id for ad in waiting if ad.asset or spare}),
        left_out=[*sources.left_out, *dict.fromkeys(missing)],
        notes=[*plan.notes, *[unused] * bool(spare)],
        import_id=None,
        experiments=[feed.reached for feed in feeds],
    )
