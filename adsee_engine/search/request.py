"""What a person may ask of an enhancement. It loads no model, so it can be checked at once."""

from dataclasses import dataclass

from adsee_engine.errors import InputError
from adsee_engine.faces.names import MEASURES, SEFA_DIRECTIONS
from adsee_engine.settings import DEFAULTS, Settings

MIN_STRENGTH, MAX_STRENGTH = 0.1, 2.0
# Light brightens skin a little, and no default may do that.
USUAL_DIRECTIONS = tuple(name for name in MEASURES if name != "light")


@dataclass(frozen=True)
class Request:
    directions: tuple[str, ...] = (
        USUAL_DIRECTIONS  # or, under the paper's procedure, some of SeFa's
    )
    strength: float = 1.0  # the limit on each direction, in standard deviations among faces
    procedure: str | None = None  # None, here and below, is the workspace's setting
    seed: int = 0
    editor: str | None = None

    def __post_init__(self) -> None:
        if not self.directions or set(self.directions) - {*MEASURES, *SEFA_DIRECTIONS}:
            raise InputError(f"Choose one or more directions among {', '.join(MEASURES)}.")
        if not MIN_STRENGTH <= self.strength <= MAX_STRENGTH:
            raise InputError(f"The strength must be from {MIN_STRENGTH} to {MAX_STRENGTH}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be from 0 to {2**31 - 1}.")
        self.applied_to(DEFAULTS)

    def applied_to(self, settings: Settings) -> Settings:
        return settings.changed({"procedure": self.procedure, "editor": self.editor})
