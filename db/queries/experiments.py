"""Experiments and the history of their loads."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from db.queries import ledger
from db.schema.experiments import experiment_arms, experiment_counts, experiment_loads, experiments


@dataclass(frozen=True)
class Experiment:
    id: int
    name: str
    control: str | None
    planned_days: int | None
    smallest_lift: float
    random_split: bool
    control_share: float | None
    finished: bool
    simulated: bool
    created_at: datetime
    these_ads: bool


@dataclass(frozen=True)
class StoredLoad:
    id: int
    source: str
    fingerprint: str
    notes: list[str]
    answers: dict[str, str]
    created_at: datetime
    renamed: dict[str, str]  # other names for stored arms
    import_id: int | None  # that brought it; None for a log that was loaded by hand


def list_experiments(connection: sa.Connection) -> list[Experiment]:
    """The newest first."""
    rows = connection.execute(sa.select(experiments).order_by(experiments.c.id.desc()))
    return [Experiment(**row._mapping) for row in rows]


def count_running(connection: sa.Connection) -> int:
    """Those with counts."""
    loaded = sa.func.count(experiment_loads.c.experiment_id.distinct())
    return connection.execute(sa.select(loaded)).scalar_one()


def fed_by(connection: sa.Connection, import_id: int) -> list[Experiment]:
    """Those that this import brought counts to, the newest first."""
    loads = experiment_loads.c
    ids = set(
        connection.scalars(sa.select(loads.experiment_id).where(loads.import_id == import_id))
    )
    return [each for each in list_experiments(connection) if each.id in ids]


def add_experiment(connection: sa.Connection, **columns: Any) -> None:
    connection.execute(experiments.insert().values(columns))


def update_experiment(connection: sa.Connection, experiment_id: int, **columns: Any) -> None:
    connection.execute(
        experiments.update().where(experiments.c.id == experiment_id).values(columns)
    )


def remove_experiment(connection: sa.Connection, experiment_id: int) -> None:
    for table in (experiment_counts, experiment_loads, experiment_arms):
        connection.execute(table.delete().where(table.c.experiment_id == experiment_id))
    connection.execute(experiments.delete().where(experiments.c.id == experiment_id))


def loads_of(connection: sa.Connection, experiment_id: int) -> list[StoredLoad]:
    """The oldest first."""
    loads = experiment_loads.c
    query = sa.select(experiment_loads).where(loads.experiment_id == experiment_id)
    return [
        StoredLoad(
            row.id,
            row.source,
            row.fingerprint,
            json.loads(row.notes),
            json.loads(row.answers or "{}"),
            row.created_at,
            json.loads(row.renamed or "{}"),
            row.import_id,
        )
        for row in connection.execute(query.order_by(loads.id))
    ]


def event_samples(connection: sa.Connection, experiment_id: int) -> dict[int, list[Any]]:
    """By load."""
    loads = experiment_loads.c
    query = sa.select(loads.id, loads.samples).where(loads.experiment_id == experiment_id)
    return {load: json.loads(samples or "[]") for load, samples in connection.execute(query)}


def add_load(
    connection: sa.Connection,
    experiment_id: int,
    source: str,
    fingerprint: str,
    import_id: int | None = None,
    **as_json: object,
) -> int:
    columns = {name: json.dumps(value) for name, value in as_json.items()}
    statement = experiment_loads.insert().values(
        experiment_id=experiment_id,
        source=source,
        fingerprint=fingerprint,
        import_id=import_id,
        **columns,
    )
    return connection.execute(statement.returning(experiment_loads.c.id)).scalar_one()


def remove_load(connection: sa.Connection, load_id: int) -> None:
    """For an experiment's latest load only: what it replaced stands again."""
    ledger.take_back(connection, experiment_counts.c.load_id, load_id)
    connection.execute(experiment_loads.delete().where(experiment_loads.c.id == load_id))
