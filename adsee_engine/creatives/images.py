"""Pictures, still or animated."""

import io
import json
import re
import struct
import subprocess
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from adsee_engine.creatives import colour, png, spaces
from adsee_engine.creatives.cover import detail
from adsee_engine.creatives.creative import (
    SUPPORTED,
    WEB_SUFFIXES,
    Creative,
    RichMedia,
    signature_of,
)
from adsee_engine.creatives.spaces import SRGB, StatedSpace
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_ANIMATION_FRAMES, MAX_ANIMATION_PIXELS, MAX_PIXELS

# Browsers show a frame that asks for 10 ms or less for 100 ms.
SHORTEST_MS, INSTEAD_MS = 10, 100
LONG_ENOUGH_MS = 1000  # for a frame to be taken in
ANIMATED = ("PNG", "WEBP", "GIF", "AVIF")  # in the others, further pictures are pages or extras
LOSSLESS = ("PNG", "GIF", "TIFF")
MIRRORED_AXES = {2: (1,), 3: (0, 1), 4: (0,), 6: (1,), 7: (0, 1), 8: (0,)}  # by EXIF orientation
# The AVIF decoder raises RuntimeError, and a TIFF's tag of the wrong type TypeError.
DAMAGE = (
    *(OSError, SyntaxError, ValueError, EOFError, LookupError, ArithmeticError),
    *(RuntimeError, TypeError, struct.error),
)
_WHITE_IS_ZERO, _PREVIEW = 0, 1
_SPACE = "stated_space"  # in the info of an AVIF or HEIC, whose one container states it
_HEIC_SCRIPT = Path(__file__).with_name("heic_script.py")
_HEIC_SECONDS = 120
_CODES = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)


class UnreadableImageError(InputError):
    """Damaged, or no image at all. A banner is drawn without it, as a browser would."""


def _open_for_web(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=list(WEB_SUFFIXES))


