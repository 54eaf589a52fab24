"""Which of the 80 COCO classes a picture shows, by DETR."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch

from adsee_engine.weights.catalogue import DETR
from adsee_engine.weights.networks import imagenet_input, load_network

# DETR keeps COCO's 91 numbers, of which these were never labelled.
_UNUSED = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
_CLASSES = [number for number in range(91) if number not in _UNUSED]
_SHORT_SIDE, _LONG_SIDE, _STEP = 320, 576, 32
_PERSON = 1
_SURE = 0.8


@functools.cache
def _detector() -> Any:
    return load_network(DETR, auto_class="AutoModelForObjectDetection")


@torch.inference_mode()
def detect_objects(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """(pictures, 80), with 1 where the class is present."""
    # Only pictures of one size share a batch, so that no result depends on its neighbours.
    by_size = defaultdict(list)
    for index, pixels in enumerate(pictures):
        by_size[_input_size(pixels)].append(index)
    present = np.zeros((len(pictures), len(_CLASSES)), dtype=np.float32)
    for size, indices in by_size.items():
        logits = _detect([pictures[index] for index in indices], size).logits
        present[indices] = (logits.softmax(-1).amax(dim=1)[:, _CLASSES] > _SURE).cpu().numpy()
    return present


@torch.inference_mode()
def person_boxes(pixels: np.ndarray) -> list[list[int]]:
    """The left, top, right and bottom of each person."""
    found = _detect([pixels], _input_size(pixels))
    sure = found.logits[0].softmax(-1)[:, _PERSON] > _SURE
    centres, sizes = np.hsplit(found.pred_boxes[0, sure].cpu().numpy(), 2)
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
    boxes = np.round(corners * (pixels.shape[1::-1] * 2)).astype(int)
    return boxes[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)].tolist()


def _detect(pictures: Sequence[np.ndarray], size: tuple[int, int]) -> Any:
    batch = [cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) for pixels in pictures]
    return _detector()(imagenet_input(torch.from_numpy(np.stack(batch))))


def _input_size(pixels: np.ndarray) -> tuple[int, int]:
    sides = np.array(pixels.shape[1::-1])
    scale = min(_SHORT_SIDE / sides.min(), _LONG_SIDE / sides.max())
    width, height = np.maximum(np.round(sides * scale / _STEP), 1).astype(int) * _STEP
    return int(width), int(height)
