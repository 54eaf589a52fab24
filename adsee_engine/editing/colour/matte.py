"""Take a flat colour out from behind what stands on it, so that another can be put in.

A pixel is `alpha` of the flat colour and the rest of a front colour, which is that of the
strongest pixel nearby. Replacing the first part alone leaves no halo, whatever the new colour.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.features.layout.flat import (
    Window,
    as_rgb,
    grown,
    inset,
    length,
    luma_chroma,
    spread,
)
from adsee_engine.features.layout.record import Flat

_TRUST = np.array([1, 0.3, 0.3], np.float32)  # JPEG blurs chroma, so luma says where an edge is
_BLACK_LEVEL = 40  # keeps the noise of a dark backdrop from counting as deep shade
_RINGING, _STRONG = 5, 24  # levels from the flat colour


@dataclass(frozen=True, eq=False)
class Matte:
    """Its arrays cover the window. Colours are RGB, as float32."""

    window: Window
    level: float  # the flat colour's usual luma
    alpha: np.ndarray  # (height, width, 1)
    light: np.ndarray  # (height, width, 1): how far gradients and shadows take it from that level
    front: np.ndarray  # (height, width, 3): what stands on it, times 1 - alpha
    ink: np.ndarray  # lettering and line art
    neutral: np.ndarray  # the ink that is black, white or grey

    @classmethod
    def of(cls, pixels: np.ndarray, flat: Flat) -> "Matte":
        unit = flat.unit
        window = flat.box.grown(6 * unit).slices
        values, mask, bare = luma_chroma(pixels[window]), flat.mask[window], flat.bare[window]
        ground = _ground(values, bare, unit)
        offset = values - ground
        apart = length(offset * _TRUST)

        inside = inset(mask, unit)
        inked = offset[_strongest(apart * inside, 2 * unit)]
        inked, neutral = _pure_ink(inked, ground, inside & (apart > _STRONG), offset, unit)
        usual = luma_chroma(np.array(flat.colour))
        smeared = unit * (2 if length(usual[1:]) > 15 else 1)  # how far JPEG carried its hue
        behind, is_outlined = _behind(offset, apart, ~grown(mask, 2 * smeared - unit), unit)
        beyond = ~np.where(is_outlined, grown(mask, unit), grown(mask, smeared))
        rim = ~beyond & ~inset(mask, 2 * unit) & (~inside | (apart < _STRONG))
        front = np.where(rim[..., None], behind, inked)

        weighted = front * _TRUST**2
        weighted[neutral & ~rim, 1:] = 0
        reach = np.einsum("...c,...c->...", weighted, front)
        cover = np.einsum("...c,...c->...", weighted, offset) / np.maximum(reach, 1)
        ringing = (0.05 * cv2.dilate(apart, np.ones((10 * unit + 1,) * 2))).clip(min=_RINGING)
        cover = np.where(rim, cover, cover * np.clip(apart / ringing - 1, 0, 1)).clip(0, 1)
        faint = rim & (reach < _STRONG**2)  # no edge can be seen here, so the outline is the edge
        cover[faint] = ~mask[faint]
        smeared_on = ~grown(mask, unit)
        cover[smeared_on] = cover[smeared_on].clip(min=0.9)
        cover[beyond] = 1
        cover = cover[..., None]

        unexplained = offset - cover * front
        unexplained[neutral & ~rim] = 0
        # At an edge, only the chroma that JPEG smeared across it goes.
        across = front[rim, 1:] / np.maximum(length(front[rim, 1:]), 1)[:, None]
        smear = (unexplained[rim, 1:] * across).sum(axis=1, keepdims=True).clip(max=0)
        unexplained[rim, 1:] -= smear * across
        standing = cover * (ground + front + unexplained)
        standing[beyond] = values[beyond]
        ink = mask & ~rim & (cover[..., 0] > 0)
        light = ground[..., :1] - usual[0]
        return cls(window, float(usual[0]), 1 - cover, light, as_rgb(standing), ink, neutral & ink)

    def ground(self, colour: np.ndarray, at: tuple = np.s_[:, :]) -> np.ndarray:
        """That colour in the old one's light. A lighter one does not magnify noise."""
        level = max(self.level, float(luma_chroma(colour)[0])) + _BLACK_LEVEL
        return colour * (1 + self.light[at] / level)

    def over(self, colour: np.ndarray, at: tuple = np.s_[:, :]) -> np.ndarray:
        return self.front[at] + self.alpha[at] * self.ground(colour, at)


