"""The kinds of TIFF that Pillow would misread."""

import io

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag

from adsee_engine.errors import InputError

_WHITE_IS_ZERO, _PREVIEW = 0, 1


def open_tiff(data: bytes) -> Image.Image:
    from PIL import TiffImagePlugin

    # Pillow's own reader scrambles 16-bit channels that are stored one after another.
    TiffImagePlugin.READ_LIBTIFF = True
    return Image.open(io.BytesIO(data), formats=["TIFF"])


def first_page(image: Image.Image, *, name: str) -> Image.Image:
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
