"""Read one video for the workspace, and get back what was found."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.features.record import HEARD_PARTS, SEEN_PARTS, VIDEO_WIDTHS, extractor
from adsee_engine.features.video.names import VIDEO_NAMES, video_measure
from adsee_engine.settings import Settings
from db.queries.features import read_vectors
from db.queries.videos import StoredVideo, get_video, speech_in, video_hashes, videos_among

MEASURED_PARTS = ("video", "talk")


class ReadVideo(NamedTuple):
    vectors: dict[str, np.ndarray]  # by part
    video: StoredVideo | None
    speech: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class VideoReading:
    video: StoredVideo
    measures: dict[str, float]  # by name, without a time that never comes
    speech: list[tuple[float, str]] | None  # None until it has been listened to


def read_video(data: bytes, name: str, parts: Collection[str], settings: Settings) -> ReadVideo:
    """Those of the parts that its cover cannot give.

    Without the speech model, the rest is still read, and the speech waits for the next reading.
    """
    from adsee_engine.creatives.video.file import VideoFile
    from adsee_engine.features.video.extract import hear, see

    file, vectors, video = VideoFile(data, name=name), {}, None
    speech: Sequence[tuple[float, str]] = ()
    if set(parts) & set(SEEN_PARTS):
        seen = see(file, settings)
        moments, lettering = seen.moments.astype(np.float16).tobytes(), "\n".join(seen.lettering)
        found = (seen.cuts, seen.cuts_until, file.damaged, lettering, moments, seen.strips)
        vectors, video = seen.vectors, StoredVideo(file.codec, *found)
    if set(parts) & set(HEARD_PARTS):
        try:
            heard, speech = hear(file, settings)
            vectors = vectors | heard
        except ModelUnavailableError as error:
            logging.getLogger(__name__).warning("%s was read without its speech. %s", name, error)
    return ReadVideo(vectors, video, speech)


def video_measures(connection: sa.Connection, hashes: Sequence[str]) -> np.ndarray:
    """A row of VIDEO_NAMES for each, of NaN for what is no video."""
    if not videos_among(connection, hashes):
        return np.broadcast_to(np.float32(np.nan), (len(hashes), len(VIDEO_NAMES)))
    return np.hstack(
        [read_vectors(connection, hashes, extractor(p), VIDEO_WIDTHS[p]) for p in MEASURED_PARTS]
    )


def has_video_with_sound(connection: sa.Connection) -> bool:
    """Among those that have been read."""
    measures = video_measures(connection, video_hashes(connection))
    return bool((video_measure(measures, "sound_share") > 0).any())


def reading_of(connection: sa.Connection, digest: str) -> VideoReading | None:
    """None until it has been read."""
    if (video := get_video(connection, digest)) is None:
        return None
    values = zip(VIDEO_NAMES, video_measures(connection, [digest])[0].tolist(), strict=True)
    measures = {name: value for name, value in values if not np.isnan(value)}
    speech = speech_in(connection, digest) if "speech_rate" in measures else None
    return VideoReading(video, measures, speech)
