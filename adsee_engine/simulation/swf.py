"""Just enough of Flash's format to write a banner. Sizes are in pixels."""

import struct
import zlib

from PIL import ImageColor

TWIPS = 20
WIDE = 20  # bits, enough for any coordinate
SHOW_FRAME = b"\x40\0"


def movie(size: tuple[int, int], tags: list[bytes], *, rate: int = 24) -> bytes:
    timing = struct.pack("<HH", 256 * rate, tags.count(SHOW_FRAME))
    body = rectangle(size) + timing + b"".join(tags) + b"\0\0"
    return b"CWS\x08" + struct.pack("<I", 8 + len(body)) + zlib.compress(body)


def tag(code: int, data: bytes, *, character: int | None = None) -> bytes:
    data = data if character is None else struct.pack("<H", character) + data
    return struct.pack("<HI", 64 * code + 63, len(data)) + data


def bits(*fields: tuple[int, int]) -> bytes:
    """Each field is a value and its number of bits."""
    text = "".join(f"{value % 2**count:0{count}b}" for value, count in fields)
    return int(text + "0" * (-len(text) % 8), 2).to_bytes(-(-len(text) // 8))


def rectangle(size: tuple[int, int]) -> bytes:
    return bits((WIDE, 5), *((TWIPS * side, WIDE) for side in (0, size[0], 0, size[1])))


def matrix(x: int = 0, y: int = 0, *, scale: int = 1) -> bytes:
    scaling = (1, 1), (24, 5), (scale << 16, 24), (scale << 16, 24)
    return bits(*scaling, (0, 1), (WIDE, 5), (TWIPS * x, WIDE), (TWIPS * y, WIDE))


def outline(width: int, height: int) -> bytes:
    """The edges of a box, in twips, with the first fill inside."""
    edges = [
        field
        for x, y in ((width, 0), (0, height), (-width, 0), (0, -height))
        for field in ((0b11_1111_1, 7), (x, 17), (y, 17))
    ]
    return b"\x10" + bits((0b0_00100, 6), (1, 1), *edges, (0, 6))


def box(character: int, size: tuple[int, int], fill: str | int) -> bytes:
    """Filled with a colour, or with the picture that has this id."""
    if isinstance(fill, str):
        style = b"\0" + bytes(ImageColor.getrgb(fill))
    else:
        style = b"\x41" + struct.pack("<H", fill) + matrix(scale=TWIPS)
    edges = outline(TWIPS * size[0], TWIPS * size[1])
    return tag(2, rectangle(size) + b"\x01" + style + b"\0" + edges, character=character)


def text_field(
    character: int, words: str, size: tuple[int, int], height: int, colour: str
) -> bytes:
    style = struct.pack("<HH4B", 0, TWIPS * height, *ImageColor.getrgb(colour), 255)
    flags = b"\xed\x10"  # it has text, a colour and a font, wraps, and cannot be changed
    data = rectangle(size) + flags + style + b"\0" + words.encode() + b"\0"
    return tag(37, data, character=character)


def button(character: int, face: int) -> bytes:
    """It looks like the character `face` in every state."""
    return tag(7, b"\x0f" + struct.pack("<HH", face, 1) + matrix() + b"\0\0", character=character)


def place(character: int, x: int = 0, y: int = 0, *, moved: bool = False) -> bytes:
    """At the depth that has the same number as its id."""
    ids = (
        struct.pack("<BH", 5, character) if moved else struct.pack("<BHH", 6, character, character)
    )
    return tag(26, ids + matrix(x, y))
