"""An impression log as coded columns, their hashed features, and its file."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from adsee_engine.counts.days import NO_DAY
from adsee_engine.errors import WorkspaceError
from adsee_engine.tables.coded import number_rows

BITS = 24
BUCKETS = 2**BITS
PUBLISHER, USER, AD_ID, AD_TYPE = "publisher", "user", "ad", "ad_type"
GROUPS = {PUBLISHER: "Publisher", USER: "User", AD_ID: "Ad", AD_TYPE: "Ad type"}
CONTEXT = (PUBLISHER, USER)
NO_GROUP = ""  # known, but not a feature
# The fields that have a meaning of their own. The rest go by their columns' names.
AD, CREATIVE, CAMPAIGN, ADVERTISER = "ad", "creative", "campaign", "advertiser"
CATEGORY, SIZE, FORMAT, PICTURE = "category", "picture size", "picture format", "picture"
_UNIX_DAY = 719_163  # the ordinal of 1 January 1970


def feature_keys(name: str, values: Iterable[object]) -> np.ndarray:
    """64 bits for each of a column's values. A conjunction's key is the sum of its two keys."""
    digests = (blake2b(f"{name}\0{value}".encode(), digest_size=8).digest() for value in values)
    return np.frombuffer(b"".join(digests), "<u8")


def buckets_of(keys: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser comes first, so that one collision of sums does not bring others."""
    mixed = keys ^ (keys >> 30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> 27
    mixed *= np.uint64(0x94D049BB133111EB)
    return (mixed >> (64 - BITS)).astype(np.int32)


@dataclass(frozen=True)
class Field:
    group: str
    values: list[str]  # "" where it is not known
    keys: np.ndarray  # each value's hash
    codes: np.ndarray  # each row's place in `values`

    @classmethod
    def of(
        cls, name: str, group: str, cells: Sequence[str], codes: np.ndarray | None = None
    ) -> Self:
        """`cells` holds each row's value, or with `codes` the values that those point to."""
        values = sorted(set(cells))
        places = {value: place for place, value in enumerate(values)}
        recoded = np.array([places[cell] for cell in cells], np.min_scalar_type(len(values)))
        recoded = recoded if codes is None else recoded[codes]
        return cls(group, values, feature_keys(name, values), recoded)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, codes=self.codes[rows])

    @property
    def known(self) -> np.ndarray:
        """Whether each value says anything."""
        return np.array([bool(value) for value in self.values], bool)

    @property
    def present(self) -> np.ndarray:
        """Whether each value is in any row."""
        found = np.zeros(len(self.values), bool)
        found[self.codes] = True
        return found

    @property
    def count(self) -> int:
        return int((self.present & self.known).sum())

    def sums(self, counts: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, counts, len(self.values))


@dataclass(frozen=True)
class ClickLog:
    fields: dict[str, Field]
    day: np.ndarray  # ordinals; 0 where the log has no dates
    impressions: np.ndarray
    clicks: np.ndarray
    multimedia: np.ndarray | None = None  # a row for each value of PICTURE; NaN where it has none

    def __len__(self) -> int:
        return len(self.impressions)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            fields={name: field[rows] for name, field in self.fields.items()},
            day=self.day[rows],
            impressions=self.impressions[rows],
            clicks=self.clicks[rows],
        )

    def names_in(self, *groups: str) -> list[str]:
        return [name for name, field in self.fields.items() if field.group in groups]

    def numbered(self, names: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """A number for each distinct combination of these fields, and one row for each number."""
        return number_rows((self.fields[name].codes for name in names), len(self))

    def summed(self, *, by_day: bool = False) -> Self:
        """Equal rows as one. An ad's rows lie together, which keeps the model's reads close."""
        names = sorted(self.fields, key=lambda name: self.fields[name].group in CONTEXT)
        columns = [self.fields[name].codes for name in names]
        if by_day and len(self):
            columns.append(self.day - self.day.min())
        numbers, examples = number_rows(columns, len(self))
        return replace(
            self,
            fields={name: field[examples] for name, field in self.fields.items()},
            day=self.day[examples] if by_day else np.zeros(len(examples), np.int32),
            impressions=np.bincount(numbers, self.impressions).astype(np.int64),
            clicks=np.bincount(numbers, self.clicks).astype(np.int64),
        )

    def with_counts(self, impressions: np.ndarray, clicks: np.ndarray) -> Self:
        """Rows that are left with no impressions are dropped."""
        return replace(self, impressions=impressions, clicks=clicks)[impressions > 0]

    def main_rows(self, name: str) -> np.ndarray:
        """For each value of a field that is in any row, the row with the most impressions."""
        field = self.fields[name]
        most = np.zeros(len(field.values), np.int64)
        np.maximum.at(most, field.codes, self.impressions)
        rows, chosen = np.flatnonzero(self.impressions == most[field.codes]), np.full(len(most), -1)
        chosen[field.codes[rows]] = rows
        return chosen[chosen >= 0]


def stacked(logs: Sequence[ClickLog]) -> ClickLog:
    """One after another. They have the same fields."""
    fields = {}
    for name, first in logs[0].fields.items():
        parts = [log.fields[name] for log in logs]
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = np.concatenate([p.codes + start for p, start in zip(parts, starts, strict=False)])
        cells = [value for part in parts for value in part.values]
        fields[name] = Field.of(name, first.group, cells, codes)
    counts = zip(*((log.day, log.impressions, log.clicks) for log in logs), strict=True)
    return ClickLog(fields, *map(np.concatenate, counts))


def log_bytes(log: ClickLog) -> bytes:
    """The same counts give the same bytes, however their file was laid out."""
    days = pa.array(log.day - _UNIX_DAY, pa.int32(), mask=log.day == NO_DAY).cast(pa.date32())
    fields = [
        pa.DictionaryArray.from_arrays(field.codes, pa.array(field.values, pa.string()))
        for field in log.fields.values()
    ]
    table = pa.table(
        [days, log.impressions, log.clicks, *fields],
        names=["day", "impressions", "clicks", *(f"by {name}" for name in log.fields)],
        metadata={"groups": json.dumps({name: f.group for name, f in log.fields.items()})},
    )
    file = pa.BufferOutputStream()
    pq.write_table(table, file, compression="zstd")
    return file.getvalue().to_pybytes()


def load_log(path: Path) -> ClickLog:
    try:
        file = pq.ParquetFile(path)

        def column(name: str) -> pa.Array:
            return file.read([name]).column(0).combine_chunks()

        fields = {}
        for name, group in json.loads(file.schema_arrow.metadata[b"groups"]).items():
            cells = column(f"by {name}")
            fields[name] = Field.of(
                name, group, cells.dictionary.to_pylist(), np.array(cells.indices)
            )
        days = np.array(column("day").cast(pa.int32()).fill_null(NO_DAY - _UNIX_DAY)) + _UNIX_DAY
        return ClickLog(fields, days, np.array(column("impressions")), np.array(column("clicks")))
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise WorkspaceError("The stored log is damaged. Train from its file again.") from error
