"""Which of the 80 COCO classes a picture shows, by DETR."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from adsee_engine.weights.batches import COARSE, batched
from adsee_engine.weights.catalogue import DETR
from adsee_engine.weights.networks import load_network, resized_input, streamlined

# DETR keeps COCO's 91 numbers, of which these were never labelled.
_UNUSED = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
CLASSES = [number for number in range(91) if number not in _UNUSED]
_SHORT_SIDE, _LONG_SIDE, _STEP = 320, 576, 32
_PERSON = 1
SURE = 0.8


class Detections(NamedTuple):
    boxes: np.ndarray  # (pictures, 100, 4): centre and size, as shares of the picture
    chances: np.ndarray  # (pictures, 100, 92): of each class, and last of there being nothing


@functools.cache
def _detector() -> Any:
    return streamlined(load_network(DETR, auto_class="AutoModelForObjectDetection"), COARSE.dtype)


def detect_objects(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """(pictures, 80), with 1 where the class is present."""
    # Only pictures of one size share a batch, so that no result depends on its neighbours.
    by_size = defaultdict(list)
    for index, pixels in enumerate(pictures):
        by_size[input_size(pixels)].append(index)
    present = np.zeros((len(pictures), len(CLASSES)), dtype=np.float32)
    for indices in by_size.values():
        chances = detections([pictures[index] for index in indices]).chances
        present[indices] = chances.max(axis=1)[:, CLASSES] > SURE
    return present


def person_boxes(pixels: np.ndarray) -> list[list[int]]:
    """The left, top, right and bottom of each person."""
    found = detections([pixels])
    centres, sizes = np.hsplit(found.boxes[found.chances[..., _PERSON] > SURE], 2)
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
    boxes = np.round(corners * (pixels.shape[1::-1] * 2)).astype(int)
    return boxes[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)].tolist()


@torch.inference_mode()
def detections(pictures: Sequence[np.ndarray]) -> Detections:
    """Of pictures that have the same `input_size`."""
    detector = _detector()

    def detect(batch: Sequence[np.ndarray]) -> torch.Tensor:
        found = detector(resized_input(batch, input_size(batch[0])))
        return torch.cat([found.pred_boxes.float(), found.logits.float().softmax(-1)], dim=-1)

    found = batched(detect, pictures, on_cpu=4, precision=COARSE).cpu().numpy()
    return Detections(found[..., :4], found[..., 4:])


def input_size(pixels: np.ndarray) -> tuple[int, int]:
    sides = np.array(pixels.shape[1::-1])
    scale = min(_SHORT_SIDE / sides.min(), _LONG_SIDE / sides.max())
    width, height = np.maximum(np.round(sides * scale / _STEP), 1).astype(int) * _STEP
    return int(width), int(height)