def _ground(values: np.ndarray, bare: np.ndarray, unit: int) -> np.ndarray:
    """The flat colour with its gradients and shadows, continued behind what stands on it."""
    clear = inset(bare, 2 * unit)
    usual = np.median(values[bare][::7], axis=0)
    if clear.sum() < 0.2 * bare.sum() or (np.abs(values[clear, 0] - usual[0]) > 4).mean() < 0.005:
        return np.broadcast_to(usual, values.shape)
    return cv2.GaussianBlur(spread(values, clear), (0, 0), 1.5 * unit)


def _behind(
    offset: np.ndarray, apart: np.ndarray, clear: np.ndarray, unit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The front colour at the area's edge, and where that is a line's and not what lies beyond."""
    line = offset[_strongest(apart, unit)]
    beyond = spread(offset, clear)
    is_outlined = length(line * _TRUST) > 1.5 * length(beyond * _TRUST) + _STRONG
    is_outlined |= ~grown(clear, 6 * unit)
    return np.where(is_outlined[..., None], line, beyond), is_outlined


def _strongest(strength: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the row and column of the strongest within reach."""
    ranked = np.rint(strength).astype(np.float64) * strength.size
    ranked += np.arange(strength.size).reshape(strength.shape)
    best = cv2.dilate(ranked, np.ones((2 * reach + 1,) * 2)).astype(np.int64) % strength.size
    return np.divmod(best, strength.shape[1])


def _pure_ink(
    inked: np.ndarray, ground: np.ndarray, strong: np.ndarray, offset: np.ndarray, unit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The ink's own colour, less the ground's, and where it is neutral.

    No pixel of a thin stroke is wholly ink, so its colour is followed to the edge of the gamut.
    """
    level, fullest = length(offset * _TRUST), length(inked * _TRUST)
    full = strong & (level > 0.85 * fullest)
    at = np.nonzero((fullest > _RINGING) | grown(strong, 2 * unit))  # the rest is bare
    is_broad = grown(inset(full, 1), 9 * unit)[at] & (fullest[at] > _STRONG)
    ink, under = inked[at], ground[at]
    pole = np.where(ink[:, 0] > 0, 255, 0) - under[:, 0]
    is_tint = (np.abs(ink[:, 0]) < 0.68 * np.abs(pole)) & (length(under[:, 1:]) > 15)
    start, step = as_rgb(under), as_rgb(ink)
    room = np.where(step > 0, 255 - start, start) + 4
    further = (room / np.maximum(np.abs(step), 0.1)).min(axis=1).clip(min=1)
    further = np.maximum(further, 100 / np.maximum(length(ink), 1))  # a speck stays faint
    ink *= np.where(is_broad, 1, further)[:, None]

    # Black, white and grey ink takes on some of the ground's chroma in a JPEG, and no other.
    size, weight, own = (8 * unit + 1,) * 2, strong * level, under[:, 1:]
    seen = cv2.blur((offset[..., 1:] + ground[..., 1:]) * weight[..., None], size)[at]
    seen /= np.maximum(cv2.blur(weight, size)[at], 1e-3)[:, None]
    share = (seen * own).sum(axis=1) / np.maximum((own * own).sum(axis=1), 1)
    is_extreme = np.abs(under[:, 0] + ink[:, 0] - 127) > 108
    share = share.clip(0, np.where(is_broad, np.where(is_extreme, 0.45, 0.12), 0.85))
    neutral = np.zeros_like(strong)
    neutral[at] = (length(seen - share[:, None] * own) < 8 + 0.14 * length(own)) & ~is_tint
    votes = (strong * (neutral - 0.5)).astype(np.float32)  # letters are not speckled
    neutral &= grown(strong, 2 * unit) & (cv2.blur(votes, (24 * unit + 1, 8 * unit + 1)) > 0)

    ink[:, 0] = np.where(neutral[at] & ~is_broad & (np.abs(pole) > 60), pole, ink[:, 0])
    ink[neutral[at], 1:] = -own[neutral[at]]
    inked[at] = ink
    return inked, neutral
