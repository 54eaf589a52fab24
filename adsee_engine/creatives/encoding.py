"""Write edited pixels back as a file like the original: same colour space, same transparency."""

import io
from pathlib import PurePath
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin

from adsee_engine.creatives import colour
from adsee_engine.creatives.creative import IMAGE_SUFFIXES, Creative, Pixels
from adsee_engine.errors import InputError

BEST_QUALITY = 95
THUMBNAIL_SIDE = 480


def format_for(path: PurePath) -> str:
    """The image format that a file's name asks for."""
    found = Image.registered_extensions().get(path.suffix.lower())
    if found not in IMAGE_SUFFIXES:
        raise InputError(f"{path} must end in one of {', '.join(IMAGE_SUFFIXES.values())}.")
    return found


def encode(
    original: Creative,
    pixels: Pixels,
    *,
    format: str = "PNG",
    quality: int | None = None,
    xmp: bytes | None = None,
) -> bytes:
    """Encode `pixels`, an edit of `original.pixels`, with no metadata but the profile and `xmp`.

    In PNG, and in WebP from a lossless original, pixels that were not edited decode exactly as
    before. Where the format cannot hold the original's colour space, the file is sRGB.
    A `quality` from 1 to 100 trades detail for size, in every format but GIF.
    """
    values, profile = _in_native_space(original, pixels), original.profile
    channels = values.shape[2]
    if (channels == 4 and format != "JPEG") or (channels == 1 and format == "WEBP"):
        values, profile = colour.to_srgb(values, profile), None
    if format == "GIF" or (format == "JPEG" and original.alpha is not None):
        values, profile = colour.to_srgb(values, profile), None
    if format == "JPEG":
        values = colour.on_white(values, original.alpha)
    if format == "PNG" and quality:
        step = max(1, (100 - quality) // 6)  # fewer levels compress better, and err by half a step
        values = np.minimum(np.rint(values / step) * step, 255).astype(np.uint8)
    image = colour.as_image(values)
    if original.alpha is not None and format != "JPEG":
        image.putalpha(Image.fromarray(original.alpha))
    file = io.BytesIO()
    image.save(file, format, icc_profile=profile, **_options(original, format, quality, xmp))
    return file.getvalue()


def thumbnail(pixels: Pixels, *, side: int = THUMBNAIL_SIDE) -> bytes:
    """A JPEG for the screen, whose longer side is at most `side`."""
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    file = io.BytesIO()
    image.save(file, "JPEG", quality=85 if side <= THUMBNAIL_SIDE else BEST_QUALITY)
    return file.getvalue()


def _in_native_space(original: Creative, pixels: Pixels) -> Pixels:
    """Add the change to the original's own values, so colours outside sRGB are not clipped."""
    changed = (pixels != original.pixels).any(axis=2)
    if original.alpha is not None:
        changed &= original.alpha > 0
    values = original.native.copy()
    if not changed.any():
        return values
    stored = values[changed][None]  # 1×N×C
    before = colour.to_srgb(stored, original.profile)
    change = pixels[changed].astype(np.float32) - original.pixels[changed]
    if original.alpha is not None:
        change *= 255 / original.alpha[changed][:, None]  # undoes the flattening
    after = np.clip(np.rint(before + change), 0, 255).astype(np.uint8)
    start, end = (
        colour.from_srgb(side, original.profile, stored.shape[2]).astype(np.int16)
        for side in (before, after)
    )
    values[changed] = np.clip(stored + end - start, 0, 255)[0]
    return values


def _options(
    original: Creative, format: str, quality: int | None, xmp: bytes | None
) -> dict[str, Any]:
    level = quality or BEST_QUALITY
    if format == "JPEG":
        subsampling = "4:4:4" if level >= 90 else "4:2:0"
        return {"quality": level, "subsampling": subsampling, "optimize": True, "xmp": xmp}
    if format == "WEBP":
        lossless = original.lossless and quality is None
        return {"quality": level, "lossless": lossless, "exact": True, "xmp": xmp or b""}
    if format == "PNG" and xmp:
        chunks = PngImagePlugin.PngInfo()
        chunks.add_itxt("XML:com.adobe.xmp", xmp.decode())
        return {"pnginfo": chunks}
    return {}
