"""Read the lines of text in a picture."""

import functools
import os
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

_LEAST_SCORE = 0.7


@dataclass(frozen=True, eq=False)
class Line:
    box: np.ndarray  # (4, 2) corners, in the picture's pixels
    text: str


@functools.cache
def _reader(side: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    options = {
        "Global.use_cls": False,
        "Global.log_level": "error",
        "Det.limit_side_len": side,
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # more would spin when idle
    }
    return RapidOCR(params=options)


def read_lines(pixels: np.ndarray, *, side: int = 320) -> list[Line]:
    found = _reader(side)(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), text_score=_LEAST_SCORE)
    lines = zip(found.boxes, found.txts, strict=True) if getattr(found, "txts", None) else ()
    return [Line(box, text) for box, text in lines]
