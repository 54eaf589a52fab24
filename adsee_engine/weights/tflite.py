"""Run MediaPipe's small networks through OpenCV."""

import functools

import cv2
import numpy as np

from adsee_engine.weights.catalogue import MEDIAPIPE, PretrainedModel
from adsee_engine.weights.fetch import model_folder


@functools.cache
def _network(name: str, model: PretrainedModel) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromTFLite(str(model_folder(model) / f"{name}.tflite"))


def run_tflite(
    name: str, values: np.ndarray, outputs: list[str], *, model: PretrainedModel = MEDIAPIPE
) -> list[np.ndarray]:
    """The named outputs, flattened, for one (height, width, 3) input."""
    network = _network(name, model)
    network.setInput(np.ascontiguousarray(values.transpose(2, 0, 1)[None], dtype=np.float32))
    return [output.ravel().copy() for output in network.forward(outputs)]


def anchor_centres(grids: list[tuple[int, int]]) -> np.ndarray:
    """A single-shot detector's anchors as (x, y) in [0, 1], from (cells a side, anchors a cell)."""
    centres = []
    for cells, repeats in grids:
        steps = (np.arange(cells) + 0.5) / cells
        centres.append(np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2).repeat(repeats, 0))
    return np.concatenate(centres)
