"""A log's counts as Parquet, which an analyst can open too."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from adsee_engine.counts.days import NO_DAY
from adsee_engine.errors import WorkspaceError
from adsee_engine.prediction.clicks.log import ClickLog, Field

_UNIX_DAY = 719_163  # the ordinal of 1 January 1970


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
