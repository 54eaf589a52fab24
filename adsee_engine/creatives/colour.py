"""Between a file's own colour space and sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from adsee_engine.creatives.creative import Pixels, Profile
from adsee_engine.creatives.spaces import StatedSpace

MODES = {1: "L", 3: "RGB", 4: "CMYK"}  # by the number of channels


def as_image(values: Pixels) -> Image.Image:
    height, width, channels = values.shape
    return Image.frombytes(MODES[channels], (width, height), values.tobytes())


def in_8_bits(values: np.ndarray) -> Pixels:
    return values if values.itemsize == 1 else (values >> 8).astype(np.uint8)


def usable_profile(profile: object, mode: str) -> bytes | None:
    """A damaged profile, or one for another colour space, is ignored, as browsers do."""
    if not isinstance(profile, bytes):
        return None
    try:
        return profile if _transform(profile, mode, to_srgb=True) else None
    except (OSError, ImageCms.PyCMSError):
        return None


def to_srgb(native: np.ndarray, profile: Profile) -> Pixels:
    if isinstance(profile, StatedSpace):
        return profile.to_srgb(native)
    image = as_image(in_8_bits(native))
    if profile is None:
        return np.array(image.convert("RGB"))
    return np.array(_transform(profile, image.mode, to_srgb=True).apply(image))


def from_srgb(pixels: Pixels, profile: Profile, *, like: np.ndarray) -> np.ndarray:
    """Unrounded values, with the channels and on the scale of the native values `like`."""
    image, mode = as_image(pixels), MODES[like.shape[2]]
    if isinstance(profile, bytes):
        image = _transform(profile, mode, to_srgb=False).apply(image)
    values = np.atleast_3d(np.array(image.convert(mode)))
    if isinstance(profile, StatedSpace):
        return profile.from_srgb(values) * np.iinfo(like.dtype).max
    return values.astype(np.float32) * 256 ** (like.itemsize - 1)


def on_white(pixels: Pixels, alpha: Pixels | None) -> Pixels:
    if alpha is None:
        return pixels
    white = Image.new("RGB", alpha.shape[::-1], "white")
    return np.array(Image.composite(as_image(pixels), white, Image.fromarray(alpha)))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str, *, to_srgb: bool) -> ImageCms.ImageCmsTransform:
    own, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
    if to_srgb:
        return ImageCms.buildTransform(own, srgb, mode, "RGB")
    return ImageCms.buildTransform(srgb, own, "RGB", mode)
