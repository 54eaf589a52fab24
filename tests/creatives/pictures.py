"""Pictures that Pillow cannot write, and a PNG writer that shares nothing with AdSEE's.

Those in files/ hold `quarters()`. They were written with pillow-heif and avifenc:
- turned.heic is to be turned clockwise, and has a second, black picture;
- icc.heic has `swapped_profile()`;
- deep.heic has 10 bits in Display P3, and its dark quarter has an alpha of 51;
- deep.avif has 10 bits in Display P3.
"""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import ImageCms

COLOURS = np.array([[(200, 100, 50), (60, 140, 90)], [(30, 30, 30), (128, 128, 128)]], np.uint8)
SRGB_CORNERS = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
ADOBE_CORNERS = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)


def stored(name):
    return (Path(__file__).with_name("files") / name).read_bytes()


def quarters():
    return COLOURS.repeat(16, axis=0).repeat(32, axis=1)


def middles(pixels):
    """The colour in the middle of each quarter."""
    height, width = pixels.shape[:2]
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


def swapped_profile():
    """sRGB with its red and blue primaries exchanged, so that ignoring it is plain to see."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


def gamma(value):
    return struct.pack(">I", round(value * 100_000))


def cicp(primaries, curve, full_range=1):
    return bytes([primaries, curve, 0, full_range])


def iccp(profile):
    return b"name\0\0" + zlib.compress(profile)


def png(values, **chunks):
    """From H×W×C, in 8 or 16 bits."""
    height, width, channels = values.shape
    colour_type = (0, 4, 2, 6)[channels - 1]
    header = struct.pack(">IIBB3x", width, height, 8 * values.itemsize, colour_type)
    lines = b"".join(b"\0" + row.astype(f">u{values.itemsize}").tobytes() for row in values)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(lines), "IEND": b""}
    named = [kind.encode() + body for kind, body in parts.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each))
        for each in named
    )
