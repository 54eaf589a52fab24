"""Lift straight from logs, with no workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from threading import Timer

from adsee_engine.errors import InputError
from adsee_engine.experiments.analysis import Analysis, analyse
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.log_columns import LogOptions
from adsee_engine.experiments.logs import Log, read_log
from adsee_engine.experiments.planning import Plan
from adsee_engine.tables import Table, read_tables
from adsee_engine.tables.roles import count_known_names

PREVIEW_ROWS = 200
HEAD_SECONDS = 0.2


@dataclass(frozen=True)
class MeasuredLift:
    analysis: Analysis
    notes: list[str]


def measure_lift(paths: Sequence[Path], options: LogOptions, plan: Plan) -> MeasuredLift:
    # This slow import can go on while DuckDB reads a long log, once Python has read its head.
    early_import = Timer(HEAD_SECONDS, import_module, ["scipy.special"])
    early_import.start()
    try:
        log = read_log(paths, options)
    finally:
        early_import.cancel()
    return MeasuredLift(analyse(Counts.of(log.counts), plan), log.notes)


@dataclass(frozen=True)
class LogPreview:
    """How files would be read: either `log` or the `obstacle` to it."""

    head: Table | None
    log: Log | None = None
    obstacle: InputError | None = None


def preview_log(paths: Sequence[Path], options: LogOptions) -> LogPreview:
    head = None
    try:
        tables = read_tables(paths[0], limit=PREVIEW_ROWS)
        head = max(tables, key=lambda table: count_known_names(table.columns))
        return LogPreview(head, read_log(paths, options))
    except InputError as obstacle:
        return LogPreview(head, obstacle=obstacle)
