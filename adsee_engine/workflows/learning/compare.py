"""The `compare` job: each item scores one contender, and adds it to the job's result."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from adsee_engine.errors import InputError
from adsee_engine.features.record import extractors
from adsee_engine.prediction.comparing import lacking, score
from adsee_engine.prediction.contenders import CONTENDERS
from adsee_engine.prediction.splits import copy_groups, joined
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.learning.features import features_of
from adsee_engine.workflows.learning.starting import require_enough_ads
from adsee_engine.workflows.learning.train import evidence
from db.files import content_hash
from db.queries.comparisons import result_so_far
from db.queries.features import ad_contents
from db.queries.settings import read_settings
from db.workspace import Workspace


def handle(workspace: Workspace, keys: Sequence[str], options: Options) -> Save:
    with workspace.read() as connection:
        require_enough_ads(connection)
        rows, outcomes, delivered = evidence(connection, ad_contents(connection))
        so_far, made_by = result_so_far(connection, options), extractors(read_settings(connection))
    features = features_of(workspace, rows)
    copies = joined(copy_groups(features), np.array([row.ad_id for row in rows], dtype=object))
    # Scores are compared split by split, so all must come from the same rows and features.
    ads = [(row.ad_id, row.creative_hash, row.title, row.category, row.campaign) for row in rows]
    digest = content_hash(repr((ads, made_by)).encode() + outcomes.target.tobytes())
    if so_far and so_far["evidence"] != digest:
        raise InputError("Ads, counts or settings changed during this comparison. Start another.")
    result = so_far or {
        "evidence": digest,
        "ad_count": delivered,
        "simulated": any(row.simulated for row in rows),
        "split_by_campaign": False,
        "lacking": lacking(features),
        "scores": {},
    }
    for key in keys:
        if CONTENDERS[key].needs not in result["lacking"]:
            scores = score(CONTENDERS[key], features, outcomes, copies, seeds=options["seeds"])
            result["scores"][key] = [asdict(split) for split in scores.splits]
            result["split_by_campaign"] = scores.by_campaign
    return lambda _connection: result if result["scores"] else None
