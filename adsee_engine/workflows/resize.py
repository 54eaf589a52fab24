"""Make other formats: of one file, or of stored ads for review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from adsee_engine.creatives import Creative, decode, encode, read_file
from adsee_engine.creatives.creative import VIDEO_SUFFIXES, is_video, signature_in
from adsee_engine.editing.format.resize import resized
from adsee_engine.editing.picture.brand import Brand
from adsee_engine.editing.variant import Variant
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.features.layout.record import Box
from adsee_engine.jobs import queue
from adsee_engine.jobs.queue import Batch, Progress, Save, Work
from adsee_engine.platforms.formats import FORMATS, Format, format_named
from adsee_engine.workflows.brand import forbidden
from adsee_engine.workflows.creatives import check_not_the_original, open_to_edit, stored_name
from adsee_engine.workflows.layouts import Known, layout_of
from adsee_engine.workflows.variants import find_ad, find_ads, picture_refusal, saving
from db.files import write_atomically
from db.queries.jobs import items_of
from db.queries.variants import lead_ads
from db.workspace import Workspace


@dataclass(frozen=True)
class ResizedFile:
    image: Path
    aspect: str
    width: int
    height: int
    content: Box  # where its words, logo and subject are
    notes: list[str]


@dataclass(frozen=True)
class ResizedAds:
    made: int
    refused: list[str]


def resize_file(source: Path, output: Path, aspect: str) -> ResizedFile:
    if signature_in(source) in VIDEO_SUFFIXES:
        return _resize_video(source, output, format_named(aspect))
    shape, (output_format, creative) = format_named(aspect), open_to_edit(source, output)
    variant, content, notes = resized(creative, Known().layout(creative.pixels), shape)
    made = Creative.of(np.asarray(variant.pixels))
    write_atomically(output, encode(made, made.pixels, format=output_format))
    return ResizedFile(output, shape.name, made.width, made.height, content, notes)


def _resize_video(source: Path, output: Path, shape: Format) -> ResizedFile:
    from adsee_engine.creatives.video.file import VideoFile  # loads FFmpeg
    from adsee_engine.editing.format.video import resized_video  # loads torch

    if output.suffix.lower() != ".mp4":
        raise InputError(f"{output} must end in .mp4, since {source} is a video.")
    check_not_the_original(source, output)
    made = resized_video(VideoFile(read_file(source), name=str(source)), shape)
    write_atomically(output, made.data)
    return ResizedFile(output, shape.name, *made.size, made.content, made.notes)


@dataclass(frozen=True)
class Resize(Work):
    kind = "resize"
    aspect: str

    def run(self, batch: Batch) -> Save:
        workspace, [ad_id], aspect = batch.workspace, batch.items, self.aspect
        if refusal := picture_refusal(ad := find_ad(workspace, ad_id)):
            raise EditRefusedError(refusal)
        digest = str(ad.creative_hash)
        brand = workspace.query(forbidden, ad_id, digest)
        if (found := _another_format(workspace, digest, FORMATS[aspect], brand)) is None:
            raise EditRefusedError(f"The ad is {aspect} already.")
        save = saving(workspace, ad, *found)

        def saved(connection: sa.Connection) -> None:
            save(connection)

        return saved


def _another_format(
    workspace: Workspace, digest: str, shape: Format, brand: Brand
) -> tuple[Variant, bytes] | None:
    """With its file. None if it would be the original over again."""
    if is_video(data := workspace.files.read(digest)):
        from adsee_engine.creatives.video.file import VideoFile  # loads FFmpeg
        from adsee_engine.editing.format.video import resized_video  # loads torch

        video = resized_video(VideoFile(data, name=stored_name(digest)), shape, brand)
        return (video.variant, video.data) if video.is_new else None
    creative = decode(data, name=stored_name(digest))
    variant = resized(creative, layout_of(workspace, digest), shape, brand).variant
    made = Creative.of(np.asarray(variant.pixels))
    if np.array_equal(made.pixels, creative.pixels):
        return None
    return replace(variant, pixels=None), encode(made, made.pixels)


def start_resizing(workspace: Workspace, ad_ids: Sequence[str], aspects: Sequence[str]) -> None:
    """A job for each format, so that each refusal has its own reason."""
    for work, leads in _jobs(workspace, ad_ids, aspects):
        queue.enqueue(workspace, work, leads)


def resize_ads(
    workspace: Workspace,
    ad_ids: Sequence[str],
    aspects: Sequence[str],
    *,
    progress: Progress | None = None,
) -> ResizedAds:
    """In this process. Each format waits for review like any variant."""
    made, refused = 0, []
    for work, leads in _jobs(workspace, ad_ids, aspects):
        job = queue.run_here(workspace, work, leads, progress=progress, may_refuse_all=True)
        failed = workspace.query(items_of, job.id, "failed", job.failed)
        refused += [f'Ad "{each.item}" as {work.aspect}: {each.reason}' for each in failed]
        made += job.done
    return ResizedAds(made, refused)


def _jobs(
    workspace: Workspace, ad_ids: Sequence[str], aspects: Sequence[str]
) -> list[tuple[Resize, list[str]]]:
    names = dict.fromkeys(format_named(aspect).name for aspect in aspects or FORMATS)
    if not ad_ids:
        raise InputError("Name the ads to resize (--ad).")
    with workspace.read() as connection:
        leads = lead_ads(connection, [ad.ad_id for ad in find_ads(connection, ad_ids)])
    return [(Resize(name), sorted({*leads.values()})) for name in names]
