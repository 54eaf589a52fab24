"""Colour spaces that a file states in numbers and not as a profile: primaries and a tone curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

Primaries = tuple[float, ...]  # x and y of white, red, green and blue
Curve = Callable[[np.ndarray], np.ndarray]  # from signal to light, where the screen's white is 1

_D65, _C = (0.3127, 0.329), (0.31, 0.316)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_PAPER_NITS, _PEAK_NITS = 203, 1000  # of an HDR picture's diffuse white, and of its highlights
_BLOCK = 2**18  # pixels converted at once, which bounds the memory
_FINE = 2**16  # steps in a table of light


def _from_srgb_curve(signal: np.ndarray) -> np.ndarray:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _from_smpte_240(signal: np.ndarray) -> np.ndarray:
    return np.where(signal < 0.0913, signal / 4, ((signal + 0.1115) / 1.1115) ** (1 / 0.45))


def _from_pq(signal: np.ndarray) -> np.ndarray:
    root = signal ** (32 / 2523)
    ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
    return _on_ordinary_screen(10_000 * ratio ** (8192 / 1305))


def _from_hlg(signal: np.ndarray) -> np.ndarray:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return _on_ordinary_screen(_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2)


def _on_ordinary_screen(nits: np.ndarray) -> np.ndarray:
    """As Chromium does, give half of the screen's light to what is brighter than paper."""
    papers = nits / _PAPER_NITS
    return np.minimum(papers, papers ** (1 / np.log2(_PEAK_NITS / _PAPER_NITS))) / 2


# By their codes in ITU-T H.273, which PNG, AVIF and HEIC share. A number is an exponent.
SRGB_PRIMARIES, SRGB_CURVE = 1, 13
VIDEO_CURVES = (1, 6, 11, 14, 15)
PRIMARIES: dict[int, Primaries] = {
    SRGB_PRIMARIES: (*_D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06),
    4: (*_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),  # NTSC of 1953
    5: (*_D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),  # PAL
    **dict.fromkeys((6, 7), (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),  # NTSC
    8: (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),  # film
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),  # XYZ
    11: (0.314, 0.351, *_P3),  # cinema
    12: (*_D65, *_P3),  # Display P3
    22: (*_D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),  # EBU 3213
}
CURVES: dict[int, Curve | float] = {
    **dict.fromkeys(VIDEO_CURVES, 2.4),
    4: 2.2,
    5: 2.8,
    7: _from_smpte_240,
    8: 1.0,
    SRGB_CURVE: _from_srgb_curve,
    16: _from_pq,
    18: _from_hlg,
}


@dataclass(frozen=True)
class StatedSpace:
    primaries: Primaries
    curve: Curve | float

    @property
    def is_possible(self) -> bool:
        """Its white is a real colour, and a mixture of all three primaries."""
        white, *corners = _xyz(self.primaries)
        spans = abs(np.linalg.det(corners)) > 1e-6
        return bool(
            spans
            and (_BRADFORD @ white).min() > 0
            and white[1] > 0
            and np.linalg.solve(np.transpose(corners), white).min() > 1e-6
        )

    def to_srgb(self, values: np.ndarray) -> np.ndarray:
        """From H×W×1 or H×W×3, in 8 or 16 bits, to H×W×3 in 8."""
        light = _light(self.curve, np.iinfo(values.dtype).max + 1).astype(np.float32)
        matrix = _to_srgb_matrix(self.primaries).T.astype(np.float32)
        flat = np.broadcast_to(values, (*values.shape[:2], 3)).reshape(-1, 3)
        shown = np.empty(flat.shape, np.uint8)
        for start in range(0, len(flat), _BLOCK):
            mixed = (light[flat[start : start + _BLOCK]] @ matrix).clip(0, 1)
            shown[start : start + _BLOCK] = _srgb_levels()[np.rint(mixed * (_FINE - 1)).astype(int)]
        return shown.reshape(*values.shape[:2], 3)

    def from_srgb(self, values: np.ndarray) -> np.ndarray:
        """From 8-bit grey or RGB to this space's signal, from 0 to 1."""
        light = _light(_from_srgb_curve, 256)[values]
        if values.shape[2] == 3:
            light = light @ np.linalg.inv(_to_srgb_matrix(self.primaries)).T
        return np.interp(light, _light(self.curve, _FINE), np.linspace(0, 1, _FINE))


SRGB = StatedSpace(PRIMARIES[SRGB_PRIMARIES], CURVES[SRGB_CURVE])


@lru_cache(maxsize=16)
def _light(curve: Curve | float, levels: int) -> np.ndarray:
    signal = np.linspace(0, 1, levels)
    return curve(signal) if callable(curve) else signal**curve


@lru_cache(maxsize=1)
def _srgb_levels() -> np.ndarray:
    levels = np.interp(np.linspace(0, 1, _FINE), _light(_from_srgb_curve, 256), np.arange(256))
    return np.rint(levels).astype(np.uint8)


def _xyz(primaries: Primaries) -> np.ndarray:
    x, y = np.reshape(primaries, (4, 2)).T
    return np.stack([x, y, 1 - x - y], axis=1)  # 4×3


def _to_srgb_matrix(primaries: Primaries) -> np.ndarray:
    return np.linalg.solve(_to_cones(SRGB.primaries), _to_cones(primaries))


def _to_cones(primaries: Primaries) -> np.ndarray:
    """Scaled so that white excites each cone fully, as it does once the eye has adapted to it."""
    cones = _BRADFORD @ _xyz(primaries).T
    white, corners = cones[:, 0], cones[:, 1:]
    return corners * np.linalg.solve(corners, white) / white[:, None]
