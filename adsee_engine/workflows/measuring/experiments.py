"""Create experiments, load logs into them, and undo a load."""

import hashlib
from dataclasses import asdict, dataclass, fields

from adsee_engine.counts.count import Count
from adsee_engine.errors import InputError
from adsee_engine.experiments.logs import Log
from adsee_engine.experiments.merging import ask_about_overlap, restatement
from adsee_engine.experiments.planning import Plan
from db.queries import experiment_counts, experiments
from db.queries.experiments import Experiment, Load
from db.workspace import Workspace

LONGEST_NAME = 200


@dataclass(frozen=True)
class LoadResult:
    changed: bool
    summary: str
    notes: list[str]


def create_experiment(
    workspace: Workspace, name: str, plan: Plan, *, simulated: bool = False
) -> Experiment:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the experiment a name of 1 to {LONGEST_NAME} characters.")
    with workspace.write() as connection:
        if any(found.name == name for found in experiments.list_experiments(connection)):
            raise InputError(f'There is already an experiment "{name}". Choose another name.')
        experiments.add_experiment(connection, name=name, simulated=simulated, **asdict(plan))
        return find_experiment(workspace, name)


def start_with_log(
    workspace: Workspace, name: str, plan: Plan, log: Log, *, simulated: bool = False
) -> Experiment:
    """Create an experiment and load its first log, or do neither."""
    with workspace.write():
        experiment = create_experiment(workspace, name, plan, simulated=simulated)
        load_log(workspace, experiment, log)
    return experiment


def find_experiment(workspace: Workspace, name: str) -> Experiment:
    with workspace.read() as connection:
        stored = experiments.list_experiments(connection)
    for experiment in stored:
        if experiment.name == name.strip():
            return experiment
    known = ", ".join(f'"{experiment.name}"' for experiment in stored)
    advice = f"The experiments are {known}." if stored else "Create it first."
    raise InputError(f'There is no experiment "{name}". {advice}')


def plan_of(experiment: Experiment) -> Plan:
    return Plan(**{field.name: getattr(experiment, field.name) for field in fields(Plan)})


def change_plan(workspace: Workspace, experiment: Experiment, plan: Plan) -> None:
    with workspace.write() as connection:
        experiments.update_experiment(connection, experiment.id, **asdict(plan))


def delete_experiment(workspace: Workspace, experiment: Experiment) -> None:
    with workspace.write() as connection:
        experiments.remove_experiment(connection, experiment.id)


def last_answers(workspace: Workspace, experiment: Experiment) -> dict[str, str]:
    """How the latest log was read, so that the next is read the same way without asking."""
    with workspace.read() as connection:
        loads = experiments.loads_of(connection, experiment.id)
    return loads[-1].answers if loads else {}


def load_log(
    workspace: Workspace, experiment: Experiment, log: Log, *, overlap: str | None = None
) -> LoadResult:
    """Store all of the log's counts or none. Those that it restates are replaced."""
    fingerprint = _fingerprint(log.counts)
    with workspace.write() as connection:
        for load in experiments.loads_of(connection, experiment.id):
            if load.fingerprint == fingerprint:
                summary = f"These counts are already loaded, from {load.source}. Nothing changed."
                return LoadResult(False, summary, log.notes)
        stored = experiment_counts.standing_counts(connection, experiment.id)
        older = [Count(**{n: row[n] for n in Count._fields if n in row}) for row in stored]
        found = restatement(older, log.counts, source=log.source)
        # Events are never taken back, so fewer of them may be another part of the same day.
        if log.of_events and found.fell and overlap is None:
            raise ask_about_overlap(log.source)
        replaced = [] if overlap == "add" else [stored[at] for at in found.superseded]
        impressions = sum(count.impressions for count in log.counts)
        clicks = sum(count.clicks for count in log.counts)
        summary = f"Loaded {impressions:,} impressions and {clicks:,} clicks from {log.source}."
        if replaced:
            summary += f" It restates earlier counts: {found.describe()}."
        load_id = experiments.add_load(
            connection,
            experiment.id,
            source=log.source,
            fingerprint=fingerprint,
            notes=[summary, *log.notes],
            answers=log.answers,
        )
        rows = [count._asdict() for count in log.counts]
        experiment_counts.add_counts(connection, experiment.id, load_id, rows, replacing=replaced)
    return LoadResult(True, summary, log.notes)


def undo_last_load(workspace: Workspace, experiment: Experiment) -> Load:
    with workspace.write() as connection:
        loads = experiments.loads_of(connection, experiment.id)
        if not loads:
            raise InputError(f'Nothing has been loaded into "{experiment.name}".')
        experiments.remove_load(connection, loads[-1].id)
    return loads[-1]


def _fingerprint(counts: list[Count]) -> str:
    # Spend is rounded, since a sum's last digits depend on the order of the rows.
    lines = (repr(c._replace(spend=c.spend and round(c.spend, 4))) for c in counts)
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()
