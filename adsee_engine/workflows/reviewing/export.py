"""Write approved edits, each beside its control, as a bundle to upload to an ad platform."""

import io
import os
import zipfile
from collections.abc import Collection
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

from adsee_engine.counts.ad_names import EDITED, ORIGINAL, ad_name
from adsee_engine.creatives.arms import encode_arms
from adsee_engine.creatives.creative import SUFFIXES
from adsee_engine.creatives.signing import Credentials, make_local_credentials
from adsee_engine.errors import AdseeError, InputError
from adsee_engine.weights.catalogue import PretrainedModel
from adsee_engine.workflows.background.jobs import Progress
from adsee_engine.workflows.downloads import csv_bytes
from adsee_engine.workflows.enhancing.edit_words import describe_changes
from adsee_engine.workflows.library.creatives import load_creative
from adsee_engine.workflows.reviewing.licences import licence_lines, non_commercial_models
from db.files import content_hash
from db.queries.exports import add_export, exported_edit_ids, recent_exports
from db.queries.reviews import Edit, approved_edits
from db.queries.settings import read_settings
from db.workspace import Workspace

# A kilobyte is taken as 1,000 bytes, which also fits where a platform means 1,024.
PLATFORM_LIMITS = {"google-display": 150_000}
LONGEST_FILE_NAME = 150  # bytes

READ_ME = """\
Each ad is here twice: the original, which is the control, and the approved edit. Both went through
the same encoder, so run these two files against each other, not the edit against an older upload.

Name each ad on the platform with its ad_name from manifest.csv. AdSEE then pairs the arms by
itself when you load the platform's report. Have the platform split the traffic at random.

Predicted lifts come from a model and have not been measured. Where "simulated" is true, the model
learnt from made-up clicks and says nothing about real audiences.

The edited files hold AI-made parts, and say so in their IPTC and C2PA metadata.
"""


@dataclass(frozen=True)
class ExportedFile:
    """A row of the manifest."""

    ad_name: str
    ad_id: str
    arm: str
    file: str
    bytes: int
    sha256: str
    title: str | None
    campaign: str | None
    simulated: bool
    changes: str | None = None
    verdict: str | None = None
    predicted_lift: float | None = None
    predicted_low: float | None = None
    predicted_high: float | None = None
    approved_by: str | None = None
    approved_at_utc: str | None = None
    non_commercial_models: str | None = None


@dataclass(frozen=True)
class Bundle:
    id: int
    path: Path  # the zip, in the workspace
    files: list[ExportedFile]
    left_out: list[str]
    licences: list[str]  # a line for each non-commercial model that had a part


def export_approved(
    workspace: Workspace,
    *,
    ad_ids: Collection[str] = (),
    only_new: bool = False,
    max_bytes: int | None = None,
    credentials: Credentials | None = None,
    progress: Progress | None = None,
) -> Bundle:
    """Export every approved edit, or those of `ad_ids`. One that cannot fit is left out."""
    edits = _chosen_edits(workspace, ad_ids, only_new)
    with workspace.read() as connection:
        used, settings = non_commercial_models(connection, edits), read_settings(connection)
    credentials = credentials or workspace_credentials(workspace)
    credentials.signer().close()  # a bad certificate is one message, not one for each ad
    data, files, exported, left_out = io.BytesIO(), [], [], []
    with zipfile.ZipFile(data, "w") as bundle:
        for done, edit in enumerate(edits, start=1):
            try:
                if settings.commercial and used[edit.id]:
                    raise InputError(
                        f"It was made with {used[edit.id][0].name}, which the commercial profile "
                        "rules out. Enhance it again."
                    )
                pair = _files_for(workspace, edit, used[edit.id], credentials, max_bytes)
                for row, content in pair:
                    bundle.writestr(row.file, content)
                    files.append(row)
                exported.append(edit.id)
            except AdseeError as error:
                left_out.append(f'Ad "{edit.ad_id}": {error}')
            if progress:
                progress(done, len(edits))
        header = [field.name for field in fields(ExportedFile)]
        bundle.writestr("manifest.csv", csv_bytes(header, map(astuple, files)))
        licences = licence_lines(used[edit_id] for edit_id in exported)
        bundle.writestr("README.txt", "\n".join([READ_ME, *licences]))
    if not exported:
        raise InputError(f"Nothing could be exported. {' '.join(left_out[:3])}")
    file_hash = workspace.files.put(data.getvalue(), suffix=".zip")
    with workspace.write() as connection:
        if not set(exported) <= {edit.id for edit in approved_edits(connection)}:
            raise InputError("An approval was taken back during the export. Export again.")
        export_id = add_export(connection, file_hash, exported, max_bytes)
    return Bundle(export_id, workspace.files.path(file_hash), files, left_out, licences)


