"""Turn a table's cells into columns of values. Each distinct cell is parsed once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from adsee_engine.counts.labels import Labels
from adsee_engine.errors import InputError
from adsee_engine.tables import ChoiceNeededError, Row, Table, id_reader, text_reader
from adsee_engine.tables.coded import CodedTable
from adsee_engine.tables.table import list_lines

T = TypeVar("T")
Reader = Callable[[Table, str], Callable[[Row], T]]


class Cells:
    """A bad cell stops the reading, or with `skip_bad_rows` its row is left out and named."""

    def __init__(self, coded: CodedTable, table: Table, *, skip_bad_rows: bool) -> None:
        self.coded, self.table, self.skip_bad_rows = coded, table, skip_bad_rows
        self.kept = np.ones(len(coded.repeats), bool)
        self._faults: dict[int, str] = {}  # by row
        self._remarks: dict[str, list[int]] = defaultdict(list)

    @property
    def notes(self) -> list[str]:
        return [
            f"{self.table.name}: {remark.replace('{}', list_lines(lines), 1)}."
            for remark, lines in self._remarks.items()
        ]

    @property
    def left_out(self) -> list[str]:
        return [self._faults[row] for row in sorted(self._faults)]

    def read(
        self, column: str, reader: Reader[T], instead: T, *, optional: bool = False
    ) -> tuple[list[T], np.ndarray]:
        """Each distinct cell's value, and each row's place among those. A bad cell has `instead`.

        A bad cell in an `optional` column costs that cell alone.
        """
        coded = self.coded.columns[column]
        read, values, bad = reader(coded.table, column), [], []
        for code, example in enumerate(coded.examples):
            try:
                values.append(read(example))
            except ChoiceNeededError:
                raise
            except InputError:
                if not optional and not self.skip_bad_rows:
                    raise
                values.append(instead)
                bad.append(code)
        rows = np.isin(coded.codes, bad) if bad else np.zeros(0, bool)
        if optional:
            self.remark(
                rows, f'on {{}}, "{column}" is not a number, so that cell alone is left out'
            )
            return values, coded.codes
        for row in np.flatnonzero(rows).tolist():
            try:
                read(coded.examples[coded.codes[row]]._replace(line=int(self.coded.lines[row])))
            except InputError as error:
                self._leave_out(row, str(error))
        return values, coded.codes

    def labels(self, columns: Sequence[str], *, ids: bool = False) -> Labels:
        """Of the first of these columns that each row fills."""
        first, *others = columns
        texts, codes = self.read(first, id_reader if ids else text_reader, "")
        for column in others:
            more, more_codes = self.read(column, text_reader, "")
            empty = np.array([not text for text in texts])[codes]
            codes, texts = np.where(empty, more_codes + len(texts), codes), texts + more
        return Labels.of(texts, codes)

    def remark(self, rows: np.ndarray, remark: str) -> None:
        """`remark` has {} where the lines go."""
        if rows.any():
            self._remarks[remark] += self.coded.lines[rows].tolist()

    def drop(self, rows: np.ndarray, remark: str) -> None:
        self.remark(rows & self.kept, remark)
        self.kept &= ~rows

    def refuse(self, rows: np.ndarray, fault: str) -> None:
        """`fault` follows the name of each row."""
        for row in np.flatnonzero(rows & self.kept).tolist():
            reason = f"{self.table.where(Row(int(self.coded.lines[row]), ()))}{fault}"
            if not self.skip_bad_rows:
                raise InputError(reason)
            self._leave_out(row, reason)

    def _leave_out(self, row: int, reason: str) -> None:
        self._faults.setdefault(row, reason)
        self.kept[row] = False
