"""Join the files of an impression log, by the rules that any counts are joined by."""

from collections.abc import Sequence

import numpy as np

from adsee_engine.counts.count import Count
from adsee_engine.counts.events import sample_events
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.load import Load
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.reconcile import merge_files
from adsee_engine.counts.report import Report
from adsee_engine.counts.sides import Identities, Identity
from adsee_engine.prediction.clicks.log import AD, CONTEXT, ClickLog, stacked
from adsee_engine.tables.roles import names_an_id


def joined(
    reports: Sequence[Report], logs: Sequence[ClickLog], options: ReadOptions
) -> tuple[ClickLog, list[str]]:
    """The rows that stand, and notes. Each of `logs` has the rows of its report.

    A log is too long to reconcile row by row. Events are judged by ad and day, and reports by
    their context too; a file's rows then stand or fall with their sum.
    """
    if len(logs) == 1:
        return logs[0], []
    loads, numbers = [], []
    for position, (report, log) in enumerate(zip(reports, logs, strict=True)):
        of_events = report.columns.of_events
        context = [] if of_events else log.names_in(*CONTEXT)
        breakdown = {
            f"part{at}": Labels.of(log.fields[name].values, log.fields[name].codes)
            for at, name in enumerate(context)
        }
        # Each sum is a version of its own, so that the merged counts say whose they are.
        own, _ = report.numbered([report.label(AD), *breakdown.values()])
        sums = Labels.of([f"{position} {n}" for n in range(int(own.max()) + 1)], own)
        counts = report.counts(breakdown, ad_id=report.label(AD), version=sums)
        samples = sample_events(report.table, report.columns) if of_events else []
        loads.append(Load(counts, report.table.name, (), report.span, of_events, samples))
        numbers.append(own)
    by_id = all(names_an_id(report.columns.roles[AD]) for report in reports)
    ads = {
        count.ad_id: Identity(name=count.ad_id, id=count.ad_id * by_id)
        for load in loads
        for count in load.counts
    }
    merged = merge_files(loads, options, Identities(ads, keeps_versions=False))
    standing = [_origin(count) for count in merged.counts]
    kept = [
        log[np.isin(own, [number for file, number in standing if file == position])]
        for position, (log, own) in enumerate(zip(logs, numbers, strict=True))
    ]
    return stacked(kept), list(merged.notes)


def _origin(count: Count) -> tuple[int, int]:
    file, number = count.version.split()
    return int(file), int(number)
