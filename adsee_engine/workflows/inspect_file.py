"""Measure one creative, with no workspace."""

from dataclasses import dataclass
from pathlib import Path

from adsee_engine.creatives import decode, read_file
from adsee_engine.features.multimedia.extract import multimedia_features
from adsee_engine.features.multimedia.names import NAMES


@dataclass(frozen=True)
class Inspection:
    format: str
    width: int
    height: int
    frames: int
    features: dict[str, float]


def inspect_file(path: Path) -> Inspection:
    creative = decode(read_file(path), name=str(path))
    values = [float(f"{value:.6g}") for value in multimedia_features(creative)]  # float32's digits
    features = dict(zip(NAMES, values, strict=True))
    return Inspection(creative.format, creative.width, creative.height, creative.frames, features)
