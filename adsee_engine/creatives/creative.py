"""The record that every creative becomes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

IMAGE_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp", "GIF": ".gif"}
SUFFIXES = IMAGE_SUFFIXES | {"MP4": ".mp4", "WEBM": ".webm", "SWF": ".swf", "HTML5": ".zip"}
PICTURE_SUFFIXES = (*IMAGE_SUFFIXES.values(), ".jpeg", ".jfif", ".apng")
PAGE_SUFFIXES = (".html", ".htm")
KNOWN_SUFFIXES = frozenset({*SUFFIXES.values(), *PICTURE_SUFFIXES, *PAGE_SUFFIXES, ".mov", ".m4v"})
SUPPORTED = "a JPEG, PNG, WebP or GIF image, an MP4, MOV or WebM video, or a Flash or HTML5 banner"


@dataclass(frozen=True)
class RichMedia:
    """What a moving or scripted creative is made of. A still picture has none of it."""

    clips: int = 0
    shapes: int = 0
    fonts: int = 0
    buttons: int = 0
    images: int = 0
    seconds: float = 0.0
    audio: bool = False
    text: str = ""  # of its text elements, not of its pictures


@dataclass(frozen=True, eq=False)
class Creative:
    """A picture as a viewer sees it, with what is needed to write it back as it came.

    The pixels of an animation, a video or a banner are those of its cover: one telling moment.
    """

    pixels: Pixels  # H×W×3 upright sRGB, with transparency flattened on white
    alpha: Pixels | None  # H×W
    format: str  # a key of SUFFIXES
    frames: int
    profile: bytes | None  # the source's ICC profile
    native: Pixels  # H×W×C in the source's own colour space: grey, RGB or CMYK
    lossless: bool
    rich_media: RichMedia | None = None

    @property
    def width(self) -> int:
        return self.pixels.shape[1]

    @property
    def height(self) -> int:
        return self.pixels.shape[0]

    @property
    def still(self) -> bool:
        """Only a still picture can be edited. A Flash or HTML5 banner never is one."""
        return self.frames == 1 and self.format in IMAGE_SUFFIXES
