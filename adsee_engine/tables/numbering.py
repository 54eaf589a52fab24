"""Number the distinct rows of columns that hold small whole numbers."""

from collections.abc import Iterable

import numpy as np

_LARGEST_KEY = 2**62


def number_rows(columns: Iterable[np.ndarray], length: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number, and one row for each number. Numbers follow the columns' sort order.

    >>> number_rows([np.array([1, 0, 1]), np.array([5, 7, 5])], 3)[0].tolist()
    [1, 0, 1]
    """
    keys, span = np.zeros(length, np.int64), 1
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if span * size > _LARGEST_KEY:
            numbers, span = _ranks(keys, span)
            keys = numbers.astype(np.int64)
        keys *= size
        keys += column
        span *= size
    numbers, count = _ranks(keys, span)
    examples = np.empty(count, np.int32)
    examples[numbers] = np.arange(length, dtype=np.int32)
    return numbers, examples


def _ranks(keys: np.ndarray, span: int) -> tuple[np.ndarray, int]:
    if span <= 4 * len(keys):  # marking is much quicker than sorting
        present = np.zeros(span, bool)
        present[keys] = True
        return np.cumsum(present, dtype=np.int32)[keys] - 1, int(present.sum())
    order = keys.argsort()
    ranks = np.zeros(len(keys), np.int32)
    ranks[order[1:]] = np.cumsum(np.diff(keys[order]) > 0, dtype=np.int32)
    return ranks, int(ranks.max(initial=-1)) + 1
