"""Vector shapes, as outlines with what fills or strokes them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from adsee_engine.creatives.flash.bits import TWIPS, Bits, Colour, DamagedError, Matrix

Point = tuple[float, float]
Run = list[Point]
CURVE_STEPS = (0.2, 0.4, 0.6, 0.8)
SOLID, LINEAR, RADIAL, FOCAL = 0x00, 0x10, 0x12, 0x13
BITMAP_FILLS = range(0x40, 0x44)  # the odd ones do not repeat


@dataclass(frozen=True)
class Gradient:
    matrix: Matrix  # from a square of ±16,384 twips
    radial: bool
    stops: list[tuple[int, ...]]  # a place from 0 to 255, then RGBA


@dataclass(frozen=True)
class Bitmap:
    matrix: Matrix  # from its pixels
    source: int | Image.Image  # the id of one of the file's pictures, or a picture in mode RGBa
    repeats: bool = False


Paint = Colour | Gradient | Bitmap


@dataclass(frozen=True)
class Path:
    outlines: list[np.ndarray]  # each N×2, in twips
    paint: Paint
    width: int | None = None  # of a stroke; None for a fill


def picture_path(image: Image.Image, left: float = 0, top: float = 0) -> Path:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * image.size * TWIPS + (left, top)
    return Path([corners], Bitmap((TWIPS, 0, 0, TWIPS, left, top), image))


def read_shape(bits: Bits, version: int) -> list[Path]:
    bits.rectangle()
    if version == 4:
        bits.rectangle()
        bits.take(1)
    return read_edges(bits, version, *_styles(bits, version))


def read_edges(
    bits: Bits, version: int, fills: Sequence[Paint], strokes: Sequence[tuple[int, Paint]] = ()
) -> list[Path]:
    """Each edge names the fill on its left, the fill on its right and its stroke, from 1."""
    paths: list[Path] = []
    runs: list[tuple[Run, int, int, int]] = []
    run: Run = [(0, 0)]
    left = right = stroke = 0
    fill_bits, stroke_bits = divmod(bits.number(1), 16)
    while True:
        if bits.unsigned(1):
            run += _edge(bits, *run[-1])
            continue
        if len(run) > 1:
            bits.budget.spend(len(run) + 10)
            runs.append((run, left, right, stroke))
        run, changes = run[-1:], bits.unsigned(5)
        if not changes:
            return paths + _paths(runs, fills, strokes)
        if changes & 1:
            count = bits.unsigned(5)
            run = [(bits.signed(count), bits.signed(count))]
        left = bits.unsigned(fill_bits) if changes & 2 else left
        right = bits.unsigned(fill_bits) if changes & 4 else right
        stroke = bits.unsigned(stroke_bits) if changes & 8 else stroke
        if changes & 16:
            paths += _paths(runs, fills, strokes)
            runs, (fills, strokes) = [], _styles(bits, version)
            fill_bits, stroke_bits = divmod(bits.number(1), 16)


def _edge(bits: Bits, x: float, y: float) -> Run:
    straight, count = divmod(bits.unsigned(5), 16)
    count += 2
    if straight:
        if bits.unsigned(1):
            return [(x + bits.signed(count), y + bits.signed(count))]
        return [(x, y + bits.signed(count)) if bits.unsigned(1) else (x + bits.signed(count), y)]
    a, b, c, d = (bits.signed(count) for _ in range(4))  # to the control point, then to the end
    along = [(x + t * (2 * a + t * (c - a)), y + t * (2 * b + t * (d - b))) for t in CURVE_STEPS]
    return [*along, (x + a + c, y + b + d)]


def _paths(
    runs: list[tuple[Run, int, int, int]],
    fills: Sequence[Paint],
    strokes: Sequence[tuple[int, Paint]],
) -> list[Path]:
    around, along = defaultdict(list), defaultdict(list)
    for run, left, right, stroke in runs:
        if left != right:
            around[left].append(run[::-1])
            around[right].append(run)
        along[stroke].append(np.array(run))
    return [
        *(Path(_joined(around[n]), fill) for n, fill in enumerate(fills, 1) if n in around),
        *(
            Path(along[n], paint, width)
            for n, (width, paint) in enumerate(strokes, 1)
            if n in along
        ),
    ]


def _joined(runs: list[Run]) -> list[np.ndarray]:
    """A fill's edges come in any order. Chain them into closed outlines."""
    starting = defaultdict(list)
    for run in runs:
        starting[run[0]].append(run)
    outlines = []
    for waiting in starting.values():
        while waiting:
            outline = list(waiting.pop())
            while outline[-1] != outline[0] and (following := starting.get(outline[-1])):
                outline += following.pop()[1:]
            outlines.append(np.array(outline))
    return outlines


def _styles(bits: Bits, version: int) -> tuple[list[Paint], list[tuple[int, Paint]]]:
    def count() -> range:
        short = bits.number(1)
        return range(bits.number() if short == 255 and version > 1 else short)

    return [_fill(bits, version) for _ in count()], [_stroke(bits, version) for _ in count()]


def _fill(bits: Bits, version: int) -> Paint:
    kind, alpha = bits.number(1), version >= 3
    if kind == SOLID:
        return bits.colour(alpha=alpha)
    if kind in BITMAP_FILLS:
        source = bits.number()
        return Bitmap(bits.matrix(), source, repeats=kind % 2 == 0)
    if kind not in (LINEAR, RADIAL, FOCAL):
        raise DamagedError("a fill is of an unknown kind")
    matrix, count = bits.matrix(), bits.number(1) % 16
    stops: list[tuple[int, ...]] = [
        (bits.number(1), *bits.colour(alpha=alpha)) for _ in range(count)
    ]
    bits.take(2 if kind == FOCAL else 0)
    return Gradient(matrix, kind != LINEAR, stops) if stops else (0, 0, 0, 0)


def _stroke(bits: Bits, version: int) -> tuple[int, Paint]:
    width = bits.number()
    if version < 4:
        return width, bits.colour(alpha=version == 3)
    flags = bits.take(2)[0]
    bits.take(2 if flags & 0x30 == 0x20 else 0)  # a mitre's limit
    return width, _fill(bits, version) if flags & 0x08 else bits.colour(alpha=True)
