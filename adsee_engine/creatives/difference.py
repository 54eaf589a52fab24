"""A picture of where two pictures differ."""

import numpy as np

from adsee_engine.creatives.creative import Pixels

HIGHLIGHT = np.array([255, 176, 0], dtype=np.float32)
FULL_HIGHLIGHT_AT = 40  # levels out of 255


def difference_map(before: Pixels, after: Pixels) -> Pixels:
    """`before` in dim grey, glowing where `after` differs. Even a change of one level shows."""
    change = np.abs(after.astype(np.int16) - before).max(axis=2, keepdims=True)
    glow = np.sqrt(np.minimum(change / np.float32(FULL_HIGHLIGHT_AT), 1))
    grey = before.mean(axis=2, keepdims=True, dtype=np.float32) * 0.35
    return (grey * (1 - glow) + HIGHLIGHT * glow).astype(np.uint8)
