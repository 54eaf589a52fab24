"""JPEG, PNG, WebP and GIF, still or animated."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from adsee_engine.creatives import colour
from adsee_engine.creatives.cover import detail
from adsee_engine.creatives.creative import IMAGE_SUFFIXES, SUPPORTED, Creative, RichMedia
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_ANIMATION_FRAMES, MAX_ANIMATION_PIXELS, MAX_PIXELS

# Browsers show a frame that asks for 10 ms or less for 100 ms.
SHORTEST_MS, INSTEAD_MS = 10, 100
LONG_ENOUGH_MS = 1000  # for a frame to be taken in


class UnreadableImageError(InputError):
    """Damaged, or no image at all. A banner is drawn without it, as a browser would."""


@contextmanager
def open_image(data: bytes, *, name: str) -> Iterator[Image.Image]:
    """Only the header has been read. A fault that shows later in the block is reported too."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=list(IMAGE_SUFFIXES))
        if image.width * image.height > MAX_PIXELS:
            raise too_many_pixels(name)
        yield image
    except UnidentifiedImageError as error:
        raise UnreadableImageError(
            f"{name} is not {SUPPORTED}. Save it as one of those."
        ) from error
    except Image.DecompressionBombError as error:
        raise too_many_pixels(name) from error
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error) as error:
        raise UnreadableImageError(
            f"{name} is damaged or cut short ({error}). Save it again."
        ) from error


def too_many_pixels(name: str) -> InputError:
    return InputError(
        f"{name} has more than the limit of {MAX_PIXELS // 10**6} million pixels. "
        "Save a smaller copy."
    )


def decode_image(data: bytes, *, name: str) -> Creative:
    with open_image(data, name=name) as image:
        # Phones save JPEGs with a second, hidden picture, which Pillow calls MPO.
        file_format = "JPEG" if image.format == "MPO" else str(image.format)
        frames, rich_media = 1, None
        if file_format != "JPEG" and getattr(image, "is_animated", False):
            image, frames, rich_media = _play(image, name)
        image = ImageOps.exif_transpose(image)
        embedded = image.info.get("icc_profile")
        if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
        alpha = None
        if image.has_transparency_data:
            image = image.convert(f"{mode}A")
            alpha = np.array(image.getchannel("A"))
        native = np.atleast_3d(np.array(image.convert(mode)))
    profile = colour.usable_profile(embedded, mode)
    return Creative(
        pixels=colour.on_white(colour.to_srgb(native, profile), alpha),
        alpha=alpha,
        format=file_format,
        frames=frames,
        profile=profile,
        native=native,
        lossless=_is_lossless_webp(data) if file_format == "WEBP" else file_format != "JPEG",
        rich_media=rich_media,
    )


def _play(image: Image.Image, name: str) -> tuple[Image.Image, int, RichMedia]:
    """An animation's cover, its number of frames, and what it is made of."""
    end = getattr(image, "n_frames", 1)
    first = int(image.info.get("default_image", False))  # an APNG's stand-in is no frame
    cover, best, total_ms, pictures = image, -1.0, 0.0, set()
    for frame in range(first, end):
        image.seek(frame)
        area = image.width * image.height  # a GIF's frame can enlarge it
        if area > MAX_PIXELS:
            raise too_many_pixels(name)
        if end > MAX_ANIMATION_FRAMES or end * area > MAX_ANIMATION_PIXELS:
            raise InputError(
                f"{name} has more than the limit of {MAX_ANIMATION_FRAMES:,} frames, or of "
                f"{MAX_ANIMATION_PIXELS // 10**9} billion pixels in all. Save a shorter copy."
            )
        shown = image.convert("RGBA")
        asked_ms = image.info.get("duration", 0)
        shown_ms = asked_ms if asked_ms > SHORTEST_MS else INSTEAD_MS
        total_ms += shown_ms
        pictures.add(zlib.crc32(shown.tobytes()))
        if (worth := detail(shown) * min(shown_ms, LONG_ENOUGH_MS)) > best:
            cover, best = image.copy(), worth
    return cover, max(end - first, 2), RichMedia(images=len(pictures), seconds=total_ms / 1000)


def _is_lossless_webp(data: bytes) -> bool:
    offset = 12  # the first RIFF chunk
    while (tag := data[offset : offset + 4]) not in (b"VP8L", b"VP8 ", b""):
        size = int.from_bytes(data[offset + 4 : offset + 8], "little")
        offset += 8 + size + size % 2
    return tag == b"VP8L"
