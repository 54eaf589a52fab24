"""Read an impression log, or counts by ad and context, from any supported table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from adsee_engine import tables
from adsee_engine.errors import InputError
from adsee_engine.experiments.merging import OVERLAPS
from adsee_engine.prediction.clicks.cells import counted_rows, leaking_columns
from adsee_engine.prediction.clicks.columns import (
    OUTCOME,
    ROLE_GROUPS,
    Columns,
    ReadOptions,
    assign_columns,
)
from adsee_engine.prediction.clicks.log import FORMAT, PICTURE, SIZE, ClickLog, stacked
from adsee_engine.tables import ChoiceNeededError, Table
from adsee_engine.tables.coded import CodedTable, code_file, code_table
from adsee_engine.tables.numbering import number_rows
from adsee_engine.tables.sources import is_gzip

HEAD_ROWS = 5000
WHOLE_BYTES = 5_000_000  # a report up to this size is held whole, so that its subtotals are found


@dataclass(frozen=True)
class ReadLog:
    log: ClickLog
    columns: Columns
    source: str
    notes: list[str]


def read_head(path: Path, options: ReadOptions) -> Table:
    """The first rows of a long text or Parquet file, and all of any other."""
    first = tables.read_tables(path, limit=HEAD_ROWS)[0]
    return tables.read_table(path, sheet=options.sheet) if first.sheet else first


def read_click_log(paths: Sequence[Path], options: ReadOptions) -> ReadLog:
    """Files are parts of one log. One that has the same counts as another counts once."""
    heads = [read_head(path, options) for path in paths]
    columns = assign_columns(heads[0], options)
    parts: list[ClickLog] = []
    notes = []
    for head in heads:
        part, remarks = _read_part(head, columns, options)
        if any(_same_counts(part, other) for other in parts):
            notes.append(f"{head.name}: left out, having the same counts as an earlier file.")
        else:
            parts.append(part)
            notes += remarks
    log = parts[0] if len(parts) == 1 else _merged(parts, options.overlap)
    by_field = {field_name(column): column for column in columns.groups}
    for name in leaking_columns(log, list(by_field)):
        if by_field[name] in columns.chosen:
            notes.append(f'"{name}" nearly gives away which impressions were clicked.')
        else:
            columns = columns.without(by_field[name], OUTCOME)
            fields = {other: field for other, field in log.fields.items() if other != name}
            log = replace(log, fields=fields).summed(by_day=True)
    return ReadLog(log, columns, ", ".join(path.name for path in paths), notes)


def field_name(column: str) -> str:
    """A column must not take the name of a field with a meaning of its own."""
    return f"{column} (column)" if column in (*ROLE_GROUPS, PICTURE, SIZE, FORMAT) else column


def _read_part(head: Table, columns: Columns, options: ReadOptions) -> tuple[ClickLog, list[str]]:
    roles = {role: tables.find_column(head, name) for role, name in columns.roles.items()}
    features = {
        role: (roles[role], group) for role, group in ROLE_GROUPS.items() if role in roles
    } | {
        field_name(name): (tables.find_column(head, name), group)
        for name, group in columns.groups.items()
    }
    used = list(dict.fromkeys([*roles.values(), *(column for column, _ in features.values())]))
    coded = _coded(head, used, roles)
    rows = int(coded.repeats.sum())
    log, remarks = counted_rows(coded, head, roles, features, options)
    if not len(log):
        raise InputError(f"{head.name} has no row with an ad and impressions. Check its columns.")
    return log, [f"{head.name}: read {rows:,} row{'s' * (rows != 1)}.", *coded.notes, *remarks]


def _coded(head: Table, used: list[str], roles: dict[str, str]) -> CodedTable:
    if not head.cut_short:
        return code_table(head, used)
    if "impressions" in roles and head.path.stat().st_size <= WHOLE_BYTES and _is_plain(head):
        return code_table(tables.read_table(head.path), used)
    times = [roles["date"]] if "date" in roles else []
    return code_file(head.path, [name for name in used if name not in times], times)


def _is_plain(head: Table) -> bool:
    """A small Parquet or gzip file may hold millions of rows."""
    return head.separator is not None and not is_gzip(head.path)


def _same_counts(one: ClickLog, other: ClickLog) -> bool:
    pairs = [(one.day, other.day), (one.impressions, other.impressions), (one.clicks, other.clicks)]
    pairs += [(field.codes, other.fields[name].codes) for name, field in one.fields.items()]
    pairs += [(field.keys, other.fields[name].keys) for name, field in one.fields.items()]
    return all(np.array_equal(*pair) for pair in pairs)


def _merged(parts: list[ClickLog], overlap: str | None) -> ClickLog:
    log = stacked(parts)
    numbers, examples = number_rows([*(f.codes for f in log.fields.values()), log.day], len(log))
    if len(examples) < len(log) and overlap is None:
        raise ChoiceNeededError(
            f"The files have {len(log) - len(examples):,} rows for the same ad, context and day. "
            "Do the later ones restate the earlier counts, or add to them?",
            option="overlap",
            choices=OVERLAPS,
        )
    if overlap == "replace":
        last = np.zeros(len(examples), np.int64)
        np.maximum.at(last, numbers, np.arange(len(log)))
        log = log[last]
    return log.summed(by_day=True)
