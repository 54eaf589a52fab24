"""One import, from paths to stored ads. Its rows all go in together, in one transaction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, read_table
from adsee_engine.workflows.background.jobs import Progress
from adsee_engine.workflows.importing.ad_table import NAMING_ROLES, AdTable, ImportOptions, read_ads
from adsee_engine.workflows.importing.matching import NameIndex, without_suffix
from adsee_engine.workflows.importing.sources import Sources, open_sources
from adsee_engine.workflows.importing.storing import write_files
from db.queries import importing as stored
from db.queries import pairing
from db.queries.creatives import add_creatives
from db.queries.importing import AdDetails
from db.workspace import Workspace


@dataclass(frozen=True)
class ImportReport:
    added: int
    updated: int
    unchanged: int
    impressions: int  # in what was read
    clicks: int
    unpaired: list[str]  # asset names, or ids, of the ads that still have no picture
    left_out: list[str]
    notes: list[str]

    def summary(self) -> str:
        ads = f"{self.added:,} added, {self.updated:,} updated, {self.unchanged:,} unchanged"
        counts = f" Impressions: {self.impressions:,}. Clicks: {self.clicks:,}."
        return f"Ads: {ads}.{counts if self.impressions else ''}"


def import_ads(
    workspace: Workspace,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    *,
    progress: Progress | None = None,
) -> ImportReport:
    """A bad row or file is reported by name and the rest go in. A repeat changes nothing."""
    options = options or ImportOptions()
    with open_sources(paths) as sources:
        read = read_ad_tables(sources, options)
        located, missing = _locate_images(sources, read)
        written = write_files(workspace, sources, progress)
    left_out = [*sources.left_out, *(reason for table in read for reason in table.left_out)]
    if not written and not any(table.ads for table in read):
        reasons = " ".join(left_out[:3]) or "There are no images, videos, banners or tables there."
        raise InputError(f"Nothing could be imported. {reasons}")
    files = [(sources.files[path], creative.content_hash) for path, creative in written.items()]
    # A file that an ad names but that cannot be read must not be swapped for a look-alike.
    exact = {ad: written[p].content_hash if p in written else None for ad, p in located.items()}
    notes = [note for table in read for note in _describe(table)]
    with workspace.write() as connection:
        add_creatives(connection, written.values())
        before = stored.stored_ads(connection)
        if read := [table.under_stored_ids(before) for table in read]:
            ads = _table_ads(connection, read, files, exact, before)
            stored.remove_bare_ads(connection, ads.values())
        else:
            ads = _file_ads(files, before)
        pairing.remember_names(connection, dict(files), chosen=False)
        changed = stored.save_ads(connection, ads.values(), before, simulated=options.simulated)
        for table in read:
            outcome = stored.save_counts(connection, table.counts, replace=options.replace_counts)
            changed |= outcome.changed
            notes += _describe_counts(table, outcome, left_out)
    left_out += [reason for ad_id, reason in missing.items() if not ads[ad_id].creative_hash]
    used = {ad.creative_hash for ad in ads.values()}
    if spare := [name for name, content_hash in files if content_hash not in used]:
        notes.append(f"Kept for pairing, as no row leads to them: {_some(spare)}.")
    unpaired = [ad for ad in ads.values() if not ad.creative_hash and (ad.asset or spare)]
    return ImportReport(
        added=len(ads.keys() - before.keys()),
        updated=len(changed & before.keys()),
        unchanged=len((ads.keys() & before.keys()) - changed),
        impressions=sum(counts.impressions for table in read for counts in table.counts),
        clicks=sum(counts.clicks for table in read for counts in table.counts),
        unpaired=sorted({ad.asset or ad.ad_id for ad in unpaired}),
        left_out=left_out,
        notes=notes,
    )


def read_ad_tables(sources: Sources, options: ImportOptions) -> list[AdTable]:
    read = []
    for path in sources.tables:
        try:
            read.append(read_ads(read_table(path, sheet=options.sheet, skip_ragged=True), options))
        except InputError as error:
            # A stray table among the pictures is no reason to stop; an ambiguous export is.
            is_export = isinstance(error, ChoiceNeededError) and error.option not in NAMING_ROLES
            if sources.tables_named or is_export:
                raise
            sources.left_out.append(str(error))
    return read


def _locate_images(sources: Sources, read: list[AdTable]) -> tuple[dict[str, Path], dict[str, str]]:
    """By ad id: the files that image cells name, and why the others were not found."""
    located, missing = {}, {}
    for table in (table for table in read if "image" in table.columns):
        for ad_id, ad in table.ads.items():
            if not ad.asset:
                continue
            try:
                if path := sources.locate(table.table.path, ad.asset):
                    located[ad_id] = path
                    continue
                fault = (
                    "is a link, and links are not fetched" if "://" in ad.asset else "is missing"
                )
                reason = f'the image "{ad.asset}" {fault}. Import its folder with the table.'
            except InputError as error:
                reason = str(error)
            missing[ad_id] = f"{table.table.where(table.first_rows[ad_id])}: {reason}"
    return located, missing


def _table_ads(
    connection: sa.Connection,
    read: list[AdTable],
    files: list[tuple[str, str]],
    exact: Mapping[str, str | None],
    before: Mapping[str, AdDetails],
) -> dict[str, AdDetails]:
    """A person's pairing comes first, then this import's files, then those of earlier ones."""
    chosen = pairing.known_names(connection, chosen=True)
    brought = NameIndex(files)
    known = NameIndex([*pairing.known_names(connection, chosen=False).items(), *files])
    ads: dict[str, AdDetails] = {}
    for ad_id, ad in (item for table in read for item in table.ads.items()):
        earlier = ads.get(ad_id) or before.get(ad_id, ad)
        kept = earlier.creative_hash if ad.asset in (None, earlier.asset) else None
        found = exact[ad_id] if ad_id in exact else brought.find(ad) or kept or known.find(ad)
        creative_hash = chosen.get(ad_id) or chosen.get(ad.asset or "") or found
        ad = replace(ad, creative_hash=creative_hash).filled_from(earlier)
        ads[ad_id] = replace(ad, category=ad.category or ad.campaign)
    return ads


def _file_ads(
    files: list[tuple[str, str]], before: Mapping[str, AdDetails]
) -> dict[str, AdDetails]:
    """With no table, files go to the ads that wait for them, and the rest become ads."""
    brought, hashes = NameIndex(files), {content_hash for _, content_hash in files}
    ads = {
        ad_id: replace(ad, creative_hash=found)
        for ad_id, ad in before.items()
        if (found := ad.creative_hash or brought.find(ad)) in hashes
    }
    used = {ad.creative_hash for ad in ads.values()}
    stems = Counter(without_suffix(name) for name, _ in files)
    for name, content_hash in (file for file in files if file[1] not in used):
        ad_id = name if stems[without_suffix(name)] > 1 else without_suffix(name)
        if ad_id in before or ad_id in ads:  # another picture with the same name
            ad_id = f"{ad_id}-{content_hash[:8]}"
        ads[ad_id] = AdDetails(ad_id, creative_hash=content_hash, asset=name)
    return ads


def _describe(read: AdTable) -> list[str]:
    columns = ", ".join(f'"{column}" as {role}' for role, column in read.columns.items())
    return [f"{read.table.summary()} Used {columns}.", *read.table.notes]


def _describe_counts(read: AdTable, outcome: stored.SavedCounts, left_out: list[str]) -> list[str]:
    if outcome.clashing:
        left_out.append(
            f"{read.table.name}: the counts of {_some(sorted(outcome.clashing))} cover only part "
            "of a period that is already stored, so the stored ones stay. Export by day, or "
            "choose to replace the stored counts (--replace-counts)."
        )
    restated = sorted(outcome.restated)
    return [f"{read.table.name}: replaced the stored counts of {_some(restated)}."] * bool(restated)


def _some(names: Sequence[str], shown: int = 3) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(f'"{name}"' for name in names[:shown]) + rest
