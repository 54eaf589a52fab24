"""The closed loop's pictures, cached: ads to learn from, and edits to choose among."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track
from safetensors.numpy import load_file, save

from adsee_engine import editing
from adsee_engine.creatives import Creative
from adsee_engine.editing.choice import warp_editor
from adsee_engine.faces.dlib_measures import dlib_measures, largest_face_shape
from adsee_engine.faces.names import MEASURES, SHAPE_MEASURES
from adsee_engine.features.embeddings import embed_texts
from adsee_engine.features.pictures import creative_features
from adsee_engine.features.record import CHANGEABLE_PARTS, AdFeatures, extractors
from adsee_engine.search.candidates import try_edit
from adsee_engine.search.original import Original
from adsee_engine.search.request import USUAL_DIRECTIONS
from adsee_engine.search.space import Space
from adsee_engine.settings import DEFAULTS, Settings
from adsee_engine.simulation.ads import made_up_ad
from adsee_engine.simulation.brands import BRANDS
from adsee_engine.simulation.layouts import Copy, compose
from adsee_engine.simulation.portraits import seed_portrait
from adsee_engine.weights.fetch import cache_folder
from db.files import write_atomically

Arrays = dict[str, np.ndarray]
_CHUNK = 20
_RANDOM_EDITS = 8
_SHAPE_THE_EDITS = "acting anatomy editor eyes frames guard motion shading transfer"


@dataclass(frozen=True)
class Pictures:
    features: AdFeatures
    seen: np.ndarray  # (pictures, 5): dlib's measures, which are all that an audience sees

    def first(self, count: int) -> "Pictures":
        return Pictures(self.features[np.arange(count)], self.seen[:count])


@dataclass(frozen=True)
class Bank:
    """One ad: its original first, and then each edit that passed the guard."""

    number: int
    pictures: Pictures
    coefficients: np.ndarray  # (pictures, 1, directions)


def training_ads(count: int) -> Pictures:
    """Each has a generated face of its own."""
    chunks = [range(start, start + _CHUNK) for start in range(0, count, _CHUNK)]
    found = [_cached(f"ads-{c.start}", lambda c=c: _read_ads(c)) for c in _track(chunks, "Ads")]  # type: ignore[misc]
    parts = {name: np.vstack([chunk[name] for chunk in found])[:count] for name in found[0]}
    seen = parts.pop("seen")
    return Pictures(AdFeatures.of([_category(n) for n in range(count)], **parts), seen)


def edit_banks(numbers: Sequence[int], settings: Settings) -> list[Bank]:
    source = [Path(editing.__file__).with_name(f"{name}.py") for name in _SHAPE_THE_EDITS.split()]
    version = zlib.crc32(b"".join(path.read_bytes() for path in source))
    banks = []
    for number in _track(numbers, f"Edits by the {settings.editor}"):
        name = f"{settings.editor}-{version:08x}-{number}"
        parts = _cached(name, lambda n=number: _render_bank(n, settings))  # type: ignore[misc]
        seen, coefficients = parts.pop("seen"), parts.pop("coefficients")
        features = AdFeatures.of([_category(number)] * len(seen), **parts)
        banks.append(Bank(number, Pictures(features, seen), coefficients))
    return banks


def new_ad(number: int, settings: Settings) -> tuple[Creative, Original]:
    creative = _still(np.array(made_up_ad(number).picture))
    return creative, Original.read(creative.pixels, AdFeatures.of([_category(number)]), settings)


def as_seen(pixels: np.ndarray) -> np.ndarray:
    shape = largest_face_shape(pixels)
    return np.full(len(SHAPE_MEASURES), np.nan) if shape is None else dlib_measures(shape)


def _category(number: int) -> str:
    return BRANDS[number % len(BRANDS)].category


def _still(pixels: np.ndarray) -> Creative:
    return Creative(pixels, None, "PNG", 1, None, pixels, lossless=True)


def _read_ads(numbers: range) -> Arrays:
    pictures, titles = [], []
    for number in numbers:
        random, brand = np.random.default_rng([number, 1]), BRANDS[number % len(BRANDS)]
        copy = Copy(brand, str(random.choice(brand.headlines)), str(random.choice(brand.offers)))
        photo = seed_portrait(10_000 + number, smile=random.uniform(-1.2, 0.3))
        pictures.append(np.array(compose(copy, [photo], style=int(random.integers(8)))))
        titles.append(copy.headline)
    parts = creative_features([*map(_still, pictures)]).parts
    return parts | {"text": embed_texts(titles), "seen": np.array([*map(as_seen, pictures)])}


def _render_bank(number: int, settings: Settings) -> Arrays:
    """Each direction alone to each side, a wider smile with each of the others, and some mixes."""
    creative, original = new_ad(number, settings)
    editor = warp_editor(creative, settings, original.faces)
    space = Space.of(editor, 1.0, np.isin(MEASURES, USUAL_DIRECTIONS))
    alone = np.eye(len(MEASURES))[space.free[0]]
    smile, others = alone[0], np.vstack([alone[1:], -alone[1:]])
    mixes = np.random.default_rng(number).uniform(-1, 1, (_RANDOM_EDITS, len(MEASURES)))
    asked = np.vstack([alone, -alone, 0.5 * smile, -0.5 * smile, smile + 0.8 * others, mixes])
    tried = (try_edit(editor, space.coefficients(row[space.free[0]]), original) for row in asked)
    edits = [candidate for candidate in tried if candidate]
    features = [original.features, *(each.features for each in edits)]
    return {part: np.vstack([getattr(f, part) for f in features]) for part in CHANGEABLE_PARTS} | {
        "seen": np.array([as_seen(p) for p in (creative.pixels, *(e.edit.pixels for e in edits))]),
        "coefficients": np.array([0 * asked[:1], *(each.edit.coefficients for each in edits)]),
    }


def _cached(name: str, make: Callable[[], Arrays]) -> Arrays:
    version = zlib.crc32(" ".join(extractors(DEFAULTS)).encode())
    path = cache_folder() / "benchmarks" / f"closed-loop-{version:08x}" / f"{name}.safetensors"
    if not path.exists():
        write_atomically(path, save({n: np.ascontiguousarray(v) for n, v in make().items()}))
    return load_file(path)


def _track(items: Sequence, description: str) -> Sequence:
    return track(items, description, console=Console(stderr=True))  # type: ignore[return-value]
