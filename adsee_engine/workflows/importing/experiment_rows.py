"""An import's rows for exported ads reach their experiment, and leave it if the import is undone.

The library has already settled which counts stand, so an experiment follows the library.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from adsee_engine.counts.ad_names import ORIGINAL
from adsee_engine.counts.count import (
    LABEL_FIELDS,
    Count,
    breakdown_parts,
    summed,
    written_breakdown,
)
from adsee_engine.counts.effect import CountChange, Effect
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.overlaps import grouped, overlaps
from adsee_engine.counts.reconcile import change_to
from adsee_engine.errors import InputError
from adsee_engine.workflows.experiment_loads import LoadPlan, plan_load, store_load
from adsee_engine.workflows.importing.sent_ads import SentAds
from db.queries import experiment_arms, experiment_counts, experiments
from db.queries.experiment_arms import SentArm
from db.queries.importing import AdDetails

Running = dict[str, SentArm]  # by the library's ad that runs it


@dataclass(frozen=True)
class Reached:
    """What an import brought to one experiment."""

    id: int
    name: str
    ads: int  # of its controls and variants, those that have counts
    awaited: int  # and the others
    effect: Effect

    def summary(self) -> str:
        return (
            f'The experiment "{self.name}" has rows for {self.ads:,} of its '
            f"{self.ads + self.awaited:,} ads. {self.effect.summary()}"
        )


@dataclass(frozen=True)
class Feed:
    reached: Reached
    plan: LoadPlan


def plan_feeds(
    connection: sa.Connection,
    ads: Mapping[str, AdDetails],
    named: Collection[str],
    change: CountChange,
    source: str,
) -> list[Feed]:
    """`ads` are the library's as they will be after `change`, and `named` are the import's."""
    sent, feeds = experiment_arms.sent_arms(connection), []
    stored = {each.id: each for each in experiments.list_experiments(connection)}
    earlier: set[SentArm] = set()
    for experiment_id, running in _running(sent, ads).items():
        experiment, arms = stored[experiment_id], sent[experiment_id]
        if not running.keys().isdisjoint(named):
            counts = _as_arms(_standing(connection, running, change), running, ads)
            log = Load(_without_earlier_tests(counts, earlier), source)
            plan = _planned(connection, experiment_id, log, running)
            simulated = experiment.simulated or any(ads[ad_id].simulated for ad_id in running)
            effect = plan.change.effect(plan.stored, simulated=simulated)
            counted = {(c.ad_id, c.creative) for c in plan.change.applied_to(plan.stored)}
            found = sum((arm.ad_id, arm.key) in counted for arm in arms)
            if plan.change or effect.left_out:
                reached = Reached(experiment_id, experiment.name, found, len(arms) - found, effect)
                feeds.append(Feed(reached, plan))
        earlier.update(arms)
    return feeds


def store_feeds(connection: sa.Connection, feeds: Sequence[Feed], import_id: int) -> None:
    for feed in (each for each in feeds if each.plan.change):
        reached = feed.reached
        said = f"From the import of {feed.plan.log.source}. {reached.effect.summary()}"
        store_load(connection, reached.id, feed.plan, [said], import_id=import_id)
        experiments.update_experiment(connection, reached.id, simulated=reached.effect.simulated)


def take_back_feeds(
    connection: sa.Connection, import_id: int, ads: Mapping[str, AdDetails]
) -> list[str]:
    """Returns the experiments' names. `ads` are the library's, without that import."""
    sent, names = experiment_arms.sent_arms(connection), []
    running = _running(sent, ads)
    for experiment in reversed(experiments.fed_by(connection, import_id)):
        latest = experiments.loads_of(connection, experiment.id)[-1]
        if latest.import_id != import_id:
            raise InputError(
                f'That import brought counts to the experiment "{experiment.name}", and '
                f"{latest.source} was loaded there since. Take back that load first "
                "(`adsee experiment undo`)."
            )
        experiments.remove_load(connection, latest.id)
        if arms := sent.get(experiment.id):
            own = {*running[experiment.id], *(arm.ad_id for arm in arms)}
            simulated = any(ads[ad_id].simulated for ad_id in own & ads.keys())
            experiments.update_experiment(connection, experiment.id, simulated=simulated)
        names.append(experiment.name)
    return names


def _running(
    sent: Mapping[int, Sequence[SentArm]], ads: Mapping[str, AdDetails]
) -> dict[int, Running]:
    """By experiment. One control can serve several."""
    if not sent:
        return {}
    known = SentAds(arm for arms in sent.values() for arm in arms)
    found = {ad_id: arm for ad_id, ad in ads.items() if (arm := known.arm_of(ad))}
    own = {experiment_id: set(arms) for experiment_id, arms in sent.items()}
    return {id: {ad: arm for ad, arm in found.items() if arm in own[id]} for id in sent}


def _standing(connection: sa.Connection, running: Running, change: CountChange) -> list[Count]:
    gone = {count[:LABEL_FIELDS] for count in change.removed if count.version in running}
    stored = experiment_arms.library_counts(connection, running)
    kept = (count for count in stored if count[:LABEL_FIELDS] not in gone)
    return [*kept, *(count for count in change.added if count.version in running)]


def _as_arms(
    counts: Sequence[Count], running: Running, ads: Mapping[str, AdDetails]
) -> list[Count]:
    """An ad that is tested in several ad sets is compared within each."""
    where = {a: " / ".join(filter(None, [ads[a].campaign, ads[a].ad_group])) for a in running}
    places = grouped(counts, lambda count: running[count.version].ad_id)
    spread = {ad for ad, own in places.items() if len({where[c.version] for c in own}) > 1}

    def of_its_arm(count: Count) -> Count:
        arm, parts = running[count.version], breakdown_parts(count.breakdown_by, count.breakdown)
        parts = {kind: value for kind, value in parts.items() if kind not in ("asset", "title")}
        if arm.ad_id in spread:
            parts = {"ad_set": where[count.version]} | parts
        by, values = written_breakdown(parts)
        labels = {"arm": arm.arm, "ad_id": arm.ad_id, "creative": arm.key, "version": ""}
        return count._replace(breakdown_by=by, breakdown=values, **labels)  # type: ignore[arg-type]

    return summed(map(of_its_arm, counts))


def _without_earlier_tests(counts: Sequence[Count], earlier: Collection[SentArm]) -> list[Count]:
    """A control that served an earlier test counts here from when a new variant of it ran."""
    reused = {(arm.ad_id, arm.key) for arm in earlier}
    starts: dict[str, date] = {}
    for count in (each for each in counts if each.arm != ORIGINAL):
        starts[count.ad_id] = min(starts.get(count.ad_id, date.max), count.first_day or date.min)
    return [
        count
        for count in counts
        if (count.ad_id, count.creative) not in reused
        or (count.ad_id in starts and (count.last_day or date.max) >= starts[count.ad_id])
    ]


def _planned(
    connection: sa.Connection, experiment_id: int, log: Load, running: Running
) -> LoadPlan:
    """Where a log that was loaded by hand disagrees with the library, the log stays."""
    loads = experiments.loads_of(connection, experiment_id)
    if log.counts and any(each.import_id is None for each in loads):
        return plan_load(connection, experiment_id, log, ReadOptions(overlap="keep"))
    stored = experiment_counts.standing_counts(connection, experiment_id)
    followed = {(arm.ad_id, arm.key) for arm in running.values()} if log.counts else set()
    others = [count for count in stored if (count.ad_id, count.creative) not in followed]
    old, now = (grouped(side, lambda c: (c.ad_id, c.creative)) for side in (stored, log.counts))
    met = (each for key in now for each in overlaps(old.get(key, ()), now[key]))
    new = [count for each in met if not each.old for count in each.new]
    return LoadPlan(log, stored, change_to(stored, [*others, *log.counts], new=new))
