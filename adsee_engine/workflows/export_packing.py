"""Fill a bundle's zip: the files, the manifest, any bulk sheet, and what was left out."""

import zipfile
from dataclasses import dataclass, field, replace

from adsee_engine.errors import AdseeError, InputError
from adsee_engine.jobs.queue import Progress
from adsee_engine.platforms.bulk_sheet import BulkSheet
from adsee_engine.workflows.export_arms import Arms
from adsee_engine.workflows.export_checks import AdFiles, export_refusal
from adsee_engine.workflows.export_encoding import Packing
from adsee_engine.workflows.export_files import (
    CARRIED,
    LEFT_OUT,
    MANIFEST,
    READ_ME,
    AdEntries,
    ExportedFile,
    ad_entries,
    manifest_csv,
)
from adsee_engine.workflows.export_sheet import SHEET, sheet_advice, write_sheet
from db.files import content_hash
from db.queries.importing import stored_ads
from db.queries.variants import StoredVariant
from db.workspace import Workspace


@dataclass
class Packed:
    ads: list[AdEntries] = field(default_factory=list)  # those with a variant that goes
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    licences: list[str] = field(default_factory=list)
    sheet: str | None = None  # what to do with it
    recipe: bytes = b""  # the same for two bundles that differ only in their signatures

    @property
    def variants(self) -> list[StoredVariant]:
        return [variant for ad in self.ads for variant in ad.variants.values()]

    @property
    def files(self) -> list[ExportedFile]:
        return [row for ad in self.ads for row in ad.rows]


def pack(
    workspace: Workspace,
    archive: zipfile.ZipFile,
    by_ad: dict[str, Arms],
    packing: Packing,
    like: BulkSheet | None,
    progress: Progress | None,
) -> Packed:
    packed, sheet = Packed(), b""
    for done, (ad_id, approved) in enumerate(by_ad.items(), start=1):
        entries = _pack_ad(workspace, archive, ad_id, approved, packing)
        packed.ads += [entries] if entries.rows else []
        packed.left_out += [f'Ad "{ad_id}": {reason}' for reason in entries.left_out]
        packed.notes += [f'Ad "{ad_id}": {note}' for note in entries.notes]
        if progress:
            progress(done, len(by_ad))
    if not packed.ads:
        raise InputError(f"Nothing could be exported. {' '.join(packed.left_out[:3])}")
    if like:
        written = write_sheet(like, packed.ads, workspace.query(stored_ads))
        archive.writestr(SHEET, sheet := written.content)
        packed.left_out += written.left_out
        packed.notes += written.notes
        packed.sheet = sheet_advice(like)
    packed.licences = packing.licences.lines(packed.variants)
    archive.writestr(MANIFEST, manifest_csv(packed.files))
    said = [*filter(None, [packed.sheet, _fitted_to(packing)]), *packed.notes, *packed.licences]
    archive.writestr("README.txt", "\n".join([READ_ME, *(f"{line}\n" for line in said)]))
    if packed.left_out:
        archive.writestr(LEFT_OUT, "".join(f"{line}\n" for line in packed.left_out))
    unsigned = [replace(row, bytes=0, sha256=None) for row in packed.files]
    recipe = repr((unsigned, said, packed.left_out, packing.max_bytes)).encode()
    archive.comment = packed.recipe = content_hash(
        recipe + packing.credentials.chain + sheet
    ).encode()
    return packed


def _pack_ad(
    workspace: Workspace, archive: zipfile.ZipFile, ad_id: str, approved: Arms, packing: Packing
) -> AdEntries:
    stored, arms, reasons = AdFiles(workspace), {}, []
    for arm, variant in approved.items():
        if refusal := export_refusal(workspace, variant, licences=packing.licences, files=stored):
            reasons.append(refusal)
        else:
            arms[arm] = variant
    try:
        entries, contents = (
            ad_entries(arms, stored, packing) if arms else (AdEntries(ad_id, {}), {})
        )
    except AdseeError as error:
        entries, contents = AdEntries(ad_id, {}, left_out=[str(error)]), {}
    for name, content in contents.items():
        archive.writestr(name, content)
    entries.left_out = list(dict.fromkeys([*reasons, *entries.left_out]))
    entries.notes += [
        f"the content credentials that its picture came with were {fate}."
        for fate in dict.fromkeys(row.earlier_credentials for row in entries.rows)
        if fate not in (None, CARRIED)
    ]
    return entries


def _fitted_to(packing: Packing) -> str | None:
    if (preset := packing.preset) is None:
        return None
    sources = " ".join(f"{rule.source} ({rule.confidence} confidence)." for rule in preset.files)
    return f"The files were checked for {preset.label}. The rules' sources: {sources}"
