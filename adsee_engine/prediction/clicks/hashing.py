"""Features as 24-bit buckets. The same feature has the same bucket on every machine."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

BITS = 24
BUCKETS = 2**BITS


def feature_keys(name: str, values: Iterable[object]) -> np.ndarray:
    """64 bits for each of a column's values. A conjunction's key is the sum of its two keys."""
    digests = (blake2b(f"{name}\0{value}".encode(), digest_size=8).digest() for value in values)
    return np.frombuffer(b"".join(digests), "<u8")


def buckets_of(keys: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser comes first, so that one collision of sums does not bring others."""
    mixed = keys ^ (keys >> 30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> 27
    mixed *= np.uint64(0x94D049BB133111EB)
    return (mixed >> (64 - BITS)).astype(np.int32)
