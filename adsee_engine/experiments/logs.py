"""Read whatever an ad platform exported, as one set of counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adsee_engine.counts.count import Count
from adsee_engine.errors import InputError
from adsee_engine.experiments.log_arms import FILE_NAME, MOST_ARMS, SHEET_NAME
from adsee_engine.experiments.log_columns import (
    LogColumns,
    LogOptions,
    holds_counts,
    is_event_log,
    log_columns,
)
from adsee_engine.experiments.log_rows import LogRows
from adsee_engine.experiments.merging import merge_files
from adsee_engine.tables import ChoiceNeededError, Table, read_tables
from adsee_engine.tables.tally import Wanted, tally_rows

HEAD_ROWS = 5000  # a longer event log has its columns chosen from this many rows


@dataclass(frozen=True)
class Log:
    counts: list[Count]
    source: str  # the files' names
    notes: list[str]  # what was read, and what was left out
    of_events: bool = False
    # The first table's column for each role, and any choice of date order or decimal mark.
    answers: dict[str, str] = field(default_factory=dict)


def read_log(paths: Sequence[Path], options: LogOptions) -> Log:
    heads = [table for path in paths for table in read_tables(path, limit=HEAD_ROWS)]
    options = options.recalling(heads)
    heads, notes = _tables_of_the_log(heads, options)
    events = [is_event_log(head, options) for head in heads]
    # Only a long event log is left unread, to be tallied once its columns are known.
    heads = [
        _whole_table(head) if head.cut_short and (head.sheet or not is_events) else head
        for head, is_events in zip(heads, events, strict=True)
    ]
    readings = log_columns(heads, options)
    parts, of_events = [], all(events)
    for head, columns in zip(heads, readings, strict=True):
        table = _tallied(head, columns) if head.cut_short else head
        rows = LogRows(table, columns, options)
        notes += [f"{table.summary()[:-1]} ({columns.describe()}).", *table.notes, *rows.notes]
        parts.append((table.name, rows.counts))
    roles = dict(readings[0].roles)
    if "arm" not in roles:
        by_sheet = readings[0].arm_name == heads[0].sheet
        roles["arm"] = SHEET_NAME if by_sheet else FILE_NAME
        if not options.columns.get("arm"):
            _refuse_arms_in_turn(parts, heads[0], roles["arm"])
    counts, merge_notes = merge_files(parts, overlap=options.overlap, of_events=of_events)
    _check_arms(counts, heads[0], roles["arm"])
    formats = {"date_order": options.date_order, "decimal_mark": options.decimal_mark}
    answers = roles | {name: answer for name, answer in formats.items() if answer}
    source = ", ".join(path.name for path in paths)
    return Log(counts, source, list(dict.fromkeys(notes + merge_notes)), of_events, answers)


def _tables_of_the_log(tables: list[Table], options: LogOptions) -> tuple[list[Table], list[str]]:
    """A workbook may also hold sheets of notes."""
    if options.sheet is not None:
        if options.sheet not in (sheets := [table.sheet for table in tables if table.sheet]):
            question = f'There is no sheet "{options.sheet}" with rows of data.'
            raise ChoiceNeededError(question, option="sheet", choices=sheets)
        others = [f"{t.name}: left out." for t in tables if t.sheet not in (options.sheet, None)]
        return [table for table in tables if table.sheet in (options.sheet, None)], others
    logs = [table for table in tables if holds_counts(table, options)]
    kept, notes = [], []
    for table in tables:
        if table in logs or not any(log.path == table.path for log in logs):
            kept.append(table)
        else:
            notes.append(f"{table.name}: left out, having no counts.")
    return kept, notes


def _whole_table(head: Table) -> Table:
    return next(table for table in read_tables(head.path) if table.sheet == head.sheet)


def _tallied(head: Table, columns: LogColumns) -> Table:
    times = [columns.roles[role] for role in ("date",) if role in columns.roles]
    amounts = [columns.roles[role] for role in ("spend",) if role in columns.roles]
    labels = [name for name in dict.fromkeys(columns.roles.values()) if name not in times + amounts]
    return tally_rows(head.path, Wanted(labels, times, amounts))


def _refuse_arms_in_turn(parts: list[tuple[str, list[Count]]], head: Table, source: str) -> None:
    """Tables of different days are more likely parts of one report than arms of one test."""
    days = [{count.first_day for count in counts} for _, counts in parts]
    if len(days) > 1 and not set.intersection(*days):
        raise ChoiceNeededError(
            "No column has a usual name for the arm, and the tables cover different days.",
            option="arm",
            choices=[source, *head.columns],
        )


def _check_arms(counts: list[Count], head: Table, source: str) -> None:
    arms = {count.arm for count in counts}
    if not arms:
        raise InputError(f"{head.name} has no row with impressions. Check the export's columns.")
    if len(arms) > MOST_ARMS:
        raise InputError(
            f'{head.name}: "{source}" has {len(arms):,} different values, and a test has at most '
            f"{MOST_ARMS} arms. Name the column of arms with --arm."
        )
