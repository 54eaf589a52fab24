"""The `click_model` job: train on a stored log, or on the counts that were imported with ads."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import sqlalchemy as sa

from adsee_engine.counts.days import NO_DAY
from adsee_engine.errors import InputError
from adsee_engine.features.record import extractor
from adsee_engine.prediction.clicks.library import with_library
from adsee_engine.prediction.clicks.log import (
    AD,
    AD_ID,
    PICTURE,
    PUBLISHER,
    USER,
    ClickLog,
    Field,
)
from adsee_engine.prediction.clicks.log_file import load_log
from adsee_engine.prediction.clicks.model_file import to_bytes
from adsee_engine.prediction.clicks.training import train
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.background.jobs import Progress
from adsee_engine.workflows.clicks.logs import known_ads
from adsee_engine.workflows.clicks.pictures import multimedia_of
from adsee_engine.workflows.cluster.gradient import summed_on_cluster
from db.queries import clicks as stored
from db.workspace import Workspace

DELIVERY = "the counts imported with your ads"
_OFFERED_VALUES = 200


def handle(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    return train_click_model(workspace, options["log"])


def train_click_model(
    workspace: Workspace, log_hash: str | None, *, seed: int = 0, progress: Progress | None = None
) -> Save:
    with workspace.read() as connection:
        library = known_ads(connection)
        if log_hash and (kept := stored.find_log(connection, log_hash)):
            source, notes, simulated, delivered = kept.source, kept.notes, kept.simulated, []
        else:
            source, notes, delivered = DELIVERY, [], stored.delivered_days(connection)
            made_up = {ad.ad_id for ad in stored.library_ads(connection) if ad.simulated}
            simulated = any(row.ad_id in made_up for row in delivered)

    def joined() -> ClickLog:
        log = load_log(workspace.files.path(log_hash)) if log_hash else _delivery_log(delivered)
        log = with_library(log, library)
        hashes = log.fields[PICTURE].values
        return replace(log, multimedia=multimedia_of(workspace, hashes, progress))

    # Nothing here holds the log, so that training can free its days before the largest fit.
    model, found = train(joined(), seed=seed, progress=progress, summing=summed_on_cluster)
    file_hash = workspace.files.put(to_bytes(model, extractor("multimedia")), suffix=".safetensors")
    report = asdict(found) | {
        "source": source,
        "log_notes": notes,
        "choices": model.choices(_OFFERED_VALUES),
    }

    def save(connection: sa.Connection) -> None:
        stored.add_click_model(connection, file_hash, log_hash, report, simulated=simulated)

    return save


def _delivery_log(rows: Sequence[stored.DeliveredDay]) -> ClickLog:
    if not rows:
        raise InputError(
            "There is nothing to learn from. Give an impression log, or import ads with counts."
        )
    *labels, days, impressions, clicks = zip(*rows, strict=True)
    groups = {AD: AD_ID, "placement": PUBLISHER, "audience": USER}
    fields = {
        name: Field.of(name, group, [cell or "" for cell in cells])
        for (name, group), cells in zip(groups.items(), labels, strict=True)
    }
    day = np.array([each.toordinal() if each else NO_DAY for each in days], np.int32)
    log = ClickLog(fields, day, np.array(impressions), np.minimum(clicks, impressions))
    return log.summed(by_day=True)
