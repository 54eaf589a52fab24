"""Read an impression log, or counts by ad and context, as the click model's features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from adsee_engine import tables
from adsee_engine.counts import breakdowns
from adsee_engine.counts.count import Count
from adsee_engine.counts.days import NO_DAY
from adsee_engine.counts.labels import Labels
from adsee_engine.counts.load import Load, sample_events
from adsee_engine.counts.options import ReadOptions
from adsee_engine.counts.reconcile import merge_files
from adsee_engine.counts.repeats import without_repeats
from adsee_engine.counts.report import Report, read_report
from adsee_engine.counts.sides import Identities, Identity
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.prediction.placement.columns import (
    OUTCOME,
    ROLE_GROUPS,
    LogColumns,
    assign_columns,
    counted_columns,
)
from adsee_engine.prediction.placement.log import (
    AD,
    AD_ID,
    CONTEXT,
    FORMAT,
    PICTURE,
    SIZE,
    ClickLog,
    Field,
    stacked,
)
from adsee_engine.tables import Table
from adsee_engine.tables.coded import code_file, code_table
from adsee_engine.tables.periods import holds_dates
from adsee_engine.tables.roles import names_an_id
from adsee_engine.tables.sources import is_gzip
from adsee_engine.tables.totals import BARE_TOTAL, has_total_label

HEAD_ROWS = 5000
WHOLE_BYTES = 5_000_000  # a report up to this size is held whole, so that its subtotals are found
_SURE_RATE = 0.9
_SURE_IMPRESSIONS = 5
_LEAKED_SHARE = 0.05  # of the clicks


@dataclass(frozen=True)
class ReadLog:
    log: ClickLog
    columns: LogColumns
    source: str
    notes: list[str]


def read_head(path: Path, options: ReadOptions) -> Table:
    """The first rows of a long text or Parquet file, and all of any other."""
    first = tables.read_tables(path, limit=HEAD_ROWS)[0]
    return tables.read_table(path, sheet=options.sheet) if first.sheet else first


def read_click_log(paths: Sequence[Path], options: ReadOptions) -> ReadLog:
    """Files are parts of one log. Counts that they repeat count once."""
    heads = [read_head(path, options) for path in paths]
    columns = assign_columns(heads[0], options)
    features = {field_name(name): (name, group) for name, group in columns.groups.items()}
    reports = [_read_file(head, columns, options) for head in heads]
    notes = [note for each in reports for note in (_rows_read(each), *each.notes)]
    logs, remarks = joined(reports, [_with_features(r, features) for r in reports], options)
    del reports  # a long log needs the memory
    log = logs.summed(by_day=True)
    if excess := int(np.maximum(log.clicks - log.impressions, 0).sum()):
        remarks.append(f"Left out clicks that have no impression ({excess:,}).")
    log = log.with_counts(log.impressions, np.minimum(log.clicks, log.impressions))
    for name in _leaking(log, list(features)):
        if features[name][0] in columns.chosen:
            remarks.append(f'"{name}" nearly gives away which impressions were clicked.')
        else:
            columns = columns.without(features[name][0], OUTCOME)
            fields = {other: field for other, field in log.fields.items() if other != name}
            log = replace(log, fields=fields).summed(by_day=True)
    return ReadLog(log, columns, ", ".join(path.name for path in paths), notes + remarks)


def field_name(column: str) -> str:
    """A column must not take the name of a field with a meaning of its own."""
    return f"{column} (column)" if column in (*ROLE_GROUPS, PICTURE, SIZE, FORMAT) else column


def _read_file(head: Table, assigned: LogColumns, options: ReadOptions) -> Report:
    columns = counted_columns(head, assigned, options)
    features = [tables.find_column(head, name) for name in assigned.groups]
    if head.cut_short and not columns.of_events and _is_small(head):
        head = tables.read_table(head.path)
    others = [] if columns.of_events else breakdowns.label_columns(head, columns)
    if head.cut_short:  # only what shows that rows repeat, since a row's own id has no limit
        others = [name for name in others if holds_dates(head, name) or meaning_of(name)]
    names = list(dict.fromkeys([*columns.used, *features, *others]))
    times = columns.of("date")
    coded = (
        code_file(head.path, [name for name in names if name not in times], times)
        if head.cut_short
        else code_table(head, names)
    )
    report = read_report(head, coded, columns, options)
    del coded
    unfit = _rows_of_no_ad(report) | (False if columns.of_events else _subtotals(report, features))
    report = without_repeats(report.without(unfit, "left out {}, holding totals or no ad"), options)
    if not report.figures["impressions"].any():
        raise InputError(f"{head.name} has no row with an ad and impressions. Check its columns.")
    return report


def _is_small(head: Table) -> bool:
    """A small Parquet or gzip file may hold millions of rows."""
    is_plain = head.separator is not None and not is_gzip(head.path)
    return is_plain and head.path.stat().st_size <= WHOLE_BYTES


def _rows_read(report: Report) -> str:
    return f"{report.table.name}: read {report.rows_read:,} row{'s' * (report.rows_read != 1)}."


def _with_features(report: Report, features: Mapping[str, tuple[str, str]]) -> ClickLog:
    roles = report.columns.roles
    wanted = {role: (roles[role], group) for role, group in ROLE_GROUPS.items() if role in roles}
    fields = {}
    for name, (column, group) in (wanted | dict(features)).items():
        labels = report.labels[tables.find_column(report.table, column)]
        labels = labels if group == AD_ID else labels.spelt_alike(report.figures["impressions"])
        fields[name] = Field.of(name, group, labels.names, labels.codes)
    return ClickLog(
        fields, report.first_day, *(report.figures[f] for f in ("impressions", "clicks"))
    )


def _rows_of_no_ad(report: Report) -> np.ndarray:
    """A long file's totals are still in it: rows called "Total" that leave the rest empty."""
    ad = report.label(AD)
    unfit = ad.equals("")
    labelled = np.flatnonzero(np.array(list(map(has_total_label, ad.names)), bool)[ad.codes])
    filled = [~each[labelled].equals("") for each in report.labels.values() if each is not ad]
    unfit[labelled] = ~np.any([*filled, report.first_day[labelled] != NO_DAY], axis=0)
    return unfit


def _subtotals(report: Report, features: Sequence[str]) -> np.ndarray:
    """In a report of counts: rows with no day where others have one, or "Total" for a context."""
    undated = report.first_day == NO_DAY
    found = undated & ~undated.all()
    for labels in (report.labels[column] for column in features):
        found |= np.array([bool(BARE_TOTAL.fullmatch(name)) for name in labels.names])[labels.codes]
    return found


def _leaking(log: ClickLog, names: list[str]) -> list[str]:
    """Fields with values that all but mean a click, or that are filled in only after one."""
    if 2 * log.clicks.sum() > log.impressions.sum():
        return []

    def leaks(field: Field) -> bool:
        shown, clicked = field.sums(log.impressions), field.sums(log.clicks)
        shown, clicked = (np.r_[each, each[field.known].sum()] for each in (shown, clicked))
        sure = (shown >= _SURE_IMPRESSIONS) & (clicked >= _SURE_RATE * shown)
        return bool(clicked[sure].sum() > _LEAKED_SHARE * log.clicks.sum())

    return [name for name in names if leaks(log.fields[name])]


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
