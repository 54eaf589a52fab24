"""Stored features and faces, and the ads that they describe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from db.bulk import insert_rows, staged
from db.schema.ads import ads, creatives
from db.schema.learning import faces, features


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


def category_key(category: str | None) -> str:
    """What spellings of one category share."""
    return (category or "").strip().casefold()


def ad_contents(connection: sa.Connection, ad_ids: Sequence[str] | None = None) -> list[AdContent]:
    """Those of the named ads that exist, or every ad, in the order of their ids."""
    query = sa.select(*(ads.c[name] for name in AdContent.__dataclass_fields__)).order_by("ad_id")
    if ad_ids is not None:
        query = query.where(ads.c.ad_id.in_(ad_ids))
    return [AdContent(*row) for row in connection.execute(query).all()]


def hashes_lacking(
    connection: sa.Connection, hashes: Collection[str], extractors: Sequence[str]
) -> set[str]:
    """The content for which any of the extractors has stored nothing."""
    with staged(connection, pa.table({"hash": pa.array(hashes, pa.string())})) as wanted:
        complete = (
            sa.select(features.c.content_hash)
            .where(features.c.extractor.in_(extractors))
            .where(features.c.content_hash.in_(sa.select(wanted.c.hash)))
            .group_by(features.c.content_hash)
            .having(sa.func.count() == len(extractors))
        )
        return set(hashes) - set(connection.scalars(complete))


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
        for row, vector in connection.execute(query):
            vectors[row] = np.frombuffer(vector, np.float32)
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
    connection.execute(faces.delete().where(faces.c.creative_hash.in_(found)))
    insert_rows(connection, faces, [asdict(face) for each in found.values() for face in each])
    count = sa.case(
        {digest: len(each) for digest, each in found.items()}, value=creatives.c.content_hash
    )
    connection.execute(
        creatives.update().where(creatives.c.content_hash.in_(found)).values(face_count=count)
    )
