"""What every editor does: say which changes an ad allows, foresee them, make them, guard them."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.editing.variant import Variant, change_named
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.record import Parts
from adsee_engine.settings import Settings

if TYPE_CHECKING:
    from adsee_engine.faces.mesh import Face

MOVING = "An animation, a video or a banner cannot be edited as a picture is."


@dataclass(frozen=True)
class Control:
    """One change to one part of an ad, such as the second face's smile."""

    name: str
    part: int = 0
    low: float = -np.inf  # a search keeps within these
    high: float = np.inf
    refusal: str = ""  # why this ad does not allow it


class Idea(NamedTuple):
    """Sizes that are safe to propose with no evidence."""

    sizes: np.ndarray
    # How strongly the ad calls for it: 0.2 does no harm, 0.5 is a fair test, 0.8 mends a fault.
    call: float = 0.35


class Editor(ABC):
    """Prepared for one picture. `sizes` hold a number for each of its controls; 0 changes nothing.

    Any step raises EditRefusedError for a picture or a result that it cannot vouch for.
    """

    kind: str
    name: str
    controls: Sequence[Control]
    faces: "Sequence[Face]" = ()  # if it works on them
    warning = ""  # about everything that it makes

    def __init__(
        self, creative: Creative, settings: Settings, faces: "Sequence[Face] | None" = None
    ) -> None:
        """`faces` spares an editor that needs them from finding them again."""
        if not creative.still:
            raise EditRefusedError(MOVING)
        self.pixels, self.settings = creative.pixels, settings

    @abstractmethod
    def render(self, sizes: np.ndarray) -> np.ndarray:
        """The picture, unchecked."""

    def apply(self, sizes: np.ndarray) -> Variant:
        """The variant. An editor's guard goes here, and may weaken the sizes."""
        return self.variant(sizes, self.render(sizes))

    def ideas(self) -> list[Idea]:
        """The best first, though `apply` may still refuse one.

        These are one change at a time, in an order drawn by the picture, so that a test of many
        ads can tell them apart.
        """
        ideas = [
            Idea(side * (column > 0) * self.allowed.astype(float))
            for name, column in zip(self.names, self.by_name.T, strict=True)
            for side in change_named(name).harmless
        ]
        random = np.random.default_rng(zlib.crc32(self.pixels.tobytes()))
        return [ideas[at] for at in random.permutation(len(ideas)) if ideas[at].sizes.any()]

    def slopes(self) -> Parts:
        """(controls, values): how one unit of each control moves these parts of the features."""
        return {}

    @cached_property
    def names(self) -> Sequence[str]:
        return tuple(dict.fromkeys(control.name for control in self.controls))

    @property
    def change_names(self) -> Sequence[str]:
        """All that its variants' changes can name."""
        return self.names

    @cached_property
    def by_name(self) -> np.ndarray:
        """(controls, names). Sizes times this are each name's mean over the ad's parts."""
        own = np.array([[control.name == n for n in self.names] for control in self.controls])
        return own / own.sum(axis=0)

    @cached_property
    def allowed(self) -> np.ndarray:
        return np.array([not control.refusal for control in self.controls])

    def refusal(self, wanted: np.ndarray) -> str:
        """Why those of the wanted controls that are not allowed cannot be used."""
        reasons = (self.controls[index].refusal for index in np.flatnonzero(wanted).tolist())
        return " ".join(dict.fromkeys(filter(None, reasons)))

    def variant(self, sizes: np.ndarray, pixels: np.ndarray) -> Variant:
        means = zip(self.names, (sizes.ravel() @ self.by_name).tolist(), strict=True)
        moved = np.abs(sizes.ravel()) @ self.by_name  # two parts' changes may cancel in the mean
        changes = {name: round(size, 6) for (name, size), m in zip(means, moved, strict=True) if m}
        return Variant(kind=self.kind, editor=self.name, changes=changes, pixels=pixels)

    def applied(self, variant: Variant) -> np.ndarray:
        """The sizes that one of its variants has, after the guard."""
        return np.array([variant.sizes.get(control.name, 0.0) for control in self.controls])

    def notes(self, asked: np.ndarray, variant: Variant) -> list[str]:
        """What a person should know of how the variant differs from what they asked for."""
        is_whole = np.allclose(self.applied(variant), asked * self.allowed, atol=0.006)  # rounded
        weakened = "" if is_whole else "It was weakened, to keep the picture true to the original."
        return [note for note in (self.warning, self.refusal(asked != 0), weakened) if note]
