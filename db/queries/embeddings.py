"""Read the feature vectors of all ads' pictures, a batch at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from db.bulk import staged
from db.schema.learning import features


def vectors_digest(connection: sa.Connection, extractor: str) -> int | None:
    """Changes whenever a vector comes or goes. A count would miss one of each."""
    digest = sa.func.bit_xor(sa.func.hash(features.c.content_hash))
    return connection.scalar(sa.select(digest).where(features.c.extractor == extractor))


def vectors_except(
    connection: sa.Connection, extractor: str, known: Sequence[str], batch: int
) -> Iterator[tuple[list[str], np.ndarray]]:
    """Content hashes, and their vectors as the rows of a matrix."""
    with staged(connection, pa.table({"hash": pa.array(known, pa.string())})) as seen:
        query = sa.select(features.c.content_hash, features.c.vector).where(
            features.c.extractor == extractor,
            ~sa.exists().where(seen.c.hash == features.c.content_hash),
        )
        for rows in connection.execute(query).partitions(batch):
            vectors = np.frombuffer(b"".join(row.vector for row in rows), np.float32)
            yield [row.content_hash for row in rows], vectors.reshape(len(rows), -1)
