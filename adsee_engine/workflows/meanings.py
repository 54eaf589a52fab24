"""Every read picture's meaning, held in memory once for all that search or tag by it."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from adsee_engine.features.record import WIDTHS, extractor
from db.queries.features import vectors_digest, vectors_except
from db.queries.videos import all_moments, videos_digest
from db.workspace import Workspace

_BATCH = 5_000


@dataclass(frozen=True, eq=False)
class Meanings:
    """Variants' pictures may be among them, and so may pictures that have since been deleted."""

    hashes: pd.Index
    vectors: np.ndarray  # (hashes, width), at unit length
    digest: int | None = None


_lock = threading.Lock()
_held: dict[Workspace, Meanings] = {}


def meanings_of(workspace: Workspace) -> Meanings:
    """The same object until a picture is read. Stored meanings never change, so it only grows."""
    name = extractor("meaning")
    with workspace.read() as connection, _lock:
        held = _held.get(workspace) or Meanings(
            pd.Index([], dtype=object), np.zeros((0, WIDTHS["meaning"]), np.float32)
        )
        if (digest := vectors_digest(connection, name)) != held.digest:
            hashes, rows = held.hashes.tolist(), [held.vectors]
            for added, vectors in vectors_except(connection, name, list(hashes), _BATCH):
                hashes += added
                rows.append(vectors)
            held = Meanings(pd.Index(hashes, dtype=object), np.concatenate(rows), digest)
        _held.clear()
        _held[workspace] = held
        return held


def moments_of(workspace: Workspace) -> Meanings:
    """The same for some frames of each video, so a hash comes several times."""
    return _moments(workspace, workspace.query(videos_digest))


@lru_cache(maxsize=1)
def _moments(workspace: Workspace, digest: int | None) -> Meanings:
    vectors, hashes = workspace.query(all_moments, WIDTHS["meaning"])
    return Meanings(pd.Index(hashes, dtype=object), vectors, digest)
