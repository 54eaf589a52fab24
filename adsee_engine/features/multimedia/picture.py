"""The bounded copy of a picture that is measured, in each colour space that a feature needs."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk

_SIDE = 256


@dataclass(frozen=True, eq=False)
class Picture:
    rgb: np.ndarray  # H×W×3 bytes; the rest are H×W
    grey: np.ndarray  # bytes of luma
    hue: np.ndarray  # whole degrees
    saturation: np.ndarray  # of HSV, 0 to 1
    value: np.ndarray  # 0 to 1
    lightness: np.ndarray  # of HSL, 0 to 1

    @classmethod
    def of(cls, pixels: np.ndarray) -> Self:
        rgb = shrunk(pixels, _SIDE)
        hue, saturation, value = cv2.split(cv2.cvtColor(rgb / np.float32(255), cv2.COLOR_RGB2HSV))
        return cls(
            rgb=rgb,
            grey=cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),
            hue=np.rint(hue).astype(np.int16) % 360,
            saturation=saturation,
            value=value,
            lightness=value * (1 - saturation / 2),
        )
