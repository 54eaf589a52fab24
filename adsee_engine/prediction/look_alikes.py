"""Find near-copies among many pictures in about a second, without their embeddings."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_NEAR_FINGERPRINT = 0.45  # distance between unit vectors
_NEAR_FEATURES = 0.75  # root mean square difference in standard deviations; 1.15 among strangers
_BLOCK = 512
_PASSES = 3


def look_alike_groups(fingerprints: np.ndarray, values: np.ndarray) -> np.ndarray:
    """One number for pictures with nearly the same layout and nearly the same image features.

    A large library is compared in blocks of similar layout, cut in several ways.
    """
    count = len(values)
    standard = ((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-4)).clip(-2, 2)
    random, firsts, seconds = np.random.default_rng(0), [], []
    for _ in range(_PASSES if count > _BLOCK else 1):
        places = fingerprints @ random.standard_normal((fingerprints.shape[1], 32), np.float32)
        for rows in _blocks(np.arange(count), places.T):
            near = _within(fingerprints[rows], _NEAR_FINGERPRINT)
            some = near.sum(axis=1) > 1
            rows, near = rows[some], near[np.ix_(some, some)]
            near &= _within(standard[rows], _NEAR_FEATURES * np.sqrt(values.shape[1]))
            labels = connected_components(sparse.csr_array(near), directed=False)[1]
            firsts.append(rows)
            seconds.append(rows[np.unique(labels, return_index=True)[1]][labels])
    links = (np.concatenate(firsts), np.concatenate(seconds))
    graph = sparse.coo_array((np.ones(len(links[0])), links), (count, count))
    return connected_components(graph, directed=False)[1]


def _blocks(rows: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray]:
    if len(rows) <= _BLOCK:
        yield rows
        return
    for half in np.array_split(rows[np.argsort(places[0, rows])], 2):
        yield from _blocks(half, places[1:])


def _within(points: np.ndarray, distance: float) -> np.ndarray:
    halves = np.square(points).sum(axis=1) / 2
    return points @ points.T - halves > (halves - np.float32(distance**2 / 2))[:, None]
