"""Create experiments, load their logs, and undo a load."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from adsee_engine.counts.effect import Effect
from adsee_engine.counts.load import Load
from adsee_engine.counts.logs import read_log
from adsee_engine.counts.options import FORMATS, ReadOptions, read_remembering
from adsee_engine.errors import InputError
from adsee_engine.experiments.planning import Plan
from adsee_engine.workflows.experiment_loads import plan_load, store_load
from db.queries import experiments
from db.queries.experiments import Experiment, StoredLoad
from db.workspace import Workspace

LONGEST_NAME = 200


@dataclass(frozen=True)
class LoadResult:
    changed: bool
    summary: str
    notes: list[str]
    effect: Effect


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
    workspace: Workspace, name: str, plan: Plan, log: Load, *, simulated: bool = False
) -> Experiment:
    """Create an experiment and load its first log, or do neither. Asking twice does it once."""
    with workspace.write() as connection:
        for made in experiments.list_experiments(connection):
            if (made.name, plan_of(made), made.simulated) == (name.strip(), plan, simulated):
                loads = experiments.loads_of(connection, made.id)
                if [each.fingerprint for each in loads] == [log.fingerprint]:
                    return made
        experiment = create_experiment(workspace, name, plan, simulated=simulated)
        load_log(workspace, experiment, log)
    return experiment


def find_experiment(workspace: Workspace, name: str) -> Experiment:
    stored = workspace.query(experiments.list_experiments)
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


def read_for(
    workspace: Workspace, experiment: Experiment | None, paths: Sequence[Path], options: ReadOptions
) -> Load:
    """Logs that are to be stored: in a new experiment, or in this one and read as its last was."""
    loads = workspace.query(experiments.loads_of, experiment.id) if experiment else []
    loads = [each for each in loads if each.import_id is None]
    formats = {key: each.answers[key] for each in loads for key in FORMATS if key in each.answers}
    remembered = formats | loads[-1].answers if loads else {}
    read = partial(read_log, paths, remembered=remembered, sampled=True)
    return read_remembering(read, options, remembered)


def load_log(
    workspace: Workspace,
    experiment: Experiment,
    log: Load,
    options: ReadOptions | None = None,
    *,
    dry_run: bool = False,
) -> LoadResult:
    """Store all of the log's counts or none. Raises `ChoiceNeededError` where they do not fit."""
    with workspace.read() if dry_run else workspace.write() as connection:
        plan = plan_load(connection, experiment.id, log, options or ReadOptions())
        effect = plan.change.effect(plan.stored, simulated=experiment.simulated)
        notes = [*log.notes, *plan.change.notes]
        if not plan.change:
            return LoadResult(False, f"{log.source}: {effect.summary()}", notes, effect)
        result = LoadResult(True, f"Loaded {log.source}. {effect.summary()}", notes, effect)
        if not dry_run:
            store_load(connection, experiment.id, plan, [result.summary, *notes])
    return result


def add_to_experiment(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    options: ReadOptions,
    plan_changes: Mapping[str, Any],
    *,
    simulated: bool = False,
) -> LoadResult | None:
    """Change its plan and load any logs, or do neither. Its first logs make the experiment."""
    is_new = all(
        each.name != name.strip() for each in workspace.query(experiments.list_experiments)
    )
    found = None if is_new and paths else find_experiment(workspace, name)
    log = read_for(workspace, found, paths, options) if paths else None
    with workspace.write():
        found = found or create_experiment(workspace, name, Plan(), simulated=simulated)
        change_plan(workspace, found, replace(plan_of(found), **plan_changes))
        return load_log(workspace, found, log, options) if log else None


def undo_last_load(
    workspace: Workspace, experiment: Experiment, load_id: int | None = None
) -> StoredLoad:
    """With `load_id`, only if that is still the latest."""
    with workspace.write() as connection:
        loads = experiments.loads_of(connection, experiment.id)
        if load_id is not None and load_id not in [each.id for each in loads[-1:]]:
            raise InputError(
                "That load has been taken back already, or a newer one has followed it."
            )
        if not loads:
            raise InputError(f'Nothing has been loaded into "{experiment.name}".')
        experiments.remove_load(connection, loads[-1].id)
    return loads[-1]
