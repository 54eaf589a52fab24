"""Whether a platform takes a file and a headline, by the rules in presets.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from adsee_engine.errors import InputError
from adsee_engine.platforms.headline_lengths import FIELDS

RATIO_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class FileRule:
    still: Sequence[str]  # formats
    still_bytes: int
    confidence: str
    source: str
    moving: Sequence[str] = ()
    moving_bytes: int = 0
    shapes: Mapping[str, int] = field(default_factory=dict)  # the least width, by ratio
    sizes: Sequence[Sequence[int]] = ()

    def takes(self, width: int, height: int) -> bool:
        return [width, height] in self.sizes or any(
            has_ratio(width, height, ratio) and width >= least
            for ratio, least in self.shapes.items()
        )

    @property
    def wanted(self) -> str:
        if self.sizes:
            return "a banner's size, such as {}×{}".format(*self.sizes[0])
        return ", ".join(f"{ratio} from {least} px wide" for ratio, least in self.shapes.items())


class FileFit(NamedTuple):
    rule: FileRule
    halved: bool = False  # a banner drawn at twice its size
    fault: str | None = None
    refused: bool = False


class HeadlineFit(NamedTuple):
    fault: str | None = None
    refused: bool = False


@dataclass(frozen=True)
class Preset:
    name: str
    label: str
    files: Sequence[FileRule]
    strict: bool = False
    headlines: Sequence[str] = ()
    sheet: str | None = None

    def fit_picture(self, width: int, height: int) -> FileFit:
        """Of a still picture, whose type, colours and bytes can all be changed."""
        fit = self._by_size(width, height)
        halves = (rule for rule in self.files if [width / 2, height / 2] in rule.sizes)
        rule = next(halves, None) if fit.fault else None
        return FileFit(rule, halved=True) if rule else fit

    def fit_moving(self, width: int, height: int, format: str, size: int) -> FileFit:
        """Of a video, an animation or a banner, which goes as it is or not at all."""
        fit = self._by_size(width, height)
        rule = fit.rule
        if format not in rule.moving:
            taken = f"only {' or '.join(rule.moving)}" if rule.moving else "only still pictures"
            fault = f"is a moving {format}, and at {width}×{height} {self.label} takes {taken}"
        elif size > rule.moving_bytes:
            fault = (
                f"has {size / 1000:,.0f} KB, over the {rule.moving_bytes // 1000:,} KB that "
                f"{self.label} takes, and cannot be made smaller here"
            )
        else:
            return fit
        return FileFit(rule, fault=fault, refused=True)

    def fit_headline(self, headline: str) -> HeadlineFit:
        """It may go into a longer field where the platform has one."""
        lengths = [FIELDS[name].check(headline) for name in self.headlines]
        if not lengths or lengths[0].fit == "fits":
            return HeadlineFit()
        if lengths[-1].fit == "too_long":
            return HeadlineFit(f"is too long for {lengths[-1]}", refused=True)
        if lengths[0].fit == "too_long":
            return HeadlineFit(f"is too long for {lengths[0]}, so it can only be the long headline")
        return HeadlineFit(f"may be cut off on {lengths[0]}")

    def _by_size(self, width: int, height: int) -> FileFit:
        if rule := next((each for each in self.files if each.takes(width, height)), None):
            return FileFit(rule)
        wanted = "; or ".join(each.wanted for each in self.files)
        verb = "takes" if self.strict else "may crop, blur or refuse it. It asks for"
        fault = f"is {width}×{height}, and {self.label} {verb} {wanted}"
        return FileFit(self.files[-1], fault=fault, refused=self.strict)


def has_ratio(width: int, height: int, ratio: str) -> bool:
    """
    >>> has_ratio(1200, 628, "1.91:1"), has_ratio(1200, 640, "1.91:1")
    (True, False)
    """
    across, down = map(float, ratio.split(":"))
    return abs(width / height * down / across - 1) <= RATIO_TOLERANCE


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f'There is no platform "{name[:40]}". Choose among {", ".join(PRESETS)}.')
    return PRESETS[name]


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_RULES = {name: FileRule(**rule) for name, rule in _LISTED["files"].items()}
PRESETS = {
    name: Preset(name, **each | {"files": [_RULES[rule] for rule in each["files"]]})
    for name, each in _LISTED["presets"].items()
}
