"""Write approved variants, each beside its control, as a bundle to upload to an ad platform."""

import io
import os
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.counts.ad_names import EDITED, NO_PICTURE, ORIGINAL, ad_name
from adsee_engine.creatives import decode
from adsee_engine.creatives.arms import ArmPicture, encode_arms
from adsee_engine.creatives.creative import SUFFIXES
from adsee_engine.creatives.signing import Credentials, make_local_credentials
from adsee_engine.editing.variant import OWN
from adsee_engine.errors import AdseeError, InputError
from adsee_engine.features.record import face_encoder
from adsee_engine.jobs.queue import Progress
from adsee_engine.tables.writing import csv_bytes
from adsee_engine.weights.catalogue import BY_CHOICE, PretrainedModel
from adsee_engine.workflows.creatives import stored_name
from db.files import content_hash, write_atomically
from db.queries.exports import add_export, exported_edit_ids, recent_exports
from db.queries.settings import read_settings, settings_by_model
from db.queries.variants import StoredVariant, approved_variants
from db.workspace import Workspace

# A kilobyte is taken as 1,000 bytes, which also fits where a platform means 1,024.
PLATFORM_LIMITS = {"google-display": 150_000}
LONGEST_FILE_NAME = 150  # bytes
READ_ME = """\
Each ad is here as its original, which is the control, and as each approved variant. All went
through the same encoder, so run these files against each other, not a variant against an older
upload. Give each the headline in the title column of manifest.csv.

Name each ad on the platform with its ad_name from manifest.csv. AdSEE then pairs the arms by
itself when you load the platform's report. Have the platform split the traffic at random.

Predicted lifts come from a model and have not been measured. Where "simulated" is true, the model
learnt from made-up clicks and says nothing about real audiences.

Files that AdSEE edited hold AI-made parts, and say so in their IPTC and C2PA metadata.
"""


@dataclass(frozen=True)
class ExportedFile:
    """A row of the manifest."""

    ad_name: str
    ad_id: str
    arm: str
    file: str | None  # None for an ad with no picture
    bytes: int
    sha256: str | None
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

    @property
    def ads(self) -> int:
        return len({file.ad_id for file in self.files})


def export_approved(
    workspace: Workspace,
    *,
    ad_ids: Collection[str] = (),
    only_new: bool = False,
    max_bytes: int | None = None,
    credentials: Credentials | None = None,
    progress: Progress | None = None,
) -> Bundle:
    """Export every approved variant, or those of `ad_ids`. An ad that cannot fit is left out."""
    by_ad = _chosen(workspace, ad_ids, only_new)
    with workspace.read() as connection:
        used = non_commercial_models(
            connection, [v for arms in by_ad.values() for v in arms.values()]
        )
        settings = read_settings(connection)
    credentials = credentials or workspace_credentials(workspace)
    credentials.signer().close()  # a bad certificate is one message, not one for each ad
    data, files, exported, left_out = io.BytesIO(), [], [], []
    with zipfile.ZipFile(data, "w") as bundle:
        for done, (ad_id, arms) in enumerate(by_ad.items(), start=1):
            try:
                if settings.commercial and (
                    ruled_out := [m for v in arms.values() for m in used[v.id]]
                ):
                    raise InputError(
                        f"It was made with {ruled_out[0].name}, which the commercial profile "
                        "rules out. Enhance it again."
                    )
                contents = _files_for(workspace, [*arms.values()], credentials, max_bytes)
                for row, (content, _) in zip(_rows(arms, contents, used), contents, strict=True):
                    if row.file:
                        bundle.writestr(row.file, content)
                    files.append(row)
                exported += [variant.id for variant in arms.values()]
            except AdseeError as error:
                left_out.append(f'Ad "{ad_id}": {error}')
            if progress:
                progress(done, len(by_ad))
        header = [field.name for field in fields(ExportedFile)]
        bundle.writestr("manifest.csv", csv_bytes(header, map(astuple, files)))
        licences = licence_lines(used[edit_id] for edit_id in exported)
        bundle.writestr("README.txt", "\n".join([READ_ME, *licences]))
    if not exported:
        raise InputError(f"Nothing could be exported. {' '.join(left_out[:3])}")
    file_hash = workspace.files.put(data.getvalue(), suffix=".zip")
    with workspace.write() as connection:
        if not set(exported) <= {edit.id for edit in approved_variants(connection)}:
            raise InputError("An approval was taken back during the export. Export again.")
        export_id = add_export(connection, file_hash, exported, max_bytes)
    return Bundle(export_id, workspace.files.path(file_hash), files, left_out, licences)


def check_unused(output: Path) -> None:
    if output.is_file() or (output.is_dir() and any(output.iterdir())):
        raise InputError(f"{output} already exists. Name a new file or an empty folder.")


def copy_bundle(bundle: Bundle, output: Path, *, as_folder: bool = False) -> None:
    try:
        check_unused(output)
        if as_folder:
            shutil.unpack_archive(bundle.path, output)
        else:
            write_atomically(output, bundle.path.read_bytes())
    except (OSError, AdseeError) as error:
        raise InputError(
            f"The export is kept at {bundle.path}, but was not copied: {error}"
        ) from error


def bundle_bytes(workspace: Workspace, export_id: int) -> bytes:
    """An earlier bundle, for as long as every edit in it stays approved."""
    [export] = (each for each in workspace.query(recent_exports) if each.id == export_id)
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


