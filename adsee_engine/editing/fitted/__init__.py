"""Small arrays fitted on a generator's own samples, whose non-commercial terms they share.

MobileStyleGAN's are shipped here; `python -m adsee_engine.editing.fitting` remakes them.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

SHIPPED = Path(__file__).parent


def fitted_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.safetensors"


def load_fitted(folder: Path, name: str) -> dict[str, np.ndarray]:
    arrays = load_file(fitted_path(folder, name))
    return {key: values.astype(np.float32) for key, values in arrays.items()}


def save_fitted(folder: Path, name: str, arrays: dict[str, np.ndarray]) -> None:
    partial = folder / f"{name}.partial"
    save_file({key: np.ascontiguousarray(values) for key, values in arrays.items()}, partial)
    partial.replace(fitted_path(folder, name))
