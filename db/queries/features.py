"""Stored features, faces and words, and the ads that they describe."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from db.bulk import insert_rows, staged, staged_texts
from db.queries.reviews import never_edit
from db.schema.ads import ads, creatives
from db.schema.learning import faces, features, picture_words

_FEW, _ROWS_AT_ONCE = 256, 2048


@dataclass(frozen=True)
class AdContent:
    ad_id: str
    creative_hash: str | None
    title: str | None
    category: str | None
    campaign: str | None = None
    simulated: bool = False
    never_edit: bool = False


@dataclass(frozen=True)
class StoredFace:
    creative_hash: str
    position: int
    left: int
    top: int
    width: int
    height: int
    smile: float
    eyes: float
    brow: float
    pitch: float
    yaw: float
    editable: bool
    reason: str | None
    gaze: float | None = None
    gaze_side: float | None = None
    light: float | None = None
    mesh: bytes | None = None


@dataclass(frozen=True)
class StoredLine:
    creative_hash: str
    position: int
    text: str
    left: int
    top: int
    width: int
    height: int


def category_key(category: str | None) -> str:
    """What spellings of one category share."""
    return (category or "").strip().casefold()


def ad_contents(connection: sa.Connection, ad_ids: Sequence[str] | None = None) -> list[AdContent]:
    """Those of the named ads that exist, or every ad, in the order of their ids."""
    columns = {**ads.c, "never_edit": never_edit}
    query = sa.select(*(columns[name] for name in AdContent.__dataclass_fields__)).order_by("ad_id")
    if ad_ids is None:
        return [AdContent(*row) for row in connection.execute(query).all()]
    with staged_texts(connection, ad_ids) as wanted:
        rows = connection.execute(query.where(ads.c.ad_id.in_(wanted))).all()
    return [AdContent(*row) for row in rows]


def extractors_lacking(
    connection: sa.Connection, hashes: Collection[str], extractors: Sequence[str]
) -> dict[str, set[str]]:
    """For each piece of content that lacks any, the extractors that have stored nothing."""
    with staged_texts(connection, hashes) as wanted:
        named = wanted.subquery()
        stored = (features.c.content_hash == named.c.text) & features.c.extractor.in_(extractors)
        query = (
            sa.select(named.c.text, sa.func.array_agg(features.c.extractor))
            .outerjoin_from(named, features, stored)
            .group_by(named.c.text)
            .having(sa.func.count(features.c.extractor) < len(extractors))
        )
        return {digest: set(extractors) - set(had) for digest, had in connection.execute(query)}


def read_vectors(
    connection: sa.Connection, hashes: Sequence[str | None], extractor: str, width: int
) -> np.ndarray:
    """One row for each hash, of NaN where nothing is stored."""
    rows = pa.table({"row": np.arange(len(hashes)), "hash": pa.array(hashes, pa.string())})
    vectors = np.full((len(hashes), width), np.nan, dtype=np.float32)
    with staged(connection, rows) as wanted:
        query = (
            sa.select(wanted.c.row, features.c.vector)
            .join_from(wanted, features, features.c.content_hash == wanted.c.hash)
            .where(features.c.extractor == extractor)
        )
        if len(hashes) <= _FEW:
            # DuckDB applies this while it scans, so it loads no other vectors. A join loads all.
            few = sa.literal([digest or "" for digest in hashes], sa.ARRAY(sa.Text))
            query = query.where(sa.func.list_contains(few, features.c.content_hash))
        for found in connection.execute(query).partitions(_ROWS_AT_ONCE):
            places, blobs = zip(*found, strict=True)
            vectors[list(places)] = np.frombuffer(b"".join(blobs), np.float32).reshape(-1, width)
    return vectors


def add_vectors(connection: sa.Connection, vectors: Mapping[tuple[str, str], np.ndarray]) -> None:
    """`vectors` is keyed by content hash and extractor."""
    rows = [
        {"content_hash": digest, "extractor": name, "vector": vector.astype(np.float32).tobytes()}
        for (digest, name), vector in vectors.items()
    ]
    insert_rows(connection, features, rows, existing="keep")


def set_faces(connection: sa.Connection, found: Mapping[str, Sequence[StoredFace]]) -> None:
    """Replace what is known of these creatives' faces."""
    if not found:
        return
    counts = [{"hash": digest, "count": len(each)} for digest, each in found.items()]
    with staged(connection, counts) as counted:
        connection.execute(
            faces.delete().where(faces.c.creative_hash.in_(sa.select(counted.c.hash)))
        )
        of_these = creatives.update().where(creatives.c.content_hash == counted.c.hash)
        connection.execute(of_these.values(face_count=counted.c["count"]))
    insert_rows(connection, faces, [vars(face) for each in found.values() for face in each])


def add_words(connection: sa.Connection, lines: Sequence[StoredLine]) -> None:
    insert_rows(connection, picture_words, [vars(line) for line in lines], existing="keep")


def words_in(connection: sa.Connection, hashes: Collection[str]) -> dict[str, list[StoredLine]]:
    """The lines of those pictures that have any, in order."""
    found = defaultdict(list)
    with staged_texts(connection, hashes) as wanted:
        query = picture_words.select().where(picture_words.c.creative_hash.in_(wanted))
        for row in connection.execute(query.order_by("position")).all():
            found[row.creative_hash].append(StoredLine(*row))
    return dict(found)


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
