"""The one picture that stands for a moving creative."""

import numpy as np
from PIL import Image

from adsee_engine.creatives.creative import Creative, RichMedia
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_BANNER_PIXELS

JUDGED_SIDE = 200  # small enough that dithering averages out
BLANK = 0.05  # a `detail` below this is a plain ground, with at most a border


def detail(image: Image.Image) -> float:
    """How much there is to see: the mean step in grey between neighbours, inside any border."""
    small = image.convert("LA").reduce(max(1, max(image.size) // JUDGED_SIDE))
    grey, alpha = np.moveaxis(np.asarray(small, np.float32), 2, 0)
    seen = ((255 - grey) * alpha / 255)[2:-2, 2:-2]
    steps = sum(np.abs(np.diff(seen, axis=axis)).sum() for axis in (0, 1))
    return float(steps / max(seen.size, 1))


def check_size(size: tuple[int, int], *, name: str) -> None:
    if min(size) < 1 or size[0] * size[1] > MAX_BANNER_PIXELS:
        raise InputError(
            f"{name} declares a size of {size[0]}×{size[1]}. A banner must have at least one "
            f"pixel, and no more than the limit of {MAX_BANNER_PIXELS // 10**6} million pixels."
        )


def laid_over(ground: Image.Image, picture: Image.Image) -> Image.Image:
    """`picture` in the middle of `ground`, as large as fits."""
    scale = min(ground.width / picture.width, ground.height / picture.height)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    fitted, result = picture.convert("RGBA").resize(size), ground.convert("RGB")
    result.paste(fitted, ((ground.width - size[0]) // 2, (ground.height - size[1]) // 2), fitted)
    return result


def as_creative(cover: Image.Image, format: str, frames: int, made_of: RichMedia) -> Creative:
    pixels = np.array(cover.convert("RGB"))
    return Creative(pixels, None, format, frames, None, pixels, lossless=True, rich_media=made_of)
