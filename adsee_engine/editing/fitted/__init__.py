"""Small arrays fitted on the generator's own samples by `python -m adsee_engine.editing.fitting`.

They descend from the generator, so they share its non-commercial terms.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file


def _path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def load_fitted(name: str) -> dict[str, np.ndarray]:
    return {key: values.astype(np.float32) for key, values in load_file(_path(name)).items()}


def save_fitted(name: str, arrays: dict[str, np.ndarray]) -> None:
    save_file({key: np.ascontiguousarray(values) for key, values in arrays.items()}, _path(name))