@contextmanager
def open_image(
    data: bytes, *, name: str, opener: Callable[[bytes], Image.Image] = _open_for_web
) -> Iterator[Image.Image]:
    """Only the header has been read. A fault that shows later in the block is reported too."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = opener(data)
        if image.width * image.height > MAX_PIXELS:
            raise too_many_pixels(name)
        yield image
    except UnidentifiedImageError as error:
        fault = f"is not {SUPPORTED}. Save it as one of those."
        if signature_of(data):
            fault = "is damaged or cut short, or of a rare kind. Save it again, as a JPEG or PNG."
        raise UnreadableImageError(f"{name} {fault}") from error
    except Image.DecompressionBombError as error:
        raise too_many_pixels(name) from error
    except DAMAGE as error:
        raise UnreadableImageError(
            f"{name} is damaged or cut short ({str(error).strip()}). Save it again."
        ) from error


def too_many_pixels(name: str, limit: int = MAX_PIXELS) -> InputError:
    return InputError(
        f"{name} has more than the limit of {limit // 10**6} million pixels. Save a smaller copy."
    )


def decode_image(data: bytes, *, name: str) -> Creative:
    openers = {"AVIF": _open_avif, "HEIC": _open_heic, "TIFF": _open_tiff}
    opener = openers.get(signature_of(data) or "", _open_for_web)
    with open_image(data, name=name, opener=opener) as image:
        # Phones save JPEGs with a second, hidden picture, which Pillow calls MPO.
        file_format = "JPEG" if image.format == "MPO" else str(image.format)
        embedded, frames, rich_media = image.info.get("icc_profile"), 1, None
        space = image.info.get(_SPACE) if file_format in ("AVIF", "HEIC") else None
        if file_format in ANIMATED and getattr(image, "is_animated", False):
            image, frames, rich_media = _play(image, name)
        elif file_format == "TIFF":
            image = _first_page(image, name=name)
        image.load()
        deep = file_format == "PNG" and frames == 1 and png.is_deep(data)
        native, own_alpha = png.read_deep(data) if deep else _channels(image)
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        native = _upright(native, orientation)
        own_alpha = None if own_alpha is None else _upright(own_alpha, orientation)
    embedded = colour.usable_profile(embedded, colour.MODES[native.shape[2]])
    chunks = png.colour_chunks(data) if file_format == "PNG" else ()
    profile = png.profile_of(chunks, embedded)
    if space and not profile:
        native = space.to_srgb(native)  # a JPEG, which it is exported as, could not state the space
    alpha = None if own_alpha is None else colour.in_8_bits(own_alpha)
    lossless = _is_lossless_webp(data) if file_format == "WEBP" else file_format in LOSSLESS
    return Creative(
        pixels=colour.on_white(colour.to_srgb(native, profile), alpha),
        alpha=alpha,
        format=file_format,
        frames=frames,
        profile=profile,
        native=native,
        lossless=lossless,
        rich_media=rich_media,
        deep_alpha=own_alpha if deep else None,
        colour_chunks=chunks,
    )


def _channels(image: Image.Image) -> tuple[np.ndarray, np.ndarray | None]:
    """Its colours, as grey, RGB or CMYK, and its alpha."""
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
        image = Image.fromarray(colour.in_8_bits(np.asarray(image)))
    mode = {"1": "L", "L": "L", "LA": "L", "La": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    alpha = None
    if image.has_transparency_data:
        image = image.convert(f"{mode}A")
        alpha = np.array(image.getchannel("A"))
    return np.atleast_3d(np.array(image.convert(mode))), alpha


def _upright(values: np.ndarray, orientation: int) -> np.ndarray:
    turned = values.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else values
    return np.ascontiguousarray(np.flip(turned, MIRRORED_AXES.get(orientation, ())))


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


def _open_tiff(data: bytes) -> Image.Image:
    from PIL import TiffImagePlugin

    # Pillow's own reader scrambles 16-bit channels that are stored one after another.
    TiffImagePlugin.READ_LIBTIFF = True
    return Image.open(io.BytesIO(data), formats=["TIFF"])


def _first_page(image: Image.Image, *, name: str) -> Image.Image:
    tags = image.getexif()
    if tags.get(Tag.NewSubfileType) == _PREVIEW:
        raise InputError(
            f"{name} starts with a small preview, as a camera's raw file does. "
            "Export the picture as a JPEG or PNG."
        )
    if image.mode in ("I", "F"):
        raise InputError(
            f"{name} holds signed or 32-bit numbers, which have no agreed white. "
            "Save it with 8 or 16 bits a channel."
        )
    if not image.mode.startswith("I;16"):
        return image
    grey = (np.asarray(image) >> (4 if tags.get(Tag.BitsPerSample) == 12 else 8)).astype(np.uint8)
    inverted = tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO
    return Image.fromarray(~grey if inverted else grey)


def _open_avif(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=["AVIF"])
    # Pillow does not report these. Encoders write the main picture's ahead of any other's.
    if codes := _CODES.search(data):
        image.info[_SPACE] = _stated_space(*map(ord, codes.groups()))
    return image


def _open_heic(data: bytes) -> Image.Image:
    command = [sys.executable, "-P", str(_HEIC_SCRIPT), str(MAX_PIXELS)]
    try:
        written = subprocess.run(
            command, input=data, capture_output=True, timeout=_HEIC_SECONDS, check=True
        ).stdout
    except subprocess.SubprocessError as error:
        raise ValueError("the HEIC decoder could not read it") from error
    line, _, pixels = written.partition(b"\n")
    if not pixels:
        raise Image.DecompressionBombError
    answer = json.loads(line)
    image = Image.frombytes(answer["mode"], answer["size"], pixels)
    image.format = "HEIC"
    image.info["icc_profile"] = bytes.fromhex(answer["profile"])
    image.info[_SPACE] = _stated_space(*answer["codes"])
    return image


def _stated_space(primaries: int, curve: int) -> StatedSpace | None:
    # Here, though not in a PNG, Chromium shows a video's curve as sRGB's.
    if curve not in spaces.CURVES or curve in spaces.VIDEO_CURVES:
        curve = spaces.SRGB_CURVE
    space = StatedSpace(spaces.PRIMARIES.get(primaries, SRGB.primaries), spaces.CURVES[curve])
    return None if space == SRGB else space
