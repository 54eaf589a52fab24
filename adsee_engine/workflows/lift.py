"""Lift straight from logs, with no workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adsee_engine.experiments.analysis import Analysis, analyse
from adsee_engine.experiments.counts import Counts
from adsee_engine.experiments.log_columns import LogOptions
from adsee_engine.experiments.logs import read_log
from adsee_engine.experiments.planning import Plan


@dataclass(frozen=True)
class MeasuredLift:
    analysis: Analysis
    counts: Counts
    notes: list[str]


def measure_lift(paths: Sequence[Path], options: LogOptions, plan: Plan) -> MeasuredLift:
    log = read_log(paths, options)
    counts = Counts.of(log.counts)
    return MeasuredLift(analyse(counts, plan), counts, log.notes)
