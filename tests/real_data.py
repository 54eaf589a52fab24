"""Where the real data sets are. They are not part of the project, so they may be absent."""

import os
from pathlib import Path

from adsee_engine.errors import InputError

SHARED = Path(os.environ.get("ADSEE_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def data_folder(name: str) -> Path:
    folder = SHARED / "data" / name
    if not folder.is_dir():
        raise InputError(f"{folder} is missing. Set ADSEE_SHARED to the folder that holds data/.")
    return folder
