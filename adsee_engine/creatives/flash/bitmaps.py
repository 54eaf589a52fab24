"""The pictures inside a Flash file."""

import zlib

import numpy as np
from PIL import Image

from adsee_engine.creatives.flash.bits import Bits, DamagedError
from adsee_engine.creatives.flash.movie import JPEGS, LOSSLESS, Movie, Tag
from adsee_engine.creatives.images import UnreadableImageError, open_image, too_many_pixels
from adsee_engine.limits import MAX_PIXELS

PIXELS_A_STEP = 30
START, STOP = b"\xff\xd8", b"\xff\xd9"  # of a JPEG
INDEXED, FIFTEEN_BIT, FULL_COLOUR = 3, 4, 5


def read_bitmap(movie: Movie, tag: Tag, *, name: str) -> Image.Image:
    """In mode RGBa: Flash stores colours already multiplied by their opacity."""
    bits = movie.read(tag)
    if tag.code in LOSSLESS:
        return _lossless(bits, alpha=tag.code == LOSSLESS[1], name=name)
    version, opacity = JPEGS.index(tag.code) + 1, b""
    if version <= 2:
        data = movie.jpeg_tables * (version == 1) + bits.rest()
    else:
        length = bits.number(4)
        bits.take(2 if version == 4 else 0)  # a deblocking strength
        data, opacity = bytes(bits.take(length)), bits.rest()
    bits.budget.spend(len(data) / PIXELS_A_STEP)
    try:
        with open_image(_one_stream(data), name=f"A picture in {name}") as stored:
            bits.budget.spend(stored.width * stored.height / PIXELS_A_STEP)
            image = stored.convert("RGBA").convert("RGBa")
    except UnreadableImageError as error:
        raise DamagedError(error) from error
    if not opacity or stored.format != "JPEG":  # these tags may also hold a PNG or a GIF
        return image
    alpha = _inflate(opacity, image.width * image.height).reshape(image.height, image.width, 1)
    return _as_image(np.minimum(np.asarray(image), alpha))


def _one_stream(data: bytes) -> bytes:
    """Flash closes a JPEG after its tables and opens it again, and may begin with a stray close."""
    if not data.startswith((START, STOP)):
        return data
    return START + data.replace(STOP + START, b"").removeprefix(START).removeprefix(START)


def _lossless(bits: Bits, *, alpha: bool, name: str) -> Image.Image:
    kind, width, height = bits.number(1), bits.number(), bits.number()
    if width * height > MAX_PIXELS:
        raise too_many_pixels(f"A picture in {name}")
    if kind not in (INDEXED, FIFTEEN_BIT, FULL_COLOUR) or not width * height:
        raise DamagedError("a picture is empty or of an unknown kind")
    bits.budget.spend(width * height / PIXELS_A_STEP)
    channels, pixel_bytes = 3 + alpha, {INDEXED: 1, FIFTEEN_BIT: 2, FULL_COLOUR: 4}[kind]
    table_bytes = (bits.number(1) + 1) * channels if kind == INDEXED else 0
    row_bytes = -(-width * pixel_bytes // 4) * 4
    values = _inflate(bits.rest(), table_bytes + height * row_bytes)
    rows = values[table_bytes:].reshape(height, row_bytes)[:, : width * pixel_bytes]
    pixels = np.full((height, width, 4), 255, np.uint8)
    if kind == INDEXED:
        table = values[:table_bytes].reshape(-1, channels)
        pixels[..., :channels] = np.pad(table, ((0, 256 - len(table)), (0, 0)))[rows]
    elif kind == FIFTEEN_BIT:
        packed = rows.copy().view(">u2")
        for channel, shift in enumerate((10, 5, 0)):
            pixels[..., channel] = (packed >> shift & 31) * 255 // 31
    else:
        pixels[..., :channels] = rows.reshape(height, width, 4)[..., [1, 2, 3, 0][:channels]]
    return _as_image(pixels)


def _as_image(pixels: np.ndarray) -> Image.Image:
    return Image.frombytes("RGBa", pixels.shape[1::-1], pixels.tobytes())


def _inflate(data: bytes, size: int) -> np.ndarray:
    try:
        values = zlib.decompressobj().decompress(data, size)
    except zlib.error as error:
        raise DamagedError(error) from error
    if len(values) < size:
        raise DamagedError("a picture ends early")
    return np.frombuffer(values, np.uint8)
