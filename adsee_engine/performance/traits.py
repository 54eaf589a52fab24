"""Which tags and measures go with better results. Association, not cause."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from adsee_engine.performance.differences import Campaigns, Difference

LEVEL = 0.02  # at most this chance that luck alone makes anything clear, among all comparisons
LEANING = 0.05  # a p-value that would pass if its comparison were the only one
_EXAMPLES = 4
_MOST_HELD = 3  # clear traits that the others are checked against; more would leave no ads alike
_MOST_LIFT = np.log(100)

# What a face measure is called, and how to ask for more and for less of it.
FACE_WORDS = {
    "smile": ("Width of the smile", "Wider smiles", "Straighter faces"),
    "eyes": ("Openness of the eyes", "Eyes more open", "Eyes less open"),
    "brow": ("Height of the brows", "Raised brows", "Lower brows"),
    "pitch": ("Tilt of the chin", "Chin up", "Chin down"),
    "yaw": ("Turn of the head", "Head turned to our right", "Head turned to our left"),
    "gaze": ("Height of the gaze", "Looking up", "Looking down"),
    "gaze_side": ("Side of the gaze", "Looking to our right", "Looking to our left"),
    "light": ("Evenness of the light", "Evenly lit faces", "Faces with more shadow"),
    "face_size": ("Size of the face", "Larger faces", "Smaller faces"),
}
# The same for a video's measure. A step is twice as much, counted from the number that is added.
VIDEO_WORDS = {
    "seconds": ("Length of the video", "Longer videos", "Shorter videos", 0),
    "pace": ("Pace of the cuts", "Faster cuts", "Longer shots", 4),
    "motion": ("Motion", "More motion", "Calmer videos", 2),
    "opening_motion": ("Motion in the opening", "Livelier openings", "Calmer openings", 2),
    "first_face": ("Time to the first face", "A face later", "A face sooner", 1),
    "first_words": ("Time to the first words", "Words later", "Words sooner", 1),
}


@dataclass(frozen=True, eq=False)
class Trait:
    """A tag, or a measure of a face or a video."""

    name: str
    source: Literal["built_in", "described", "column", "name", "face", "video"]
    # One for each ad: 1 or 0 for a tag, steps for a measure, NaN where unknown. A large library has
    # too many traits to hold them all at once.
    values: Callable[[], np.ndarray]
    more: str = ""  # a measure's wording
    less: str = ""

    @property
    def is_tag(self) -> bool:
        return self.source not in ("face", "video")


@dataclass(frozen=True)
class TraitFinding:
    trait: Trait
    lift: float  # with the tag against without, or for one step of the measure
    low: float  # the interval allows for every comparison made
    high: float
    p_value: float  # of this comparison alone
    clear: bool
    creatives: int  # that were compared and have the tag, or the measure
    others: int  # that were compared and lack the tag
    campaigns: int
    examples: tuple[str, ...]  # ad ids: with the tag, or high on the measure
    counterexamples: tuple[str, ...]
    goes_with: str | None = None  # a clearer trait, apart from which this one shows nothing


def find_traits(
    traits: Sequence[Trait], campaigns: Campaigns, ad_ids: np.ndarray
) -> list[TraitFinding]:
    """Of the traits that enough creatives differ in, the surest first. The ads come in the order
    in which they should serve as examples."""
    tried = [(t, found) for t in traits if (found := campaigns.difference(t.values()))]
    # A column with two values makes one comparison twice, and the better value should lead.
    tried.sort(key=lambda pair: (-round(abs(pair[1].size) / pair[1].error, 3), -pair[1].size))
    findings = [_finding(*pair, LEVEL / len(tried), campaigns, ad_ids) for pair in tried]
    return _untangled(sorted(findings, key=lambda finding: not finding.clear), campaigns)


def _finding(
    trait: Trait, difference: Difference, level: float, campaigns: Campaigns, ad_ids: np.ndarray
) -> TraitFinding:
    values = trait.values()
    compared = campaigns.compared(values)
    low, high = (0, 1) if trait.is_tag else np.quantile(values[compared], [0.15, 0.85])
    above, below = compared & (values >= high), compared & (values <= low)

    def examples(chosen: np.ndarray) -> tuple[str, ...]:
        rows = np.flatnonzero(chosen)
        return tuple(ad_ids[rows[~pd.Index(campaigns.creative[rows]).duplicated()][:_EXAMPLES]])

    sizes = np.clip([difference.size, *difference.interval(level)], -_MOST_LIFT, _MOST_LIFT)
    lift, least, most = np.expm1(sizes).tolist()
    return TraitFinding(
        trait,
        lift,
        least,
        most,
        p_value=difference.p_value,
        clear=difference.p_value < level,
        creatives=campaigns.count(above if trait.is_tag else compared),
        others=campaigns.count(below) if trait.is_tag else 0,
        campaigns=len(np.unique(campaigns.campaign[compared])),
        examples=examples(above),
        counterexamples=examples(below),
    )


def _untangled(findings: list[TraitFinding], campaigns: Campaigns) -> list[TraitFinding]:
    """Selfies may do well only because they smile. So compare again, among ads alike in that."""
    held: list[tuple[str, Campaigns]] = []
    untangled = []
    for finding in findings:
        for name, alike in held if finding.p_value < LEANING else ():
            again = alike.difference(finding.trait.values())
            if not again or again.size * finding.lift <= 0 or again.p_value > _bar(finding):
                finding = replace(finding, goes_with=name)
                break
        if finding.clear and not finding.goes_with and len(held) < _MOST_HELD:
            held.append((finding.trait.name, campaigns.alike_in(_kinds(finding.trait))))
        untangled.append(finding)
    return untangled


def _bar(finding: TraitFinding) -> float:
    return LEANING / 10 if finding.clear else 2 * LEANING


def _kinds(trait: Trait) -> np.ndarray:
    """Without and with a tag, or the quarters of a measure, and then unknown."""
    values = trait.values()
    edges = [0.5] if trait.is_tag else np.nanquantile(values, [0.25, 0.5, 0.75])
    return np.searchsorted([*edges, np.inf], values)
