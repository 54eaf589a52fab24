"""Read a creative's bytes. The content decides the format, whatever the file is called."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from adsee_engine.creatives import colour
from adsee_engine.creatives.creative import IMAGE_SUFFIXES, Creative
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_CREATIVE_BYTES, MAX_PIXELS

HEIF_BRANDS = (b"heic", b"heix", b"mif1", b"msf1", b"avif", b"avis")  # still images in an MP4 box


def read_file(path: Path, *, name: str | None = None) -> bytes:
    """A creative's bytes, unless there are too many of them."""
    try:
        if path.stat().st_size > MAX_CREATIVE_BYTES:
            raise InputError(
                f"{name or path} is larger than the limit of {MAX_CREATIVE_BYTES // 10**6} MB. "
                "Save a smaller copy."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{name or path} cannot be read: {error.strerror}.") from error


def decode(data: bytes, *, name: str) -> Creative:
    """Decode an image, or a video's cover frame. `name` is for messages."""
    if data[4:8] == b"ftyp" and data[8:12] not in HEIF_BRANDS:
        return _decode_video(data, "MP4", name)
    if data.startswith(b"\x1a\x45\xdf\xa3"):
        return _decode_video(data, "WEBM", name)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=list(IMAGE_SUFFIXES))
        if image.width * image.height > MAX_PIXELS:
            raise _too_many_pixels(name)
        return _decode_image(image, data)
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name} is not a JPEG, PNG, WebP or GIF image, or an MP4, MOV or WebM video. "
            "Save it as one of those."
        ) from error
    except Image.DecompressionBombError as error:
        raise _too_many_pixels(name) from error
    except (OSError, SyntaxError, ValueError, EOFError, IndexError) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Save it again.") from error


def _too_many_pixels(name: str) -> InputError:
    return InputError(
        f"{name} has more than the limit of {MAX_PIXELS // 10**6} million pixels. "
        "Save a smaller copy."
    )


def _decode_image(image: Image.Image, data: bytes) -> Creative:
    # Phones save JPEGs with a second, hidden picture, which Pillow calls MPO.
    file_format = "JPEG" if image.format == "MPO" else str(image.format)
    frames = 1 if file_format == "JPEG" else getattr(image, "n_frames", 1)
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
    )


def _is_lossless_webp(data: bytes) -> bool:
    offset = 12  # the first RIFF chunk
    while (tag := data[offset : offset + 4]) not in (b"VP8L", b"VP8 ", b""):
        size = int.from_bytes(data[offset + 4 : offset + 8], "little")
        offset += 8 + size + size % 2
    return tag == b"VP8L"


def _decode_video(data: bytes, file_format: str, name: str) -> Creative:
    """The cover is the frame one second in, since many videos fade in from black."""
    import cv2

    stream = io.BytesIO(data)
    capture = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
    try:
        area = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if area > MAX_PIXELS:
            raise _too_many_pixels(name)
        frames = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        capture.set(cv2.CAP_PROP_POS_FRAMES, max(0, min(capture.get(cv2.CAP_PROP_FPS), frames / 2)))
        found, frame = capture.read()
    finally:
        capture.release()
    if not found:
        raise InputError(f"{name} is a video that cannot be played. Import a cover image instead.")
    pixels = np.ascontiguousarray(frame[..., ::-1])
    return Creative(pixels, None, file_format, max(frames, 2), None, pixels, lossless=False)
