"""What a load does to an experiment's counts, and storing that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from adsee_engine.counts.arms import arm_spellings, respelt
from adsee_engine.counts.count import Count
from adsee_engine.counts.effect import CountChange
from adsee_engine.counts.load import EventSample, Load
from adsee_engine.counts.logs import id_kinds
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.reconcile import change_to, reconcile
from adsee_engine.counts.sides import Identities
from db.queries import experiment_counts, experiments
from db.queries.experiments import StoredLoad


class LoadPlan(NamedTuple):
    log: Load
    stored: Sequence[Count]
    change: CountChange


def plan_load(
    connection: sa.Connection, experiment_id: int, log: Load, options: ReadOptions
) -> LoadPlan:
    """Raises `ChoiceNeededError` where the log's counts do not fit the stored ones."""
    stored = experiment_counts.standing_counts(connection, experiment_id)
    loads = experiments.loads_of(connection, experiment_id)
    samples = experiments.event_samples(connection, experiment_id)
    earlier = [
        Load(
            (),
            each.source,
            samples=[EventSample(*sample) for sample in samples[each.id]],
            answers=each.answers,
            stored_fingerprint=each.fingerprint,
        )
        for each in loads
    ]
    spelt = respelt(stored, arm_spellings(stored))
    log = _under_stored_arms(log, spelt, loads)
    identities = Identities(id_kinds=id_kinds([*earlier, log]))
    change = reconcile(spelt, log, options, identities, earlier=earlier)
    if change and spelt is not stored:  # the stored rows take their arm's one spelling
        whole = change_to(stored, change.applied_to(spelt), new=change.new)
        change = replace(change, removed=whole.removed, added=whole.added)
    return LoadPlan(log, stored, change)


def store_load(
    connection: sa.Connection,
    experiment_id: int,
    plan: LoadPlan,
    notes: Sequence[str],
    *,
    import_id: int | None = None,
) -> None:
    log, _, change = plan
    load_id = experiments.add_load(
        connection,
        experiment_id,
        source=log.source,
        fingerprint=log.fingerprint,
        import_id=import_id,
        notes=notes,
        answers=log.answers,
        renamed={**log.renamed, **change.renamed},
        samples=log.samples,
    )
    experiment_counts.change_counts(
        connection, experiment_id, load_id, removed=change.removed, added=change.added
    )


def _under_stored_arms(log: Load, stored: Sequence[Count], loads: Sequence[StoredLoad]) -> Load:
    arms = {count.arm for count in stored}
    known = {new: old for each in loads for new, old in each.renamed.items() if new not in arms}
    if known.keys() & {count.arm for count in log.counts}:
        log = replace(log, counts=[c._replace(arm=known.get(c.arm, c.arm)) for c in log.counts])
    return replace(log, counts=respelt(log.counts, arm_spellings(log.counts, arms)))
