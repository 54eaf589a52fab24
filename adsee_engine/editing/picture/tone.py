"""Exposure, contrast and vividness of an ad's photo. Hues, skin, words and flat colours stay."""

from functools import cached_property

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.editing.editor import Control, Idea
from adsee_engine.editing.picture.photo import PhotoEditor
from adsee_engine.features.layout.drawn import commonest, covered
from adsee_engine.features.layout.frame import is_divided
from adsee_engine.features.layout.ink import lab
from adsee_engine.features.layout.record import Box

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_LEVELS = np.linspace(0, 1, 256)
_EXPOSURE = 0.17  # how far a size of 1 moves the middle tones, where white is 1
_CONTRAST = 0.13  # and the quarter tones
_VIVIDNESS = 0.7  # the share that it adds to a muted colour's strength
_SKIN_REACH = 0.2  # tones this near the skin's are held with it
_MOST_SKIN_SHIFT = 2.0  # CIELAB lightness, over a face: under what the eye can tell
_LEAST_SEARCHED = -1.0, -0.4, -0.4
_SLOPES = 0.45, 1.9  # flatter loses detail, and steeper shows bands and noise
_GREY = 5.0  # CIELAB chroma
_MOST_CALL = 0.29  # above a pale tint, and below whatever changes what the ad shows
_BRIGHTER = np.array([[0.65, 0.2, 0.4], [0.9, 0.2, 0.6]])


