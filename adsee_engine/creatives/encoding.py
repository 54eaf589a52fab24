"""Write edited pixels back as a file like the original: same colour space, same transparency."""

import io
from pathlib import PurePath
from typing import Any

import numpy as np
from PIL import Image

from adsee_engine.creatives import colour, png
from adsee_engine.creatives.creative import WEB_SUFFIXES, Chunk, Creative, Pixels, Profile
from adsee_engine.creatives.spaces import StatedSpace
from adsee_engine.errors import InputError

BEST_QUALITY = 95
THUMBNAIL_SIDE = 480
HIGHLIGHT = np.array([255, 176, 0], dtype=np.float32)
FULL_HIGHLIGHT_AT = 40  # levels out of 255


def format_for(path: PurePath) -> str:
    """The image format that a file's name asks for."""
    found = Image.registered_extensions().get(path.suffix.lower())
    if found not in WEB_SUFFIXES:
        raise InputError(f"{path} must end in one of {', '.join(WEB_SUFFIXES.values())}.")
    return found


def encode(
    original: Creative,
    pixels: Pixels,
    *,
    format: str = "PNG",
    quality: int | None = None,
    xmp: bytes | None = None,
    is_for_upload: bool = False,
) -> bytes:
    """Encode `pixels`, an edit of `original.pixels`, with no metadata but its colours and `xmp`.

    In PNG, and in WebP from a lossless original, pixels that were not edited decode exactly as
    before. Where the format cannot hold the original's colour space, the file is sRGB.
    A `quality` from 1 to 100 trades detail for size, in every format but GIF.
    Only a PNG with no `quality` keeps 16 bits. One for upload takes three times as long to pack,
    and is about 6% smaller.
    """
    values, profile = _in_native_space(original, pixels), original.profile
    if not _can_hold(original, format, quality):
        values, profile = colour.to_srgb(values, profile), None
    if format == "PNG":
        chunks = _colour_chunks(original, profile) + ([png.xmp_chunk(xmp)] if xmp else [])
        bare = _bare_png(original, values, quality, effort=6 if is_for_upload else 3)
        return png.with_chunks(bare, chunks)
    values = colour.in_8_bits(values)
    if format == "JPEG":
        image = colour.as_image(colour.on_white(values, original.alpha))
    else:
        image = _with_alpha(values, original.alpha)
    return _saved(image, format, icc_profile=profile, **_options(original, format, quality, xmp))


def quick_png(creative: Creative) -> bytes:
    """It looks exactly as a stored edit does outside the edit, and is packed in a hurry."""
    values, profile = creative.native, creative.profile
    if not _can_hold(creative, "PNG", None):
        values, profile = colour.to_srgb(values, profile), None
    bare = _saved(_with_alpha(colour.in_8_bits(values), creative.alpha), "PNG", compress_level=1)
    return png.with_chunks(bare, _colour_chunks(creative, profile))


def thumbnail(pixels: Pixels, *, side: int = THUMBNAIL_SIDE) -> bytes:
    """A JPEG for the screen, whose longer side is at most `side`."""
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    return _saved(image, "JPEG", quality=85 if side <= THUMBNAIL_SIDE else BEST_QUALITY)


def _can_hold(original: Creative, format: str, quality: int | None) -> bool:
    """Whether the file can stay in the original's colour space."""
    channels = original.native.shape[2]
    if isinstance(original.profile, StatedSpace):
        return format == "PNG" and not quality  # fewer levels of linear light would band
    if channels == 4:
        return format == original.format == "JPEG"  # few ad platforms take CMYK
    if format == "JPEG":
        return original.alpha is None
    return format == "PNG" or (format == "WEBP" and channels == 3)


def _colour_chunks(original: Creative, profile: Profile) -> list[Chunk]:
    """A PNG's own are copied, so that even a viewer which reads them otherwise sees no change."""
    if original.colour_chunks and profile == original.profile:
        return list(original.colour_chunks)
    return [png.profile_chunk(profile)] if isinstance(profile, bytes) else []


def _bare_png(original: Creative, values: np.ndarray, quality: int | None, *, effort: int) -> bytes:
    if quality:
        step = max(1, (100 - quality) // 6)  # fewer levels compress better, and err by half a step
        values = np.minimum(np.rint(colour.in_8_bits(values) / step) * step, 255).astype(np.uint8)
    if values.itemsize == 1:
        return _saved(_with_alpha(values, original.alpha), "PNG", compress_level=effort)
    alpha = original.deep_alpha
    return png.write_deep(values if alpha is None else np.dstack([values, alpha]))


def _with_alpha(values: Pixels, alpha: Pixels | None) -> Image.Image:
    image = colour.as_image(values)
    if alpha is not None:
        image.putalpha(Image.fromarray(alpha))
    return image


def _saved(image: Image.Image, format: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def _in_native_space(original: Creative, pixels: Pixels) -> np.ndarray:
    """Add the change to the original's own values, so colours outside sRGB are not clipped."""
    is_plain = original.profile is None and original.alpha is None
    if is_plain and original.native.dtype == np.uint8 and original.native.shape == pixels.shape:
        return pixels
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
    start, end = (colour.from_srgb(side, original.profile, like=stored) for side in (before, after))
    values[changed] = np.clip(np.rint(stored + (end - start)), 0, np.iinfo(stored.dtype).max)[0]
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
    return {}


def difference_map(before: Pixels, after: Pixels) -> Pixels:
    """`before` in dim grey, glowing where `after` differs. Even a change of one level shows."""
    change = np.abs(after.astype(np.int16) - before).max(axis=2, keepdims=True)
    glow = np.sqrt(np.minimum(change / np.float32(FULL_HIGHLIGHT_AT), 1))
    grey = before.mean(axis=2, keepdims=True, dtype=np.float32) * 0.35
    return (grey * (1 - glow) + HIGHLIGHT * glow).astype(np.uint8)
