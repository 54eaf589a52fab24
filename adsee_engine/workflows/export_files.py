"""What a bundle holds: each ad's files, their rows in the manifest, and a note on their use."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, fields, replace

from adsee_engine.counts.ad_names import NO_PICTURE, ad_name, short_name
from adsee_engine.creatives.arms import ArmFile
from adsee_engine.creatives.creative import SUFFIXES
from adsee_engine.tables.writing import csv_bytes
from adsee_engine.workflows import export_encoding as encoding
from adsee_engine.workflows.export_arms import Arms, taken_arms
from adsee_engine.workflows.export_checks import AdFiles, Licences
from adsee_engine.workflows.export_encoding import Encoded, Packing
from db.files import content_hash
from db.queries.variants import StoredVariant

MANIFEST = "manifest.csv"
LEFT_OUT = "left-out.txt"
CARRIED = "carried"
LONGEST_FILE_NAME = 150  # bytes
READ_ME = """\
Each ad is here as its original, which is the control, and as each approved variant. All went
through the same encoder, so run these files against each other, not a variant against an older
upload. Give each the headline in the title column of manifest.csv.

Name each ad on the platform with its ad_name from manifest.csv, and keep the files' names. When
you next import the platform's ordinary report, their rows reach this bundle's experiment by
themselves. Have the platform split the traffic at random if it can.

Predicted lifts come from a model and have not been measured. Where "simulated" is true, the model
learnt from made-up clicks and says nothing about real audiences.

Each file that AdSEE edited says how, in its IPTC metadata and its signed C2PA credentials. A
picture that came marked as made with AI keeps that mark in every arm that shows it. The
source_type column of manifest.csv gives each file's label:

  algorithmicallyEnhanced                 retouched as AdSEE proposed, with no generative AI
  humanEdits                              retouched by hand, with no generative AI
  compositeWithTrainedAlgorithmicMedia    edited with generative AI
  trainedAlgorithmicMedia                 made by generative AI before it came to AdSEE
  compositeSynthetic                      had AI-made parts before it came to AdSEE

Credentials that a picture came with are carried inside the new ones, without their thumbnails,
places and camera details. The earlier_credentials column says where that could not be done.
"""
Contents = dict[str, bytes]  # by file name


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
    source_type: str | None = None  # IPTC's term for how it was made
    earlier_credentials: str | None = None  # what became of those that its picture came with
    kind: str | None = None
    width: int | None = None
    height: int | None = None
    converted: str | None = None  # for the platform
    cover: str | None = None  # the file of a video variant's cover


@dataclass
class AdEntries:
    """One ad's part of a bundle."""

    ad_id: str
    variants: Arms  # those that go
    rows: list[ExportedFile] = field(default_factory=list)  # the control's first, if it goes
    videos: set[str] = field(default_factory=set)  # the arms that are
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def manifest_csv(rows: Sequence[ExportedFile]) -> bytes:
    return csv_bytes([field.name for field in fields(ExportedFile)], map(astuple, rows))


def ad_entries(arms: Arms, stored: AdFiles, packing: Packing) -> tuple[AdEntries, Contents]:
    """The control and each variant, as far as the platform takes them."""
    first = next(iter(arms.values()))
    shown, left_out, notes = taken_arms(arms, stored, packing)
    variants = {arm: variant for arm, variant in arms.items() if arm in shown}
    entries, contents = AdEntries(first.ad_id, variants, left_out=left_out, notes=notes), Contents()
    if not entries.variants:
        return entries, contents
    artworks = list(dict.fromkeys(filter(None, shown.values())))
    encoded = encoding.encode_artworks(artworks, packing)
    for arm, artwork in shown.items():
        variant = arms.get(arm)
        key = (variant.key if variant else first.source_hash) or NO_PICTURE
        name = ad_name(first.ad_id, arm, key)
        row = ExportedFile(
            name, first.ad_id, arm, None, 0, None, first.title, first.campaign, first.simulated
        )
        stem = name if len(name.encode()) <= LONGEST_FILE_NAME else short_name(first.ad_id, key)
        if artwork:
            row = _with_file(row, stem, encoded[artwork])
            contents[str(row.file)] = encoded[artwork].file.data
            entries.videos |= set() if artwork.picture else {arm}
        if variant and variant.video_hash and (frame := stored.shown(variant)):
            row = replace(row, cover=f"{stem}_cover.jpg")
            contents[str(row.cover)] = encoding.encode_cover(frame, packing).data
        entries.rows.append(_with_variant(row, variant, packing.licences) if variant else row)
    return entries, contents


def _with_file(row: ExportedFile, stem: str, encoded: Encoded) -> ExportedFile:
    file = encoded.file
    return replace(
        row,
        file=stem + SUFFIXES[file.format],
        bytes=len(file.data),
        sha256=content_hash(file.data),
        source_type=file.source_type.term if file.source_type else None,
        earlier_credentials=_fate_of_credentials(file),
        width=encoded.width,
        height=encoded.height,
        converted=encoded.converted,
    )


def _with_variant(row: ExportedFile, variant: StoredVariant, licences: Licences) -> ExportedFile:
    return replace(
        row,
        title=variant.headline or variant.title,
        simulated=variant.simulated,
        changes=" ".join(variant.description),
        kind=variant.kind,
        verdict=variant.verdict,
        predicted_lift=variant.predicted_lift,
        predicted_low=variant.low,
        predicted_high=variant.high,
        approved_by=variant.reviewer,
        approved_at_utc=f"{variant.decided_at:%Y-%m-%d %H:%M:%S}",
        non_commercial_models="; ".join(m.name for m in licences.non_commercial(variant)),
    )


def _fate_of_credentials(file: ArmFile) -> str | None:
    if file.origin and file.origin.withheld:
        return f"left behind: {file.origin.withheld}"
    return CARRIED if file.origin and file.origin.signed else None
