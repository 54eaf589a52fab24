"""The record that every creative becomes, and the first bytes by which each kind is known."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adsee_engine.creatives.spaces import StatedSpace

Pixels = NDArray[np.uint8]
Profile = bytes | StatedSpace | None  # an ICC profile, or numbers in its place; None is sRGB
Chunk = tuple[bytes, bytes]  # of a PNG: its kind and its content
# The formats that every browser shows, and the only ones that are written.
WEB_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp", "GIF": ".gif"}
IMAGE_SUFFIXES = WEB_SUFFIXES | {"AVIF": ".avif", "HEIC": ".heic", "TIFF": ".tif"}
VIDEO_SUFFIXES = {"MP4": ".mp4", "WEBM": ".webm"}  # a MOV is an MP4 by another name
SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES | {"SWF": ".swf", "HTML5": ".zip"}
PICTURE_SUFFIXES = (*WEB_SUFFIXES.values(), ".jpeg", ".jfif", ".apng")  # in a banner
PAGE_SUFFIXES = (".html", ".htm")
KNOWN_SUFFIXES = frozenset(
    {*SUFFIXES.values(), *PICTURE_SUFFIXES, *PAGE_SUFFIXES}
    | {".heif", ".hif", ".tiff", ".mov", ".m4v"}
)
SUPPORTED = (
    "a JPEG, PNG, WebP, GIF, AVIF, HEIC or TIFF image, an MP4, MOV or WebM video, "
    "or a Flash or HTML5 banner"
)
_HEAD_BYTES = 64
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(?:m[is]f1(?:....){1,10})?avi[fs]",  # a general brand may come first
    "HEIC": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "MP4": rb"....ftyp|\0...(?:moov|mdat|wide)",  # an old MOV has no brand
    "WEBM": rb"\x1a\x45\xdf\xa3",
    "SWF": rb"[FCZ]WS.{0,4}[\0-\x08\x0e-\x1f]",  # text can start with the letters alone
    "ZIP": rb"PK\x03\x04",
}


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
    profile: Profile  # what the native values mean
    native: np.ndarray  # H×W×C in the source's own colour space: grey, RGB or CMYK; 8 or 16 bits
    lossless: bool
    rich_media: RichMedia | None = None
    deep_alpha: NDArray[np.uint16] | None = None  # H×W, beside 16-bit native values
    colour_chunks: tuple[Chunk, ...] = ()  # a PNG's, as they came

    @classmethod
    def of(cls, pixels: Pixels, alpha: Pixels | None = None) -> "Creative":
        """A still picture in sRGB, which came from no file."""
        return cls(pixels, alpha, "PNG", 1, None, pixels, lossless=True)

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

    def has_colours_of(self, other: "Creative") -> bool:
        """Whether the same native values would look the same in both."""
        return self.profile == other.profile and (self.alpha is None) == (other.alpha is None)


def signature_of(data: bytes) -> str | None:
    found = (name for name, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return next(found, None)


def is_video(data: bytes) -> bool:
    return signature_of(data) in VIDEO_SUFFIXES


def signature_in(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return signature_of(file.read(_HEAD_BYTES))
    except OSError:  # reported when the file itself is read
        return None
