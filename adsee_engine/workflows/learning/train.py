"""The `train` job: learn from every ad with counts and every tested edit, then score all ads."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.features.record import extractors
from adsee_engine.prediction.model_file import to_bytes
from adsee_engine.prediction.outcomes import Outcomes
from adsee_engine.prediction.paper_predictor import train_paper_predictor
from adsee_engine.prediction.training import train
from adsee_engine.weights.device import device_name
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.learning.features import features_of
from adsee_engine.workflows.learning.starting import lacking_features, require_enough_ads
from db.queries.experiment_counts import measured_edits
from db.queries.features import AdContent, ad_contents
from db.queries.jobs import last_failed
from db.queries.models import add_model, add_predictions, delivery_totals
from db.queries.settings import read_settings
from db.workspace import Workspace

_SCORED_AT_ONCE = 25_000


def handle(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    with workspace.read() as connection:
        require_enough_ads(connection)
        ads, settings = ad_contents(connection), read_settings(connection)
        rows, outcomes, delivered = evidence(connection, ads)
        lacking = lacking_features(connection, [*ads, *rows])
        failed = last_failed(connection, "features")
    # A picture that is lost, or that could not be read, counts as none. Its job names it.
    unread = {ad.creative_hash for ad in (*ads, *rows)} & lacking.keys()
    broken = {ad.creative_hash for ad in ads if ad.ad_id in failed}
    gone = {d for d in unread if d and (d in broken or workspace.files.find(d) is None)}
    ads, rows = (
        [replace(ad, creative_hash=None) if ad.creative_hash in gone else ad for ad in each]
        for each in (ads, rows)
    )
    features = features_of(workspace, rows)
    related = np.array([row.ad_id for row in rows], dtype=object)
    seed, tested = options.get("seed", 0), np.arange(len(rows)) >= delivered
    if settings.training == "best":
        trained = train(features, outcomes, related=related, tested=tested, seed=seed)
    else:
        trained = train_paper_predictor(features, outcomes, settings.training, seed=seed)

    del features
    file_hash = workspace.files.put(to_bytes(trained.predictor, settings), suffix=".safetensors")
    rates: list[float] = []
    for start in range(0, len(ads), _SCORED_AT_ONCE):
        some = features_of(workspace, ads[start : start + _SCORED_AT_ONCE])
        rates += trained.predictor.click_rates(some).tolist()
    known = zip(related[:delivered], trained.held_out_click_rates.tolist(), strict=False)
    held_out = {ad_id: rate for ad_id, rate in known if not np.isnan(rate)}
    report = asdict(replace(trained.report, ad_count=min(delivered, trained.report.ad_count)))
    report |= {"tested_pictures": len(rows) - delivered, "settings": asdict(settings)}
    simulated = any(row.simulated for row in rows)

    def save(connection: sa.Connection) -> dict[str, Any]:
        if extractors(read_settings(connection)) != extractors(settings):
            raise InputError("The settings changed while this model was trained. Train again.")
        model_id = add_model(connection, file_hash, report, simulated=simulated)
        add_predictions(connection, model_id, [ad.ad_id for ad in ads], rates, held_out)
        return {"model_id": model_id, "simulated": simulated, "device": device_name(), **report}

    return save


def evidence(
    connection: sa.Connection, ads: Sequence[AdContent]
) -> tuple[list[AdContent], Outcomes, int]:
    """The rows to learn from, their outcomes, and how many are ads; the rest are tests' arms.

    The arms of one ad in one experiment form a stratum, so they are compared with each other alone.
    """
    by_id = {ad.ad_id: ad for ad in ads}
    delivery = delivery_totals(connection)
    numbers, ad_ids = pd.factorize(np.array([row.ad_id for row in delivery], dtype=object))
    rows = [by_id[ad_id] for ad_id in ad_ids]
    cells = [
        (number, repr((rows[number].campaign, row.audience, row.placement)), *row[-2:])
        for number, row in zip(numbers.tolist(), delivery, strict=True)
    ]
    for arm in measured_edits(connection):
        stratum = repr((arm.experiment_id, arm.ad_id))
        cells.append((len(rows), stratum, arm.impressions, arm.clicks))
        rows.append(replace(by_id[arm.ad_id], creative_hash=arm.creative_hash))
    ad, strata, impressions, clicks = map(np.array, zip(*cells, strict=True))
    outcomes = Outcomes.from_counts(
        ad=ad,
        stratum=strata,
        impressions=impressions,
        clicks=clicks,
        campaign=np.array([row.campaign or "" for row in rows], dtype=object),
    )
    return rows, outcomes, len(ad_ids)
