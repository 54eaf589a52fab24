"""Work out all that an import would change, without changing anything."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import sqlalchemy as sa

from adsee_engine.counts.count import Count
from adsee_engine.counts.effect import CountChange
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.reconcile import merge_files, reconcile
from adsee_engine.counts.sides import Identities
from adsee_engine.tables import Period
from adsee_engine.tables.table import list_names
from adsee_engine.workflows.importing.ad_table import AdTable
from adsee_engine.workflows.importing.matching import NameIndex, PictureFinder, without_suffix
from adsee_engine.workflows.importing.roster import Roster
from adsee_engine.workflows.importing.sent_ads import SentAds
from adsee_engine.workflows.importing.sources import Sources
from db.queries import ad_counts, importing
from db.queries.experiment_arms import SentArm, sent_arms
from db.queries.importing import AdDetails, FileName, Import


@dataclass(frozen=True)
class Library:
    """What an import needs to know of the workspace."""

    state: tuple[int | None, ...]
    ads: dict[str, AdDetails]
    names: dict[str, FileName]
    imports: list[Import]
    days: dict[str, Period]  # of each ad that has counts
    worked_on: set[str]
    counts: list[Count]  # on the days that the import covers
    totals: list[Count]
    sent: list[SentArm]  # by exports

    @classmethod
    def read(cls, connection: sa.Connection, tables: Sequence[AdTable] = ()) -> "Library":
        spans = [t.load.days or (date.min, date.max) for t in tables if t.load.counts]
        days = (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None
        return cls(
            importing.library_state(connection),
            importing.stored_ads(connection),
            importing.stored_names(connection),
            importing.list_imports(connection),
            {ad: Period(*days) for ad, days in ad_counts.days_counted(connection).items()},
            importing.worked_on(connection),
            ad_counts.counts_between(connection, *days) if days else [],
            ad_counts.totals_by_currency(connection),
            [arm for arms in sent_arms(connection).values() for arm in arms],
        )

    def is_bare(self, ad: AdDetails) -> bool:
        """Whether it was only ever a file, so that the ad that shows it can take its place."""
        of_a_file = AdDetails(ad.ad_id, ad.creative_hash, asset=ad.asset, simulated=ad.simulated)
        is_used = ad.ad_id in self.days or ad.ad_id in self.worked_on
        return (
            ad == of_a_file
            and bool(ad.creative_hash and ad.asset)
            and not is_used
            and (without_suffix(ad.asset or "") in ad.ad_id)
        )

    def new_names(self, hashes: Mapping[str, str]) -> dict[str, FileName | None]:
        """A file's name never overrides a person's choice."""
        names = {name: FileName(digest, chosen=False) for name, digest in hashes.items()}
        known = self.names
        return {
            n: to
            for n, to in names.items()
            if n not in known or not (known[n].chosen or known[n] == to)
        }

    def bare_ads_of(self, ads: Mapping[str, AdDetails]) -> list[str]:
        """Those whose pictures these ads now have."""
        pictures = {ad.creative_hash for ad in ads.values() if not self.is_bare(ad)}
        bare = (ad for ad in self.ads.values() if ad.creative_hash in pictures and self.is_bare(ad))
        return [ad.ad_id for ad in bare if ad.ad_id not in ads]

    def change(
        self,
        connection: sa.Connection,
        ads: Mapping[str, AdDetails | None],
        names: Mapping[str, FileName | None],
        **about: str | None,
    ) -> int:
        """Store these as one import, which can be undone, and return its id."""
        import_id = importing.add_import(connection, **about)
        importing.remember(connection, import_id, "ad_id", {ad: self.ads.get(ad) for ad in ads})
        importing.remember(connection, import_id, "name", {n: self.names.get(n) for n in names})
        importing.write_ads(connection, ads, self.ads)
        importing.write_names(connection, names)
        return import_id


@dataclass(frozen=True)
class ImportPlan:
    ads: dict[str, AdDetails]  # all that the import speaks of, as they will be
    change: CountChange = field(default_factory=CountChange)
    load: Load | None = None
    notes: Sequence[str] = ()


def plan_tables(
    library: Library, tables: Sequence[AdTable], sources: Sources, options: ReadOptions
) -> ImportPlan:
    """Raises `ChoiceNeededError` where the counts need an answer."""
    finders = [_finder(library, table, sources) for table in tables]
    earlier = [
        Load((), each.source, stored_fingerprint=each.fingerprint or "") for each in library.imports
    ]
    renamed: dict[str, str] = {}
    notes: list[str] = []
    while True:  # again, if the counts show that an ad which seemed new is a stored one
        roster = Roster(library.ads, library.days, renamed)
        loads = [
            replace(table.load, counts=table.counts_under(roster.take(table.ads, finder)))
            for table, finder in zip(tables, finders, strict=True)
        ]
        identities = Identities(
            roster.identities(), {ad.family for ad in library.ads.values()}, roster.regrouped
        )
        load = merge_files(loads, options, identities)
        change = CountChange()
        if load.counts and not load.renamed:
            change = reconcile(library.counts, load, options, identities, earlier=earlier)
        notes += [*load.notes, *change.notes]
        if not (found := {**load.renamed, **change.renamed}).items() - renamed.items():
            break
        renamed |= found
    ads = {ad_id: roster.ads[ad_id] for ad_id in roster.named}
    notes += _settle_successors(library, ads, roster.successors, load, change)
    ads |= SentAds(library.sent).with_pictures(ads, library.ads)
    return ImportPlan(ads, change, load, list(dict.fromkeys(notes)))


def plan_files(library: Library, files: Sequence[tuple[str, str]], *, as_ads: bool) -> ImportPlan:
    """With no table, files go to the ads that wait for them. If none waits, they become ads."""
    brought, hashes = NameIndex(files), {content_hash for _, content_hash in files}
    found = {ad_id: ad.creative_hash or brought.find(ad) for ad_id, ad in library.ads.items()}
    # One "1.png" is not the picture of both "acme/1.png" and "globex/1.png".
    folders = defaultdict(set)
    for ad_id, ad in library.ads.items():
        if not ad.creative_hash and "/" in (path := (ad.asset or "").replace("\\", "/")):
            folders[found[ad_id]].add(path)
    ads = {
        ad_id: replace(ad, creative_hash=found[ad_id])
        for ad_id, ad in library.ads.items()
        if found[ad_id] in hashes and (ad.creative_hash or len(folders[found[ad_id]]) < 2)
    }
    if not as_ads and any(
        not (ads.get(ad_id) or ad).creative_hash for ad_id, ad in library.ads.items()
    ):
        return ImportPlan(ads)
    used = {ad.creative_hash for ad in ads.values()}
    stems = Counter(without_suffix(name) for name, _ in files)
    for name, content_hash in (file for file in files if file[1] not in used):
        ad_id = name if stems[without_suffix(name)] > 1 else without_suffix(name)
        if ad_id in library.ads or ad_id in ads:  # another picture with the same name
            ad_id = f"{ad_id}-{content_hash[:8]}"
        ads[ad_id] = AdDetails(ad_id, creative_hash=content_hash, asset=name)
    return ImportPlan(ads)


def remembered_answers(imports: Sequence[Import], columns: Sequence[str]) -> dict[str, str]:
    """How tables with these very columns were read. The latest answer to each question holds."""
    alike = (each for each in reversed(imports) if each.header == json.dumps(columns))
    return {
        name: answer for each in alike for name, answer in json.loads(each.answers or "{}").items()
    }


def _finder(library: Library, table: AdTable, sources: Sources) -> PictureFinder:
    chosen = {name: each.creative_hash for name, each in library.names.items() if each.chosen}
    owners = defaultdict(set)
    for ad in library.ads.values():
        if ad.creative_hash and ad.advertiser:
            owners[ad.creative_hash].add(ad.advertiser)
    exact = {cell: sources.hashes.get(path) for cell, path in table.images.items()}
    # A cell names a file of its own import. It may be loose there, or have come ahead of its
    # table, but it is never a file that another cell named.
    named = set(exact.values())
    loose = [file for file in sources.readable if file[1] not in named]
    if "image" in table.columns.roles:
        bare = filter(library.is_bare, library.ads.values())
        earlier = [(ad.asset or "", ad.creative_hash or "") for ad in bare]
    else:
        earlier = [(name, to.creative_hash) for name, to in library.names.items() if not to.chosen]
    return PictureFinder(chosen, exact, NameIndex(loose), NameIndex([*earlier, *loose]), owners)


def _settle_successors(
    library: Library,
    ads: dict[str, AdDetails],
    successors: Mapping[str, str],
    load: Load,
    change: CountChange,
) -> list[str]:
    """A new picture is an ad of its own, unless the table only corrects which picture ran."""
    counted, brought = ({count.version for count in side} for side in (change.added, load.counts))
    refused = {count.version for count in change.left_out}
    apart = []
    for new, old in successors.items():
        restates = new in brought and new not in counted | refused
        if restates or (old not in library.days and old not in counted and new not in counted):
            was = ads.get(old) or library.ads[old]
            ads[old] = replace(ads.pop(new), ad_id=old, version_of=was.version_of)
        else:
            apart.append(new)
    if not apart:
        return []
    return [
        f"Another picture is an ad of its own, with only its own counts: {list_names(apart)}. "
        "If the earlier picture was a mistake, undo this import and change that ad's picture."
    ]
