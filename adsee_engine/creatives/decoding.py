"""Read a creative's bytes. The content decides the format, whatever the file is called."""

import io
import re
from pathlib import Path

import numpy as np

from adsee_engine.creatives import archives
from adsee_engine.creatives.creative import PAGE_SUFFIXES, Creative, RichMedia
from adsee_engine.creatives.flash.movie import SIGNATURES as FLASH_SIGNATURES
from adsee_engine.creatives.html5 import bundle
from adsee_engine.creatives.html5.decoding import decode_html5
from adsee_engine.creatives.images import decode_image, too_many_pixels
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_CREATIVE_BYTES, MAX_PIXELS

HEIF_BRANDS = (b"heic", b"heix", b"mif1", b"msf1", b"avif", b"avis")  # still images in an MP4 box
SOUND_TRACK = re.compile(rb"hdlr\0{4}(?:\0{4}|mhlr)soun|\x86[\x85-\x8f]A_(?:OPUS|VORBIS|AAC)")


def read_file(path: Path, *, name: str | None = None) -> bytes:
    """A creative's bytes, unless there are too many of them.

    An HTML5 banner is given as its folder, its page or its zip, and comes back as the same zip.
    """
    name = name or str(path)
    try:
        if path.is_dir() or path.suffix.lower() in PAGE_SUFFIXES:
            return bundle.from_path(path, name=name).packed()
        if path.stat().st_size > MAX_CREATIVE_BYTES:
            raise InputError(
                f"{name} is larger than the limit of {MAX_CREATIVE_BYTES // 10**6} MB. "
                "Save a smaller copy."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    is_zip = data.startswith(archives.SIGNATURE)
    return bundle.from_zip(data, name=name).packed() if is_zip else data


def decode(data: bytes, *, name: str) -> Creative:
    """Decode an image, or the cover of an animation, video or banner. `name` is for messages."""
    if data[4:8] == b"ftyp" and data[8:12] not in HEIF_BRANDS:
        return _decode_video(data, "MP4", name)
    if data.startswith(b"\x1a\x45\xdf\xa3"):
        return _decode_video(data, "WEBM", name)
    if data.startswith(archives.SIGNATURE):
        return decode_html5(data, name=name)
    if data.startswith(FLASH_SIGNATURES):
        from adsee_engine.creatives.flash.decoding import decode_flash  # it loads OpenCV

        return decode_flash(data, name=name)
    return decode_image(data, name=name)


def _decode_video(data: bytes, file_format: str, name: str) -> Creative:
    """The cover is the frame one second in, since many videos fade in from black."""
    import cv2

    stream = io.BytesIO(data)
    capture = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
    try:
        area = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if area > MAX_PIXELS:
            raise too_many_pixels(name)
        frames, rate = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS)
        capture.set(cv2.CAP_PROP_POS_FRAMES, max(0, min(rate, frames / 2)))
        found, frame = capture.read()
    finally:
        capture.release()
    if not found:
        raise InputError(f"{name} is a video that cannot be played. Import a cover image instead.")
    pixels, frames = np.ascontiguousarray(frame[..., ::-1]), max(frames, 2)
    seconds = frames / rate if rate > 0 else 0.0
    made_of = RichMedia(seconds=seconds, audio=bool(SOUND_TRACK.search(data)))
    return Creative(pixels, None, file_format, frames, None, pixels, False, made_of)
