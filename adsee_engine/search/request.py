"""What a person may ask of an enhancement. It loads no model, so it can be checked at once."""

from dataclasses import dataclass

from adsee_engine.errors import InputError
from adsee_engine.faces.measures import MEASURES

PROCEDURES = ("fast", "paper", "paper-light")
MIN_STRENGTH, MAX_STRENGTH = 0.1, 2.0


@dataclass(frozen=True)
class Request:
    directions: tuple[str, ...] = MEASURES
    strength: float = 1.0  # the limit on each direction, in standard deviations among faces
    procedure: str = "fast"
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.directions or set(self.directions) - set(MEASURES):
            raise InputError(f"Choose one or more directions among {', '.join(MEASURES)}.")
        if not MIN_STRENGTH <= self.strength <= MAX_STRENGTH:
            raise InputError(f"The strength must be from {MIN_STRENGTH} to {MAX_STRENGTH}.")
        if self.procedure not in PROCEDURES:
            raise InputError(f"The procedure must be one of {', '.join(PROCEDURES)}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be from 0 to {2**31 - 1}.")
