"""A variant: one record from an editor's hands to its test's result, with its changes by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from adsee_engine.editing.colour.names import in_words, parse_colour
from adsee_engine.faces.names import SEFA_DIRECTIONS
from adsee_engine.sentences import listed

if TYPE_CHECKING:
    import numpy as np

Changes = Mapping[str, float | str]  # by name: how far, or to what
OWN = "own"  # the editor that is the user
FORMAT = "format"
COVER = "cover"  # the frame that stands for a video until it plays
NO_BASIS = "none"


@dataclass(frozen=True, kw_only=True)
class Variant:
    """With no changes, it is the verdict that an ad stays as it is."""

    # From its editor.
    kind: str = "face"
    editor: str | None = None
    changes: Changes = field(default_factory=dict)
    pixels: "np.ndarray | None" = field(default=None, repr=False, compare=False)  # until stored
    headline: str | None = None  # None keeps the ad's own
    # From a face editor alone. Its changes are the means of these over the faces.
    directions: Sequence[str] = ()
    coefficients: Sequence[Sequence[float]] = ()  # (faces, directions)
    identity_distance: float | None = None  # of the face that moved furthest
    # From the search.
    verdict: str = "worth_testing"  # or recommended, keep_original, not_editable
    reason: str | None = None
    predicted_lift: float | None = None  # a fraction, as are its 95% bounds
    low: float | None = None
    high: float | None = None
    basis: str = NO_BASIS  # or history, tests: where its promise comes from
    place: int | None = 1  # among its search's variants; None once a later search has run
    # Until stored. Its expected gain, or with no basis, how strongly the ad calls for it.
    promise: float = field(default=0.0, repr=False, compare=False)
    # From the workspace.
    id: int = 0
    ad_id: str = ""
    source_hash: str | None = None  # the ad's picture, if it has one
    creative_hash: str | None = None  # its own, which is what a review judges
    # The video that it runs: its own creative for a format, and the ad's under a new cover.
    video_hash: str | None = None
    key: str | None = None  # by which a platform's report names it
    model_id: int | None = None
    seed: int | None = None
    origin: str = "search"  # or manual

    @property
    def stored(self) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if name not in ("pixels", "promise")}

    @property
    def sizes(self) -> dict[str, float]:
        """A change that is no number, such as another headline, counts as one."""
        return {name: 1.0 if isinstance(v, str) else v for name, v in self.changes.items()}

    @property
    def description(self) -> list[str]:
        """A sentence for each part of the ad that changed."""
        if isinstance(colour := self.changes.get(self.kind), str) and self.kind in RECOLOURED:
            return [_recoloured(self.kind, colour, self.sizes)]
        if self.kind == FORMAT:
            return [f"The same ad as {self.changes[FORMAT]}."]
        if self.kind == COVER and self.changes:
            return [f"The same video, with the frame at {self.changes[COVER]} as its cover."]
        if self.changes and self.changes.keys() <= PICTURE_CHANGES.keys():
            said = listed([phrase_for(name, size) for name, size in self.sizes.items()])
            return [f"{said[0].upper()}{said[1:]}."]
        faces = [dict(zip(self.directions, row, strict=True)) for row in self.coefficients]
        if len(faces) > 1:
            told = enumerate(map(_in_words, faces), start=1)
            return [f"Face {number}: {words}." for number, words in told if words]
        texts = {name: value for name, value in self.changes.items() if isinstance(value, str)}
        phrases = [f"{phrase_for(name, 1)}: “{text}”" for name, text in texts.items()]
        phrases.append(_in_words({n: size for n, size in self.sizes.items() if n not in texts}))
        return [f"{words[0].upper()}{words[1:]}." for words in phrases if words]


class KnownChange(NamedTuple):
    """What can be said of a change without loading its editor."""

    label: str
    less: str
    more: str
    usual: bool = True  # searched unless others are asked for
    limit: float = 3.0  # by hand, to either side
    procedure: str = "fast"  # the setting whose editor makes it
    harmless: tuple[int, ...] = (-1, 1)  # the sides that may be tried with no evidence


CHANGES = {
    "smile": KnownChange("Smile", "smiles less", "smiles more", harmless=(1,)),
    "eyes": KnownChange("Eyes", "eyes narrower", "eyes wider", harmless=(1,)),
    "brow": KnownChange("Brows", "brows lower", "brows higher", harmless=(1,)),
    "pitch": KnownChange("Head tilt", "chin lower", "chin higher"),
    "yaw": KnownChange(
        "Head turn", "head turned to the picture's left", "head turned to the picture's right"
    ),
    "gaze": KnownChange("Gaze, up and down", "looks down", "looks up", harmless=(1,)),
    "gaze_side": KnownChange(
        "Gaze, sideways", "looks to the picture's left", "looks to the picture's right"
    ),
    # It brightens skin a little, and no default may do that.
    "light": KnownChange(
        "Light", "deeper shade on the face", "more light on the face", False, harmless=(1,)
    ),
} | {
    name: KnownChange(f"SeFa {name[4:]}", words, words, limit=5.0, procedure="paper")
    for name in SEFA_DIRECTIONS
    for words in [f"raw direction {name[4:]}"]
}
_COLOUR_WORDS = {
    "lightness": ("darker", "lighter"),
    "warmth": ("cooler", "warmer"),
    "vividness": ("quieter", "more vivid"),
    "prominence": ("less prominent", "more prominent"),
}
# A new colour is kept under its part's name. Tests learn from how it differs from the old one.
RECOLOURED = {"backdrop": [*_COLOUR_WORDS][:3], "button": [*_COLOUR_WORDS]}
PICTURE_CHANGES = {  # each from 0, or from -1, to 1
    name: KnownChange(label, less, more, limit=1.0)
    for name, label, less, more in [
        ("closer", "Closer", "a wider crop", "a closer crop"),
        ("exposure", "Exposure", "a darker photo", "a brighter photo"),
        ("contrast", "Contrast", "less contrast", "more contrast"),
        ("vividness", "Vividness", "quieter colours", "more vivid colours"),
        ("blur", "Blur", "a sharper background", "a softer background behind the subject"),
        ("shade", "Shade", "a lighter background", "a darker background around the subject"),
        *(
            (f"{part}_{name}", f"{part.title()} {name}", f"a {less} {part}", f"a {more} {part}")
            for part, names in RECOLOURED.items()
            for name in names
            for less, more in [_COLOUR_WORDS[name]]
        ),
    ]
}
_OWN_CHANGES = {
    name: KnownChange(name.title(), "", f"another {name}")
    for name in ("picture", "headline", FORMAT, COVER)
} | {
    part: KnownChange(f"{part.title()} colour", "", f"another {part} colour") for part in RECOLOURED
}


def change_named(name: str) -> KnownChange:
    plain = KnownChange(name.capitalize(), f"less {name}", f"more {name}")
    return CHANGES.get(name) or PICTURE_CHANGES.get(name) or _OWN_CHANGES.get(name, plain)


def phrase_for(name: str, size: float) -> str:
    return change_named(name).more if size > 0 else change_named(name).less


def _recoloured(part: str, colour: str, sizes: Mapping[str, float]) -> str:
    moved = {name: sizes.get(f"{part}_{name}", 0) for name in RECOLOURED[part]}
    plain = [_COLOUR_WORDS[name][size > 0] for name, size in moved.items() if abs(size) >= 0.15]
    how = listed(plain)
    return f"The {part} is {in_words(parse_colour(colour))}{how and ': '}{how}."


def _in_words(sizes: Mapping[str, float]) -> str:
    largest_first = sorted(filter(sizes.get, sizes), key=lambda name: -abs(sizes[name]))
    phrases = (f"{phrase_for(name, sizes[name])} ({sizes[name]:+.2g})" for name in largest_first)
    return ", ".join(phrases).replace("(-", "(−")
