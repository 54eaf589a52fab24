"""Lay pictures out in a grid, to be looked at."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image


def save_sheet(rows: Sequence[Sequence[np.ndarray]], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.vstack([np.hstack(row) for row in rows])).save(path, quality=95)