class ToneEditor(PhotoEditor):
    """One curve for the whole photo, so no halo can form. It holds black, white and skin."""

    kind = name = "tone"

    def allows(self) -> list[Control]:
        refusal = self.photo_refusal()
        grey = "" if refusal or self._chroma > _GREY else "The photo has no colours to strengthen."
        return [
            Control("exposure", low=-1, high=1, refusal=refusal),
            Control("contrast", low=-1, high=1, refusal=refusal),
            Control("vividness", low=-1, high=1, refusal=refusal or grey),
        ]

    def ideas(self) -> list[Idea]:
        """First for a photo that is dark, flat or muted. Any other can only be tried brighter."""
        if not self.allowed.any() or self._is_pack_shot:
            return []
        tones = self._sample @ _LUMA / 255
        low, middle, high = np.percentile(tones, [10, 50, 90])
        dark = np.clip((0.52 - middle) / 0.25, 0, 1) * (middle > 0.1)
        flat = np.clip((0.68 - (high - low)) / 0.3, 0, 1) * (middle > 0.25)
        muted = np.clip((48 - self._chroma) / 28, 0, 1) * self.allowed[2]
        needs = np.array([dark, flat, muted])
        brighter = [Idea(sizes * self.allowed, 0.05) for sizes in _BRIGHTER] * bool(middle < 0.7)
        if needs.max() < 0.15:
            return brighter
        call, mix = min(0.2 + 0.2 * float(needs.sum()), _MOST_CALL), needs / needs.max()
        mix = np.maximum(mix, [0, 0.55, 0.4]) * self.allowed  # any one alone is hard to notice
        tries = [0.75 * mix, mix]
        if needs.max() > 0.4 and mix[1] < 0.9:
            tries.append(np.maximum(mix, [0, 0.9, 0.8]) * self.allowed)
        return [Idea(sizes.round(2), call) for sizes in tries] + brighter

    def options(self) -> list[np.ndarray]:
        """Evidence for lighter pictures must not wash a photo out."""
        return [np.maximum(sizes, _LEAST_SEARCHED) for sizes in super().options()]

    def fault(self, sizes: np.ndarray, pixels: np.ndarray) -> str:
        for face in self._faces:
            before, after = (lab(each[face.slices]) for each in (self.pixels, pixels))
            if abs((after - before)[..., 0].mean()) > _MOST_SKIN_SHIFT:
                return "It would make someone's skin lighter or darker."
        return super().fault(sizes, pixels)

    def edited(self, sizes: np.ndarray) -> np.ndarray:
        exposure, contrast, vividness = sizes
        luma, colour, muted, below, above = self._parts
        curve = (255 * self._curve(exposure, contrast)).astype(np.float32)
        gain = np.sqrt((curve + 8) / (np.arange(256, dtype=np.float32) + 8))  # as more light would
        levels = np.rint(luma).astype(np.uint8)
        toned = luma + cv2.LUT(levels, curve - np.arange(256, dtype=np.float32))
        strength = cv2.LUT(levels, gain) * (1 + np.float32(_VIVIDNESS * vividness) * muted)
        # A channel that ran out of range would turn the hue.
        strength = np.minimum(strength, np.minimum(toned * below, (255 - toned) * above))
        return toned[..., None] + strength[..., None] * colour

    @cached_property
    def free(self) -> np.ndarray:
        """The change also dies away towards words, too slowly to show, so their ground stays."""
        held = super().free
        if not self.marks:
            return held
        clear = shrunk((~covered(self.layout, self.marks)[self.frame.slices]).astype(np.uint8), 240)
        away = cv2.distanceTransform(clear, cv2.DIST_L2, 5) / (0.3 * np.sqrt(clear.size))
        rise = np.sin(away.clip(max=1) * np.float32(np.pi / 2)) ** 2
        return np.asarray(held * cv2.resize(rise, held.shape[::-1]), np.float32)

    def _curve(self, exposure: float, contrast: float) -> np.ndarray:
        tones = self._sample @ _LUMA / 255
        pivot = np.mean(self._skin) if self._skin else np.clip(np.median(tones), 0.3, 0.65)
        about_pivot = np.interp(_LEVELS, [0, np.clip(pivot, 0.15, 0.85), 1], [0, 0.5, 1])
        lift = _EXPOSURE * exposure * np.sin(np.pi * _LEVELS) * (1.2 - 0.4 * _LEVELS)
        lift -= _CONTRAST * contrast * np.sin(2 * np.pi * about_pivot) * 4 * _bell(float(pivot))
        for tone in self._skin:
            lift *= 1 - np.exp(-(((_LEVELS - tone) / _SKIN_REACH) ** 2))
        slopes = np.diff(lift) * 255
        flattest, steepest = np.subtract(_SLOPES, 1)
        return _LEVELS + lift / max(1, slopes.min() / flattest, slopes.max() / steepest)

    @cached_property
    def _parts(self) -> tuple[np.ndarray, ...]:
        """Luma; colour; how far vividness acts; 1 over the colour's reach below, and above."""
        luma = self.photo @ _LUMA
        colour = self.photo - luma[..., None]
        red, green, blue = cv2.split(colour)
        least, most = (
            np.minimum(np.minimum(red, green), blue),
            np.maximum(np.maximum(red, green), blue),
        )
        soft = lab(cv2.blur(self.photo, (3, 3)))
        chroma = np.hypot(soft[..., 1], soft[..., 2])
        muted = np.interp(chroma, [2, 10, 35, 80], [0, 1, 1, 0]) * (1 - _skin_like(soft))
        return luma, colour, muted.astype(np.float32), 1 / (1e-3 - least), 1 / (1e-3 + most)

    @cached_property
    def _sample(self) -> np.ndarray:
        """(n, 3) colours of the photo itself."""
        free = shrunk(self.free, 96) > 0.5
        return shrunk(self.photo, 96)[free] if free.any() else self.photo[0]

    @property
    def _is_pack_shot(self) -> bool:
        """Goods on a pale, plain ground, or in a grid, are there to show their true colours."""
        if is_divided(self.pixels[self.frame.slices]):
            is_pale = (self._sample.min(axis=1) > 150) & (np.ptp(self._sample, axis=1) < 25)
            return bool(is_pale.mean() > 0.2)
        ground = np.array(commonest(self._sample.astype(np.uint8)))
        plain = np.abs(self._sample - ground).max(axis=1) < 10
        return bool(ground.min() > 205 and plain.mean() > 0.35)

    @cached_property
    def _chroma(self) -> float:
        return float(np.percentile(np.hypot(*lab(self._sample)[:, 1:].T), 92))

    @property
    def _faces(self) -> list[Box]:
        """The middle of each one in the photo."""
        middles = (face.grown(-0.2 * min(face[2:])) for face in self.layout.faces)
        return [box for box in middles if box.share_in(self.frame) > 0.5]

    @cached_property
    def _skin(self) -> list[float]:
        """The tone of each face, or else of a subject that may be skin, such as a pair of hands."""
        skins = [self.pixels[face.slices] for face in self._faces]
        if not skins and (subject := self.layout.subject):
            matte = shrunk(self.layout.spread(subject.matte)[self.frame.slices], 96)
            colours = shrunk(self.photo, 96)[matte > 0.5]
            seen = lab(colours) if len(colours) else colours
            bare = (_skin_like(seen) > 0.9) & (seen[:, 1] > 8) & (seen[:, 2] < 36)
            skins = [colours[bare]] if bare.sum() > 0.2 * len(bare) else []
        return [float(np.median(skin @ _LUMA)) / 255 for skin in skins]


def _bell(pivot: float) -> np.ndarray:
    """The side of the pivot with less room moves less."""
    return np.where(pivot > _LEVELS, pivot, 1 - pivot) / 2


def _skin_like(colours: np.ndarray) -> np.ndarray:
    """From 0 to 1. Skin of every shade has nearly the same CIELAB hue.

    It fades slowly towards yellow, since a beige wall lies across that edge and would be blotched.
    """
    hue = np.degrees(np.arctan2(colours[..., 2], colours[..., 1]))
    return np.interp(hue, [-25, 5, 72, 130], [0, 1, 1, 0])
