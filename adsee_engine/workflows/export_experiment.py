"""An export makes its experiment. A variant is in one experiment, however often it is exported."""

from collections.abc import Sequence
from itertools import chain, count

import sqlalchemy as sa

from adsee_engine.counts.ad_names import HASH_DIGITS, NO_PICTURE, ORIGINAL
from adsee_engine.experiments.planner import Wish
from adsee_engine.experiments.planning import Plan
from adsee_engine.workflows.experiments import create_experiment
from adsee_engine.workflows.export_files import AdEntries
from db.queries import experiment_arms, experiments
from db.queries.experiment_arms import SentArm
from db.queries.experiments import Experiment
from db.queries.importing import stored_ads
from db.workspace import Workspace

# A sheet puts the arms into one ad set, where they compete: that is no random split.
PLAN = Plan(control=ORIGINAL, planned_days=Wish.days)


def start_experiment(
    workspace: Workspace, export_id: int, ads: Sequence[AdEntries]
) -> list[Experiment]:
    """Returns the experiments that test the bundle's variants, the oldest first.

    New variants get one of their own. If the bundle holds all of the latest export's too, and
    that test has no counts yet, it is the same test with more in it.
    """
    arms = [arm for entries in ads for arm in _arms_of(entries)]
    with workspace.write() as connection:
        sent = experiment_arms.sent_arms(connection)
        placed = {id: {arm.edit_id for arm in each} - {None} for id, each in sent.items()}
        variants = {arm.edit_id for arm in arms} - {None}
        if new := variants.difference(*placed.values()):
            latest = max(placed, default=0)
            if (
                latest
                and placed[latest] <= variants
                and not experiments.loads_of(connection, latest)
            ):
                experiment_id, new = latest, new | placed[latest]
            else:
                name = _free_name(connection, export_id)
                experiment_id = create_experiment(workspace, name, PLAN).id
            _set_arms(connection, experiment_id, arms, new)
        return experiments_of(connection, export_id)


def experiments_of(connection: sa.Connection, export_id: int) -> list[Experiment]:
    ids = experiment_arms.experiments_of_export(connection, export_id)
    return [each for each in reversed(experiments.list_experiments(connection)) if each.id in ids]


def _arms_of(entries: AdEntries) -> list[SentArm]:
    """None of an ad whose control could not go."""
    if all(row.arm != ORIGINAL for row in entries.rows):
        return []
    source = next(iter(entries.variants.values())).source_hash
    key = (source or NO_PICTURE)[:HASH_DIGITS]
    return [
        SentArm(entries.ad_id, ORIGINAL, key, None, source),
        *(
            SentArm(entries.ad_id, arm, str(v.key), v.id, v.video_hash or v.creative_hash)
            for arm, v in entries.variants.items()
        ),
    ]


def _set_arms(
    connection: sa.Connection, experiment_id: int, arms: list[SentArm], edit_ids: set[int | None]
) -> None:
    ad_ids = {arm.ad_id for arm in arms if arm.edit_id in edit_ids}
    tested = [a for a in arms if a.ad_id in ad_ids and (a.edit_id in edit_ids or not a.edit_id)]
    experiment_arms.set_arms(connection, experiment_id, tested)
    library = stored_ads(connection)
    simulated = any(library[ad_id].simulated for ad_id in ad_ids)
    experiments.update_experiment(connection, experiment_id, simulated=simulated)


def _free_name(connection: sa.Connection, export_id: int) -> str:
    taken = {each.name for each in experiments.list_experiments(connection)}
    endings = chain([""], (f" ({number})" for number in count(2)))
    return next(name for end in endings if (name := f"Bundle {export_id}{end}") not in taken)
