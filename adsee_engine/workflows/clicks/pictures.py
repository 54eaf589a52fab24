"""Pictures' multimedia features alone: the click model needs none of the networks."""

from collections.abc import Sequence

import numpy as np

from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.record import extractor
from adsee_engine.workflows.background.jobs import Progress
from db.queries.features import add_vectors, read_vectors
from db.workspace import Workspace

_SAVED_EVERY = 16


def multimedia_of(
    workspace: Workspace, hashes: Sequence[str], progress: Progress | None = None
) -> np.ndarray:
    """Extracts and stores any that are missing. NaN for "", and where the file has gone."""
    name = extractor("multimedia")
    with workspace.read() as connection:
        vectors = read_vectors(connection, hashes, name, len(NAMES))
    unread = np.flatnonzero(np.isnan(vectors[:, 0])).tolist()
    missing = [row for row in unread if hashes[row] and workspace.files.find(hashes[row])]
    for start in range(0, len(missing), _SAVED_EVERY):
        from adsee_engine.features.multimedia.extract import multimedia_features  # loads OpenCV
        from adsee_engine.workflows.library.creatives import load_creative

        rows = missing[start : start + _SAVED_EVERY]
        vectors[rows] = [multimedia_features(load_creative(workspace, hashes[row])) for row in rows]
        with workspace.write() as connection:
            add_vectors(connection, {(hashes[row], name): vectors[row] for row in rows})
        if progress:
            progress(start + len(rows), len(missing))
    return vectors
