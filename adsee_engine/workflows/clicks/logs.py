"""Keep impression logs in a workspace, and set training on them going."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError, ModelUnavailableError
from adsee_engine.prediction.clicks.library import KnownAd, with_library
from adsee_engine.prediction.clicks.log import AD, PICTURE
from adsee_engine.prediction.clicks.log_file import log_bytes
from adsee_engine.prediction.clicks.reading import ReadLog, read_click_log, read_head
from adsee_engine.tables import Table
from adsee_engine.workflows.background import jobs
from db.queries import clicks as stored
from db.queries.clicks import StoredClickModel
from db.workspace import Workspace


@dataclass(frozen=True)
class LogPreview:
    """How files would be read: either `read` or the `obstacle` to it."""

    head: Table | None
    read: ReadLog | None = None
    obstacle: InputError | None = None
    ads: int = 0
    pictured_ads: int = 0


def preview_log(workspace: Workspace, paths: Sequence[Path], options: ReadOptions) -> LogPreview:
    head = None
    try:
        head = read_head(paths[0], options)
        read = read_click_log(paths, options)
    except InputError as obstacle:
        return LogPreview(head, obstacle=obstacle)
    with workspace.read() as connection:
        library = known_ads(connection)
    ads = with_library(read.log[read.log.main_rows(AD)], library)
    picture = ads.fields[PICTURE]
    return LogPreview(head, read, None, len(ads), int(picture.known[picture.codes].sum()))


def store_log(workspace: Workspace, read: ReadLog, *, simulated: bool = False) -> str:
    """Returns the hash of its counts. A log stands alone, and never adds to an earlier one."""
    file_hash = workspace.files.put(log_bytes(read.log), suffix=".parquet")
    notes = read.notes + read.columns.reasons()
    with workspace.write() as connection:
        stored.put_log(connection, file_hash, read.source, notes, simulated=simulated)
    return file_hash


def start_click_training(workspace: Workspace, log_hash: str | None) -> None:
    """With no log, it learns from the imported counts."""
    jobs.enqueue(workspace, "click_model", options={"log": log_hash})


def require_click_model(workspace: Workspace) -> StoredClickModel:
    with workspace.read() as connection:
        model = stored.newest_click_model(connection)
    if model is None:
        raise ModelUnavailableError("There is no click model yet. Run `adsee clicks train` first.")
    return model


def known_ads(connection: sa.Connection) -> list[KnownAd]:
    return [
        KnownAd(
            ad.ad_id,
            picture=ad.creative_hash or "",
            advertiser=ad.advertiser or "",
            campaign=ad.campaign or "",
            category=ad.category or "",
            size=f"{ad.width}x{ad.height}" if ad.width else "",
            format=ad.format or "",
            other_names=tuple(filter(None, (ad.name, ad.asset))),
        )
        for ad in stored.library_ads(connection)
    ]
