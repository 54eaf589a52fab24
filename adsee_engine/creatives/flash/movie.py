"""Unpack a Flash file, and sort its tags. What they hold is read only when it is needed."""

import lzma
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from adsee_engine.creatives.flash.bits import TWIPS, Bits, Budget, Colour, DamagedError
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_BANNER_BYTES

# Tag codes. Where a tag has several versions, they are in order.
END, SHOW_FRAME, JPEG_TABLES, BACKGROUND, EDIT_TEXT, CLIP = 0, 1, 8, 9, 37, 39
SHAPES, MORPHS = (2, 22, 32, 83), (46, 84)
FONTS, FONT_CODES, TEXTS = (10, 48, 75, 91), (13, 62), (11, 33)
JPEGS, LOSSLESS = (6, 21, 35, 90), (20, 36)
BUTTONS, PLACE, REMOVE = (7, 34), (4, 26, 70), (5, 28)
SOUNDS = (14, 19)  # not a stream's header, which Flash writes into silent files too
DEFINITIONS = frozenset(
    {CLIP, EDIT_TEXT, *SHAPES, *MORPHS, *FONTS, *TEXTS, *JPEGS, *LOSSLESS, *BUTTONS}
)
ROOT = -1  # the main timeline, among the ids of clips


class Tag(NamedTuple):
    code: int
    data: memoryview


@dataclass
class Movie:
    version: int
    stage: tuple[int, ...]  # left, right, top and bottom, in twips
    rate: float  # frames a second
    frames: int
    budget: Budget
    background: Colour = (255, 255, 255, 255)
    audio: bool = False
    jpeg_tables: bytes = b""
    characters: dict[int, Tag] = field(default_factory=dict)  # by id, in the file's order
    font_codes: dict[int, Tag] = field(default_factory=dict)  # by the font's id
    timelines: dict[int, list[list[Tag]]] = field(default_factory=dict)  # each frame's changes

    @property
    def size(self) -> tuple[int, int]:
        left, right, top, bottom = self.stage
        return round((right - left) / TWIPS), round((bottom - top) / TWIPS)

    def defined(self, *codes: int) -> list[Tag]:
        return [tag for tag in self.characters.values() if tag.code in codes]

    def read(self, tag: Tag) -> Bits:
        return Bits(tag.data, self.budget)


def read_movie(data: bytes, *, name: str) -> Movie:
    bits = Bits(memoryview(unpack(data, name)), Budget())
    movie = Movie(data[3], bits.rectangle(), bits.number() / 256, bits.number(), bits.budget)
    _sort_tags(movie, bits, ROOT)
    return movie


def unpack(data: bytes, name: str) -> bytes:
    """No more is unpacked than the header states."""
    length = int.from_bytes(data[4:8], "little") - 8
    if length > MAX_BANNER_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {MAX_BANNER_BYTES // 10**6} MB for a banner."
        )
    if length <= 0:
        raise DamagedError("its header gives no length")
    try:
        if data.startswith(b"CWS"):
            body = zlib.decompressobj().decompress(data[8:], length)
        elif data.startswith(b"ZWS"):
            # The stated window could be 4 GB, but no match reaches past the start of the file.
            window = min(int.from_bytes(data[13:17], "little"), length).to_bytes(4, "little")
            stream = data[12:13] + window + b"\xff" * 8 + data[17:]
            body = lzma.LZMADecompressor(lzma.FORMAT_ALONE).decompress(stream, length)
        else:
            body = data[8 : 8 + length]
    except (zlib.error, lzma.LZMAError) as error:
        raise DamagedError(error) from error
    # Some tools overstate the length, so a file that closes with an end tag passes as whole.
    if len(body) < length and not body.endswith(b"\x40\0\0\0"):
        raise DamagedError(f"it has {len(body):,} of {length:,} bytes")
    return body


def _tags(bits: Bits) -> Iterator[Tag]:
    while bits.bytes_left >= 2:
        code, length = divmod(bits.number(), 64)
        if code == END:
            return
        bits.budget.spend(4)
        yield Tag(code, bits.take(bits.number(4) if length == 63 else length))


def _sort_tags(movie: Movie, bits: Bits, timeline: int) -> None:
    frames: list[list[Tag]] = [[]]
    for tag in _tags(bits):
        if tag.code == SHOW_FRAME:
            frames.append([])
        elif tag.code in PLACE or tag.code in REMOVE:
            frames[-1].append(tag)
        elif tag.code in SOUNDS:
            movie.audio = True
        elif timeline == ROOT and len(tag.data) >= 2:  # a clip may define nothing
            _define(movie, tag)
    movie.timelines[timeline] = frames[:-1] or frames


def _define(movie: Movie, tag: Tag) -> None:
    bits = movie.read(tag)
    if tag.code == BACKGROUND:
        movie.background = bits.colour(alpha=False)
    elif tag.code == JPEG_TABLES:
        movie.jpeg_tables = bits.rest()
    elif tag.code in FONT_CODES:
        movie.font_codes[bits.number()] = Tag(tag.code, tag.data[2:])
    elif tag.code in DEFINITIONS and (character := bits.number()) not in movie.characters:
        movie.characters[character] = Tag(tag.code, tag.data[2:])
        if tag.code == CLIP:
            _sort_tags(movie, bits.at(2), character)  # past its number of frames
