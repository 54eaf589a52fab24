"""Measure one creative, with no workspace."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from adsee_engine.creatives import Creative, decode, read_file
from adsee_engine.creatives.creative import is_video
from adsee_engine.features.multimedia.extract import multimedia_features
from adsee_engine.features.multimedia.names import NAMES


@dataclass(frozen=True)
class Inspection:
    format: str
    width: int
    height: int
    frames: int
    features: dict[str, float]


@dataclass(frozen=True)
class VideoInspection(Inspection):
    seconds: float
    cuts: list[float]
    cuts_until: float  # later cuts were not looked for
    damaged: bool

    def summary(self) -> str:
        times = ", ".join(f"{cut:.2f}" for cut in self.cuts)
        said = [f"{self.seconds:.1f} s, with " + (f"cuts at {times}." if times else "no cuts.")]
        if self.cuts_until < self.seconds:
            said.append(f"Cuts were looked for in the first {self.cuts_until:.0f} s.")
        if self.damaged:
            said.append("The file is damaged or cut short, so this is of the part that plays.")
        return " ".join(said)


def inspect_file(path: Path) -> Inspection:
    data = read_file(path)
    return _of_video(data, str(path)) if is_video(data) else _of(decode(data, name=str(path)))


def _of(creative: Creative) -> Inspection:
    features = _rounded(dict(zip(NAMES, multimedia_features(creative), strict=True)))
    return Inspection(creative.format, creative.width, creative.height, creative.frames, features)


def _of_video(data: bytes, name: str) -> VideoInspection:
    """Its speech is not listened to. A face or a word that never comes has no feature."""
    from adsee_engine.creatives.video.file import VideoFile
    from adsee_engine.features.video.measures import measure
    from adsee_engine.features.video.scan import scan

    video = VideoFile(data, name=name)
    with ThreadPoolExecutor(1) as beside:
        of_cover, scanned = beside.submit(_of, video.as_creative()), scan(video)
    cover, measured = of_cover.result(), _rounded(measure(video, scanned).values)
    return VideoInspection(
        **vars(replace(cover, features=cover.features | measured)),
        seconds=round(video.seconds, 3),
        cuts=scanned.cuts,
        cuts_until=round(scanned.cuts_until, 3),
        damaged=video.damaged,
    )


def _rounded(values: dict[str, float]) -> dict[str, float]:
    """To float32's digits."""
    return {name: float(f"{value:.6g}") for name, value in values.items() if not math.isnan(value)}
