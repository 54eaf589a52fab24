"""Write approved variants, each beside its control, as a bundle to upload to an ad platform."""

import zipfile
from collections import defaultdict
from collections.abc import Collection
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from adsee_engine.counts.ad_names import EDITED
from adsee_engine.creatives.signing import Credentials
from adsee_engine.errors import AdseeError, InputError
from adsee_engine.jobs.queue import Progress
from adsee_engine.platforms.presets import preset_named
from adsee_engine.workflows.certificates import workspace_credentials
from adsee_engine.workflows.export_arms import Arms
from adsee_engine.workflows.export_checks import read_licences
from adsee_engine.workflows.export_encoding import Packing
from adsee_engine.workflows.export_experiment import start_experiment
from adsee_engine.workflows.export_files import ExportedFile
from adsee_engine.workflows.export_output import Output
from adsee_engine.workflows.export_packing import Packed, pack
from adsee_engine.workflows.export_sheet import read_bulk_export
from db.files import file_hash, flush, write_fault
from db.queries.experiments import Experiment
from db.queries.exports import add_export, exported_edit_ids, recent_exports
from db.queries.variants import approved_variants
from db.staging import scratch_folder
from db.workspace import Workspace


class NothingNewError(InputError):
    """Only new variants were asked for, and earlier bundles hold them all."""


@dataclass(frozen=True)
class Bundle:
    id: int
    path: Path  # the zip, in the workspace
    files: list[ExportedFile]
    left_out: list[str]
    notes: list[str]  # on what did go
    licences: list[str]  # a line for each non-commercial model that had a part
    sheet: str | None  # what to do with its bulk sheet, if it has one
    experiments: list[Experiment]  # that test its variants
    copy: Path | None = None  # the user's own

    @property
    def ads(self) -> int:
        return len({file.ad_id for file in self.files})


def export_approved(
    workspace: Workspace,
    *,
    output: Output | None = None,
    ad_ids: Collection[str] = (),
    only_new: bool = False,
    platform: str | None = None,
    like: Path | None = None,
    max_bytes: int | None = None,
    credentials: Credentials | None = None,
    progress: Progress | None = None,
    reuse: bool = False,
) -> Bundle:
    """Export every approved variant, or those of `ad_ids`. What cannot go is left out.

    `like` is the user's bulk export from that `platform`, whose ads a bulk sheet then copies.
    Exports take turns, and one counts as sent only once its `output` is there, whole. With
    `reuse`, the latest bundle is given again if a new one would hold just the same.
    """
    preset = preset_named(platform) if platform else None
    bulk = read_bulk_export(like, preset) if like else None
    with workspace.lock("export").acquire(timeout=-1):
        if output:
            output.check_unused()
        by_ad = _chosen(workspace, ad_ids, only_new)
        credentials = credentials or workspace_credentials(workspace)
        credentials.signer().close()  # a bad certificate is one message, not one for each ad
        packing = Packing(workspace.query(read_licences), credentials, max_bytes, preset)
        try:
            with scratch_folder(workspace.folder) as scratch:
                with zipfile.ZipFile(path := scratch / "bundle.zip", "w") as archive:
                    packed = pack(workspace, archive, by_ad, packing, bulk, progress)
                flush(path)
                if reuse and not output and (same := _latest_if_same(workspace, packed)):
                    return same
                return _send(workspace, path, packed, output, packing)
        except OSError as error:
            raise write_fault(workspace.folder, error) from error


def bundle_bytes(workspace: Workspace, export_id: int) -> bytes:
    """An earlier bundle, for as long as every edit in it stays approved."""
    found = [each for each in workspace.query(recent_exports) if each.id == export_id]
    if not found:
        raise InputError(f"Bundle {export_id} was deleted with one of its ads. Export again.")
    if found[0].withdrawn:
        raise InputError(f"Bundle {export_id} holds variants that lost approval. Export again.")
    return workspace.files.read(found[0].file_hash)


def _chosen(workspace: Workspace, ad_ids: Collection[str], only_new: bool) -> dict[str, Arms]:
    """By ad and arm. Each of an ad's variants has an arm of its own, so a test tells them apart."""
    with workspace.read() as connection:
        approved = approved_variants(connection)
        earlier = exported_edit_ids(connection) if only_new else set()
    if unapproved := sorted(set(ad_ids) - {variant.ad_id for variant in approved}):
        raise InputError(f'Ad "{unapproved[0]}" has no approved edit. Review it first.')
    if not approved:
        raise InputError("No variant has been approved yet. Review some first.")
    chosen: dict[str, Arms] = defaultdict(dict)
    numbers: dict[str, int] = defaultdict(int)
    for variant in sorted(approved, key=lambda variant: (variant.ad_id, variant.id)):
        numbers[variant.ad_id] = number = numbers[variant.ad_id] + 1
        if variant.id not in earlier and (not ad_ids or variant.ad_id in ad_ids):
            chosen[variant.ad_id][f"{EDITED}{number}" if number > 1 else EDITED] = variant
    if not chosen:
        raise NothingNewError("Every approved variant has been exported already.")
    return chosen


def _latest_if_same(workspace: Workspace, packed: Packed) -> Bundle | None:
    """Its rows' sizes and checksums are those of the files that were just thrown away."""
    for latest in workspace.query(recent_exports, limit=1):
        with suppress(AdseeError, zipfile.BadZipFile):
            with zipfile.ZipFile(path := workspace.files.path(latest.file_hash)) as archive:
                is_same = archive.comment == packed.recipe and not latest.withdrawn
            if is_same and file_hash(path) == latest.file_hash:
                tests = start_experiment(workspace, latest.id, packed.ads)
                return _bundle(latest.id, path, packed, tests)
    return None


def _send(
    workspace: Workspace, path: Path, packed: Packed, output: Output | None, packing: Packing
) -> Bundle:
    """Everything slow comes first. The approvals are then checked as the files take their names."""
    ids, digest = [variant.id for variant in packed.variants], file_hash(path)
    platform = packing.preset.name if packing.preset else None
    prepared = output.prepared(path) if output else nullcontext()
    with prepared as reveal, workspace.write() as connection:
        if not set(ids) <= {variant.id for variant in approved_variants(connection)}:
            raise InputError("An approval was taken back during the export. Export again.")
        export_id = add_export(connection, digest, ids, packing.max_bytes, platform)
        tests = start_experiment(workspace, export_id, packed.ads)
        copy = reveal(export_id) if reveal else None
        stored = workspace.files.adopt(path, digest)
    return replace(_bundle(export_id, stored, packed, tests), copy=copy)


def _bundle(export_id: int, path: Path, packed: Packed, tests: list[Experiment]) -> Bundle:
    said = packed.left_out, packed.notes, packed.licences, packed.sheet
    return Bundle(export_id, path, packed.files, *said, tests)