def bundle_bytes(workspace: Workspace, export_id: int) -> bytes:
    """An earlier bundle, for as long as every edit in it stays approved."""
    with workspace.read() as connection:
        [export] = (each for each in recent_exports(connection) if each.id == export_id)
    if export.withdrawn:
        raise InputError(f"Bundle {export_id} holds edits that lost their approval. Export again.")
    return workspace.files.read(export.file_hash)


def own_credentials(workspace: Workspace) -> Credentials | None:
    """The user's own certificate, if they have put it in the workspace."""
    chain, key = (workspace.folder / "signing" / name for name in ("certificate.pem", "key.pem"))
    if chain.exists() != key.exists():
        raise InputError(f"{chain.parent} needs both {chain.name} and {key.name}, or neither.")
    return Credentials(chain.read_bytes(), key.read_bytes()) if chain.exists() else None


def workspace_credentials(workspace: Workspace) -> Credentials:
    """The user's own, or else local ones that are made on first use."""
    if own := own_credentials(workspace):
        return own
    path = workspace.folder / "signing" / "local.pem"
    with workspace.lock("signing"):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            made, partial = make_local_credentials(), path.with_suffix(".partial")
            with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(made.chain + made.key)
            partial.replace(path)
        both = path.read_bytes()
    return Credentials(chain=both, key=both)


def _chosen_edits(workspace: Workspace, ad_ids: Collection[str], only_new: bool) -> list[Edit]:
    with workspace.read() as connection:
        edits = approved_edits(connection)
        earlier = exported_edit_ids(connection) if only_new else set()
    if unapproved := sorted(set(ad_ids) - {edit.ad_id for edit in edits}):
        raise InputError(f'Ad "{unapproved[0]}" has no approved edit. Review it first.')
    if not edits:
        raise InputError("No edit has been approved yet. Review some first.")
    chosen = [e for e in edits if e.id not in earlier and (not ad_ids or e.ad_id in ad_ids)]
    if not chosen:
        raise InputError("Every approved edit has been exported already.")
    return sorted(chosen, key=lambda edit: edit.ad_id)


def _files_for(
    workspace: Workspace,
    edit: Edit,
    used: list[PretrainedModel],
    credentials: Credentials,
    max_bytes: int | None,
) -> list[tuple[ExportedFile, bytes]]:
    source_hash, edited_hash = str(edit.source_hash), str(edit.creative_hash)
    if content_hash(workspace.files.read(edited_hash)) != edited_hash:
        raise InputError(
            "Its stored edit has been altered since it was approved. Enhance it again."
        )
    original, changes = load_creative(workspace, source_hash), " ".join(describe_changes(edit))
    approved = load_creative(workspace, edited_hash)
    if original.format == "PNG" and not approved.has_colours_of(original):
        raise InputError(
            "Its stored edit lacks the original's gamma, colour space or transparency, so the two "
            "would differ all over. Enhance it again."
        )
    arms = encode_arms(
        original,
        approved.pixels,
        description=changes,
        credentials=credentials,
        max_bytes=max_bytes,
    )

    def row(arm: str, stored_hash: str, content: bytes) -> ExportedFile:
        name = ad_name(edit.ad_id, arm, stored_hash)
        fits = len(name.encode()) <= LONGEST_FILE_NAME
        file = (name if fits else f"edit-{edit.id}-{arm}") + SUFFIXES[arms.format]
        described = (edit.title, edit.campaign, edit.simulated)
        return ExportedFile(
            name, edit.ad_id, arm, file, len(content), content_hash(content), *described
        )

    edited = replace(
        row(EDITED, edited_hash, arms.edited),
        changes=changes,
        verdict=edit.verdict,
        predicted_lift=edit.predicted_lift,
        predicted_low=edit.low,
        predicted_high=edit.high,
        approved_by=edit.reviewer,
        approved_at_utc=f"{edit.decided_at:%Y-%m-%d %H:%M:%S}",
        non_commercial_models="; ".join(model.name for model in used),
    )
    return [(row(ORIGINAL, source_hash, arms.control), arms.control), (edited, arms.edited)]
