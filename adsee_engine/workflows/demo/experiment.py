"""The demo's A/B test: the paper's design, with made-up traffic and clicks."""

from collections.abc import Mapping
from datetime import date, timedelta

import numpy as np

from adsee_engine.counts.ad_names import EDITED, HASH_DIGITS, ORIGINAL
from adsee_engine.counts.count import Count
from adsee_engine.counts.load import Load
from adsee_engine.errors import InputError
from adsee_engine.experiments.planning import Plan
from adsee_engine.simulation.experiment import Design, simulate_experiment
from adsee_engine.workflows.measuring.experiments import delete_experiment, start_with_log
from db.queries.experiment_counts import ads_with_faces
from db.queries.experiments import Experiment, list_experiments
from db.workspace import Workspace

NAME = "Simulated: edited faces against originals"
ASSUMED_LIFT = 0.05


def add_demo_experiment(
    workspace: Workspace, *, true_lifts: Mapping[str, float] | None = None, seed: int = 0
) -> Experiment:
    """Store the test, in place of an earlier one.

    `true_lifts` gives the made-up audience's lift for each ad's latest edit, by ad id. Other ads
    are given ASSUMED_LIFT. The model's predictions play no part, so they can be compared.
    """
    with workspace.write() as connection:
        ads = ads_with_faces(connection, Design.ads)
        if not ads:
            raise InputError("The demo's experiment needs ads with faces. Train on some first.")
        design = Design(ads=len(ads))
        simulated = simulate_experiment(
            design,
            lift=np.array([(true_lifts or {}).get(ad.ad_id, ASSUMED_LIFT) for ad in ads]),
            random=np.random.default_rng(seed),
            first_day=date.today() - timedelta(days=design.days),
            click_rates=np.array([ad.click_rate or design.click_rate for ad in ads]),
        )
        counts = []
        for row, edited in enumerate(simulated.arm.equals(EDITED)):
            ad, day = ads[simulated.ad.codes[row]], date.fromordinal(simulated.first_day[row])
            counts.append(
                Count(
                    arm=EDITED if edited else ORIGINAL,
                    ad_id=ad.ad_id,
                    creative=((ad.edited_hash or "") if edited else ad.creative_hash)[:HASH_DIGITS],
                    first_day=day,
                    last_day=day,
                    impressions=int(simulated.impressions[row]),
                    clicks=int(simulated.clicks[row]),
                )
            )
        for earlier in list_experiments(connection):
            if earlier.name == NAME and earlier.simulated:
                delete_experiment(workspace, earlier)
        plan = Plan(control=ORIGINAL, planned_days=design.days)
        edits = sum(ad.edited_hash is not None for ad in ads)
        note = (
            f"All of these counts are simulated. {edits:,} of the {len(ads):,} ads have a stored "
            f"edit; an ad without one is given a made-up lift of {ASSUMED_LIFT:+.0%}."
        )
        log = Load(counts, "a simulation", [note])
        return start_with_log(workspace, NAME, plan, log, simulated=True)
