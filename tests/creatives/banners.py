"""Flash files, HTML5 banners and zips, built for the tests."""

import io
import lzma
import struct
import zipfile
import zlib

from PIL import Image

from tests.creatives import made_up_banners as banners
from tests.samples import picture, saved

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 128, 0), (0, 0, 255), (255, 255, 255)
SIZE = (60, 40)


def flat(colour, size=SIZE, format="PNG"):
    return saved(Image.new("RGB", size, colour), format)


def words(*numbers):
    return struct.pack(f"<{len(numbers)}H", *numbers)


def movie(*tags, frames=1):
    return banners.movie(SIZE, [*tags, *[banners.SHOW_FRAME] * frames])


def recompressed(data, signature):
    body = zlib.decompress(data[8:])
    if signature == "ZWS":
        stream = lzma.compress(body, lzma.FORMAT_ALONE, preset=0)
        body = struct.pack("<I", len(stream) - 13) + stream[:5] + stream[13:]
    return data if signature == "CWS" else signature.encode() + data[3:8] + body


def clip(character, *tags):
    return banners.tag(
        39, words(character, tags.count(banners.SHOW_FRAME)) + b"".join(tags) + b"\0\0"
    )


def font(character, letters, code=48):
    """Every glyph is a full square. The first kind of font keeps its letters in a second tag."""
    glyph, count = banners.outline(*[1024 * (20 if code == 75 else 1)] * 2), len(letters)
    codes = words(*map(ord, letters))
    if code == 10:
        table = words(*(2 * count + n * len(glyph) for n in range(count)))
        info = banners.tag(62, b"\x01F\x01\0" + codes, character=character)
        return banners.tag(10, table + glyph * count, character=character) + info
    table = words(*(2 * count + 2 + n * len(glyph) for n in range(count + 1)))
    data = b"\x04\0\x01F" + words(count) + table + glyph * count + codes
    return banners.tag(code, data, character=character)


def static_text(character, font_id, *lines):
    """In blue, 10 pixels high. Each line is a list of glyph numbers."""
    data = banners.rectangle(SIZE) + banners.matrix() + b"\x08\x10"
    for row, line in enumerate(lines):
        data += b"\x8f" + words(font_id) + bytes(BLUE) + words(0, 300 * row, 200)
        data += bytes([len(line)]) + banners.bits(*(f for n in line for f in ((n, 8), (240, 16))))
    return banners.tag(11, data + b"\0", character=character)


def lossless(code, kind, rows, table=None, width=3):
    header = bytes([kind]) + words(width, len(rows)) + (bytes([len(table) - 1]) if table else b"")
    return banners.tag(code, header + zlib.compress(b"".join([*(table or []), *rows])), character=1)


def with_opacity(code, data, opacity):
    header = struct.pack("<I", len(data)) + (b"\0\0" if code == 90 else b"")
    return banners.tag(code, header + data + zlib.compress(opacity), character=1)


def full_movie():
    """One of nearly everything: 2 clips, 3 shapes, 2 fonts, 1 button, 2 pictures and a sound."""
    stops = b"\x02\0\xff\0\0\xff\0\0\xff"
    styles = b"\x01\x10" + banners.matrix() + stops + b"\x01" + words(40) + bytes(GREEN)
    return movie(
        banners.tag(9, bytes(WHITE)),
        lossless(20, 3, [b"\0\1\0\0"] * 2, [bytes(RED), bytes(BLUE)]),
        banners.tag(21, saved(picture(), "JPEG"), character=2),
        banners.box(3, (30, 20), 2),
        banners.box(4, (10, 10), "red"),
        banners.tag(2, banners.rectangle(SIZE) + styles + banners.outline(400, 400), character=5),
        font(6, "Fre"),
        font(7, "now", code=10),
        static_text(8, 6, [0, 1, 2, 2]),
        banners.text_field(9, "Click here", SIZE, 10, "black"),
        banners.button(10, face=4),
        clip(11, banners.place(3), banners.SHOW_FRAME, banners.place(5, 30), banners.SHOW_FRAME),
        clip(
            12, banners.place(11), banners.place(8), banners.tag(19, b"\0" * 8), banners.SHOW_FRAME
        ),
        *(banners.place(character) for character in (9, 10, 12)),
        frames=48,
    )


def page(body="", head="", size=SIZE):
    meta = f'<meta name="ad.size" content="width={size[0]},height={size[1]}">' if size else ""
    return f"<!doctype html><html><head>{meta}{head}</head><body>{body}</body></html>".encode()


def html5(colour=RED, folder=""):
    """A banner's files, by name. It is one picture, in this colour."""
    files = {
        "index.html": page('<img src="img/ground.png">', '<link rel="stylesheet" href="ad.css">'),
        "ad.css": b"img { position: absolute; left: 0; top: 0 }",
        "img/ground.png": flat(colour),
        "img/leftover.png": flat(WHITE),
    }
    return {folder + name: data for name, data in files.items()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