def _chosen(
    workspace: Workspace, ad_ids: Collection[str], only_new: bool
) -> dict[str, dict[str, StoredVariant]]:
    """By ad and arm. Each of an ad's variants has an arm of its own, so a test tells them apart."""
    with workspace.read() as connection:
        approved = approved_variants(connection)
        earlier = exported_edit_ids(connection) if only_new else set()
    if unapproved := sorted(set(ad_ids) - {variant.ad_id for variant in approved}):
        raise InputError(f'Ad "{unapproved[0]}" has no approved edit. Review it first.')
    if not approved:
        raise InputError("No edit has been approved yet. Review some first.")
    chosen: dict[str, dict[str, StoredVariant]] = defaultdict(dict)
    numbers: dict[str, int] = defaultdict(int)
    for variant in sorted(approved, key=lambda variant: (variant.ad_id, variant.id)):
        numbers[variant.ad_id] = number = numbers[variant.ad_id] + 1
        if variant.id not in earlier and (not ad_ids or variant.ad_id in ad_ids):
            chosen[variant.ad_id][f"{EDITED}{number}" if number > 1 else EDITED] = variant
    if not chosen:
        raise InputError("Every approved edit has been exported already.")
    return chosen


def _files_for(
    workspace: Workspace,
    variants: Sequence[StoredVariant],
    credentials: Credentials,
    max_bytes: int | None,
) -> list[tuple[bytes, str]]:
    """The content and suffix of one ad's control, and then of each variant."""
    hashes = [variants[0].source_hash, *(variant.creative_hash for variant in variants)]
    stored = [workspace.files.read(digest) if digest else b"" for digest in hashes]
    if any(d and content_hash(data) != d for d, data in zip(hashes[1:], stored[1:], strict=True)):
        raise InputError(
            "Its stored edit has been altered since it was approved. Enhance it again."
        )
    original, *others = creatives = [
        decode(data, name=stored_name(d)) if d else None
        for d, data in zip(hashes, stored, strict=True)
    ]
    stills = {at: ArmPicture(c, c.pixels) for at, c in enumerate(creatives) if c and c.still}
    for at, (variant, edited) in enumerate(zip(variants, others, strict=True), start=1):
        if variant.editor != OWN and original and edited:
            if original.format == "PNG" and not edited.has_colours_of(original):
                raise InputError(
                    "Its stored edit lacks the original's gamma, colour space or transparency, so "
                    "the two would differ all over. Enhance it again."
                )
            stills[at] = ArmPicture(original, edited.pixels, " ".join(variant.description))
    # A video or a banner goes as it is.
    files = [
        (data, SUFFIXES[c.format] if c else "") for data, c in zip(stored, creatives, strict=True)
    ]
    if max_bytes and any(
        len(data) > max_bytes for at, data in enumerate(stored) if at not in stills
    ):
        raise InputError("Its video or banner is over the limit, and cannot be made smaller here.")
    if stills:
        encoded, kind = encode_arms(
            [*stills.values()], credentials=credentials, max_bytes=max_bytes
        )
        for at, content in zip(stills, encoded, strict=True):
            files[at] = (content, SUFFIXES[kind])
    return files


def _rows(
    arms: dict[str, StoredVariant],
    contents: Sequence[tuple[bytes, str]],
    used: dict[int, list[PretrainedModel]],
) -> list[ExportedFile]:
    first = next(iter(arms.values()))

    def row(arm: str, key: str | None, content: bytes, suffix: str) -> ExportedFile:
        name = ad_name(first.ad_id, arm, key or NO_PICTURE)
        stem = name if len(name.encode()) <= LONGEST_FILE_NAME else f"edit-{first.id}-{arm}"
        file, digest = (stem + suffix, content_hash(content)) if content else (None, None)
        described = (first.title, first.campaign, first.simulated)
        return ExportedFile(name, first.ad_id, arm, file, len(content), digest, *described)

    return [row(ORIGINAL, first.source_hash, *contents[0])] + [
        replace(
            row(arm, variant.key, *content),
            title=variant.headline or variant.title,
            simulated=variant.simulated,
            changes=" ".join(variant.description),
            verdict=variant.verdict,
            predicted_lift=variant.predicted_lift,
            predicted_low=variant.low,
            predicted_high=variant.high,
            approved_by=variant.reviewer,
            approved_at_utc=f"{variant.decided_at:%Y-%m-%d %H:%M:%S}",
            non_commercial_models="; ".join(model.name for model in used[variant.id]),
        )
        for (arm, variant), content in zip(arms.items(), contents[1:], strict=True)
    ]


def non_commercial_models(
    connection: sa.Connection, edits: Iterable[StoredVariant]
) -> dict[int, list[PretrainedModel]]:
    """By edit id: the generator that made the edit, and the one whose latents chose it."""
    trained_with, found = settings_by_model(connection), {}
    for edit in edits:
        names = {(edit.editor or "").partition("-")[0]}
        if edit.origin == "search" and edit.model_id in trained_with:
            names.add(face_encoder(trained_with[edit.model_id]))
        found[edit.id] = [models[0] for name, models in BY_CHOICE.items() if name in names]
    return found


def licence_lines(used: Iterable[list[PretrainedModel]]) -> list[str]:
    models = dict.fromkeys(model for each in used for model in each)
    return [f"Non-commercial model used: {model.name}. {model.licence}." for model in models]


def approved_licence_lines(connection: sa.Connection) -> list[str]:
    return licence_lines(non_commercial_models(connection, approved_variants(connection)).values())
