"""A Flash file's words, and their outlines."""

import html
import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adsee_engine.creatives.flash.bits import TWIPS, Bits, Colour, DamagedError, Matrix
from adsee_engine.creatives.flash.movie import EDIT_TEXT, FONT_CODES, FONTS, TEXTS, Movie, Tag
from adsee_engine.creatives.flash.shapes import Path, picture_path, read_edges

BLACK = (0, 0, 0, 255)
LARGEST_FIELD, LARGEST_LETTER, LONGEST_DRAWN = 2000, 200, 1000  # pixels, pixels and characters


@dataclass(frozen=True)
class Font:
    glyphs: list[Bits] = field(default_factory=list)
    letters: str = ""  # one for each glyph, where the file says
    em: int = 1024


class Glyph(NamedTuple):
    font: Font
    number: int
    x: int
    y: int
    height: int
    colour: Colour


class TextField(NamedTuple):
    """Text that a script may change. It is stored as characters, not as glyphs."""

    words: str
    box: tuple[int, ...]
    height: int = 12 * TWIPS
    colour: Colour = BLACK
    align: int = 0  # left, right or centre


class Texts:
    def __init__(self, movie: Movie) -> None:
        self._movie = movie
        self._font = cache(self._read_font)

    def words(self, tag: Tag) -> str:
        if tag.code == EDIT_TEXT:
            return " ".join(self._field(tag).words.split())
        letters, line = [], None
        for glyph in self._glyphs(tag)[1]:
            letters += [
                " " * (glyph.y != line),
                glyph.font.letters[glyph.number : glyph.number + 1],
            ]
            line = glyph.y
        return " ".join("".join(letters).split())

    def paths(self, tag: Tag) -> list[Path]:
        if tag.code == EDIT_TEXT:
            return self.lettered(self._field(tag))
        (a, b, c, d, *shift), glyphs = self._glyphs(tag)
        turn, paths = np.array([[a, b], [c, d]]), []
        for font, number, x, y, height, colour in glyphs:
            for bits in font.glyphs[number : number + 1]:
                for path in read_edges(bits.at(0), 1, [colour]):
                    placed = [each * (height / font.em) + (x, y) for each in path.outlines]
                    paths.append(Path([each @ turn + shift for each in placed], colour))
        return paths

    def lettered(self, text: TextField) -> list[Path]:
        """In a stand-in typeface, as a player does for a font that it lacks."""
        left, right, top, bottom = text.box
        width, height = (min(side // TWIPS, LARGEST_FIELD) for side in (right - left, bottom - top))
        if min(width, height) < 1 or not text.words.strip():
            return []
        size = min(max(text.height // TWIPS, 1), LARGEST_LETTER)
        words = text.words[:LONGEST_DRAWN]
        self._movie.budget.spend(width * height / 30 + len(words) * (500 + size**2 / 30))
        image, font = Image.new("RGBA", (width, height)), ImageFont.load_default(size)
        lines = []
        for paragraph in words.splitlines():
            lines.append("")
            for word in paragraph.split():
                if lines[-1] and font.getlength(lines[-1] + word) > width - 4:
                    lines.append("")
                lines[-1] += f"{word} "
        x, anchor = {1: (width - 2, "ra"), 2: (width / 2, "ma")}.get(text.align, (2, "la"))
        for row, line in enumerate(lines):
            ImageDraw.Draw(image).text(
                (x, 1.15 * size * row), line.strip(), text.colour, font, anchor
            )
        return [picture_path(image.convert("RGBa"), left, top)]

    def _glyphs(self, tag: Tag) -> tuple[Matrix, list[Glyph]]:
        bits, glyphs = self._movie.read(tag), []
        bits.rectangle()
        matrix, number_bits, advance_bits = bits.matrix(), bits.number(1), bits.number(1)
        if max(number_bits, advance_bits) > 32:
            raise DamagedError("a text's numbers are too wide")
        font, colour, x, y, height = Font(), BLACK, 0, 0, 0
        while changes := bits.number(1):
            font = self._font(bits.number()) if changes & 8 else font
            colour = bits.colour(alpha=tag.code == TEXTS[1]) if changes & 4 else colour
            x = bits.number(signed=True) if changes & 1 else x
            y = bits.number(signed=True) if changes & 2 else y
            height = bits.number() if changes & 8 else height
            for _ in range(bits.number(1)):
                bits.budget.spend(3)
                glyphs.append(Glyph(font, bits.unsigned(number_bits), x, y, height, colour))
                x += bits.signed(advance_bits)
        return matrix, glyphs

    def _field(self, tag: Tag) -> TextField:
        bits = self._movie.read(tag)
        box, (first, second) = bits.rectangle(), bits.take(2)
        bits.take(2 if first & 0x01 else 0)  # its font, by id or else by class
        if second & 0x80:
            bits.string()
        height = bits.number() if first & 0x01 or second & 0x80 else 12 * TWIPS
        colour = bits.colour(alpha=True) if first & 0x04 else BLACK
        bits.take(2 if first & 0x02 else 0)  # its greatest length
        align = bits.take(9)[0] if second & 0x20 else 0
        bits.string()  # its variable
        stored = bits.string() if first & 0x80 else b""
        words = stored.decode("utf-8" if self._movie.version >= 6 else "cp1252", "replace")
        if second & 0x02:
            words = re.sub(r"(?i)</p>|<br ?/?>", "\n", words)
            words = html.unescape(re.sub(r"<[^<>]*>|&#\d{8,};?", "", words))
        return TextField(words, box, height, colour, align)

    def _read_font(self, character: int) -> Font:
        tag = self._movie.characters.get(character)
        if tag is None or tag.code not in FONTS[:3]:
            return Font()
        bits = self._movie.read(tag)
        if tag.code == FONTS[0]:
            count = bits.at(0).number() // 2 if bits.bytes_left else 0
            return Font(_glyph_table(bits, count, 2), self._letters_given_apart(character, count))
        flags = bits.take(2)[0]
        bits.take(bits.number(1))  # its name
        count, offset_bytes = bits.number(), 4 if flags & 0x08 else 2
        if not count:
            return Font()
        codes = bits.at(bits.at(count * offset_bytes).number(offset_bytes))
        letters = _letters(codes, count, wide=bool(flags & 0x04))
        em = 1024 * (TWIPS if tag.code == FONTS[2] else 1)
        return Font(_glyph_table(bits, count, offset_bytes), letters, em)

    def _letters_given_apart(self, character: int, count: int) -> str:
        if (tag := self._movie.font_codes.get(character)) is None:
            return ""
        bits = self._movie.read(tag)
        bits.take(bits.number(1))  # the font's name
        flags = bits.take(2 if tag.code == FONT_CODES[1] else 1)[0]
        return _letters(bits, count, wide=bool(flags & 0x01))


def _glyph_table(bits: Bits, count: int, offset_bytes: int) -> list[Bits]:
    bits.budget.spend(10 * count)
    offsets = bits.at(0)
    return [bits.at(offsets.number(offset_bytes)) for _ in range(count)]


def _letters(bits: Bits, count: int, *, wide: bool) -> str:
    if not wide:
        return bytes(bits.take(count)).decode("cp1252", "replace")
    codes = (bits.number() for _ in range(count))
    return "".join("\ufffd" if 0xD800 <= code < 0xE000 else chr(code) for code in codes)
