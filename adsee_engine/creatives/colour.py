"""Between a file's own colour space and sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from adsee_engine.creatives.creative import Pixels

MODES = {1: "L", 3: "RGB", 4: "CMYK"}  # by the number of channels


def as_image(values: Pixels) -> Image.Image:
    height, width, channels = values.shape
    return Image.frombytes(MODES[channels], (width, height), values.tobytes())


def usable_profile(profile: bytes | None, mode: str) -> bytes | None:
    """A damaged profile, or one for another colour space, is ignored, as browsers do."""
    try:
        return profile if profile and _transform(profile, mode, to_srgb=True) else None
    except (OSError, ImageCms.PyCMSError):
        return None


def to_srgb(native: Pixels, profile: bytes | None) -> Pixels:
    image = as_image(native)
    if profile is None:
        return np.array(image.convert("RGB"))
    return np.array(_transform(profile, image.mode, to_srgb=True).apply(image))


def from_srgb(pixels: Pixels, profile: bytes | None, channels: int) -> Pixels:
    image, mode = as_image(pixels), MODES[channels]
    if profile is None:
        return np.atleast_3d(np.array(image.convert(mode)))
    return np.atleast_3d(np.array(_transform(profile, mode, to_srgb=False).apply(image)))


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
