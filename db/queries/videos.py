"""What reading each video found: its cuts, its words, its speech and some of its frames."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from db.bulk import insert_rows
from db.schema.ads import creatives
from db.schema.learning import picture_words
from db.schema.videos import video_speech, video_stills, videos

VIDEO_FORMATS = ("MP4", "WEBM")


@dataclass(frozen=True)
class StoredVideo:
    codec: str
    cuts: list[float]
    cuts_until: float
    damaged: bool
    lettering: str
    moments: bytes
    stills: Sequence[tuple[str, float, bytes]]  # a strip's name, a time and a JPEG


def video_hashes(connection: sa.Connection) -> list[str]:
    query = sa.select(creatives.c.content_hash).where(creatives.c.format.in_(VIDEO_FORMATS))
    return list(connection.scalars(query))


def videos_among(connection: sa.Connection, hashes: Collection[str | None]) -> set[str]:
    return {*video_hashes(connection)}.intersection(hashes)


def add_videos(connection: sa.Connection, found: Mapping[str, StoredVideo]) -> None:
    rows, stills = [], []
    for digest, video in found.items():
        rows.append(vars(video) | {"creative_hash": digest, "cuts": json.dumps(video.cuts)})
        for position, still in enumerate(rows[-1].pop("stills")):
            stills.append(dict(zip(video_stills.c.keys(), (digest, position, *still), strict=True)))
    insert_rows(connection, videos, rows, existing="keep")
    insert_rows(connection, video_stills, stills, existing="keep")


def add_speech(connection: sa.Connection, found: Mapping[str, Sequence[tuple[float, str]]]) -> None:
    rows = [
        dict(zip(video_speech.c.keys(), (digest, position, *said), strict=True))
        for digest, speech in found.items()
        for position, said in enumerate(speech)
    ]
    insert_rows(connection, video_speech, rows, existing="keep")


def get_video(connection: sa.Connection, digest: str) -> StoredVideo | None:
    """None until it has been read."""
    row = connection.execute(videos.select().where(videos.c.creative_hash == digest)).first()
    if row is None:
        return None
    query = sa.select(*video_stills.c["strip", "seconds", "jpeg"]).order_by("position")
    stills = connection.execute(query.where(video_stills.c.creative_hash == digest)).all()
    found = {name: value for name, value in row._asdict().items() if name != "creative_hash"}
    found |= {"cuts": json.loads(row.cuts), "stills": [(*still,) for still in stills]}
    return StoredVideo(**found)


def speech_in(connection: sa.Connection, digest: str) -> list[tuple[float, str]]:
    query = sa.select(*video_speech.c["seconds", "text"]).order_by("position")
    rows = connection.execute(query.where(video_speech.c.creative_hash == digest))
    return [(row.seconds, row.text) for row in rows]


def all_words() -> sa.Subquery:
    """Every line that a creative shows or says: `creative_hash`, `position` and `text`."""
    cover, speech, later = picture_words.c, video_speech.c, sa.literal_column("1000", sa.Integer)
    return sa.union_all(
        sa.select(cover.creative_hash, cover.position, cover.text),
        sa.select(videos.c.creative_hash, later, videos.c.lettering),
        sa.select(speech.creative_hash, later + later + speech.position, speech.text),
    ).subquery("all_words")


def videos_digest(connection: sa.Connection) -> int | None:
    return connection.scalar(sa.select(sa.func.bit_xor(sa.func.hash(videos.c.creative_hash))))


def all_moments(connection: sa.Connection, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The meanings of the videos' frames, and the hash of each one's video."""
    rows = connection.execute(sa.select(*videos.c["creative_hash", "moments"])).all()
    vectors = np.frombuffer(b"".join(row.moments for row in rows), np.float16).reshape(-1, width)
    hashes = np.array([row.creative_hash for row in rows], dtype=object)
    return vectors.astype(np.float32), hashes.repeat([len(r.moments) // (2 * width) for r in rows])
