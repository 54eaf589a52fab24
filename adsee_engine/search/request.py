"""What a person may ask of a search. It loads no model, so it can be checked at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from adsee_engine.editing.kinds import FACE, KINDS, LABELS
from adsee_engine.editing.variant import CHANGES, COVER
from adsee_engine.errors import InputError
from adsee_engine.faces.names import MEASURES, SEFA_DIRECTIONS
from adsee_engine.settings import DEFAULTS, Settings

MIN_STRENGTH, MAX_STRENGTH = 0.1, 2.0


@dataclass(frozen=True)
class Request:
    directions: Sequence[str] | None = None  # a face's changes to search; None for the usual ones
    strength: float = 1.0  # the limit on each of those
    procedure: str | None = None  # None, here and below, is the workspace's setting
    seed: int = 0
    editor: str | None = None
    kinds: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.directions is not None and not set() < set(self.directions) <= CHANGES.keys():
            raise InputError(f"Choose one or more directions among {', '.join(MEASURES)}.")
        if self.kinds is not None and not set() < set(self.kinds) <= {*KINDS, COVER}:
            raise InputError(f"Choose one or more kinds among {', '.join(LABELS)}.")
        if self.directions and FACE not in (self.kinds or [FACE]):
            raise InputError("Directions are changes to a face, so add that kind (--kind).")
        if not MIN_STRENGTH <= self.strength <= MAX_STRENGTH:
            raise InputError(f"The strength must be from {MIN_STRENGTH} to {MAX_STRENGTH}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be from 0 to {2**31 - 1}.")
        self.applied_to(DEFAULTS)

    def applied_to(self, settings: Settings) -> Settings:
        settings = settings.changed({"procedure": self.procedure, "editor": self.editor})
        others = [name for name in self.directions or () if name not in SEFA_DIRECTIONS]
        if others and settings.procedure != DEFAULTS.procedure:
            raise InputError(
                f'The paper\'s search has only raw directions, so it cannot change "{others[0]}". '
                "Use the fast search (--procedure), or name no direction (--direction)."
            )
        if settings.procedure != DEFAULTS.procedure and set(self.kinds or ()) - {FACE}:
            raise InputError(
                "The paper's search changes only faces. Use the fast search (--procedure)."
            )
        return settings

    def kinds_under(self, settings: Settings) -> list[str]:
        """Whoever names directions and no kind, or the paper's search, means the face alone."""
        only_faces = self.directions or settings.procedure != DEFAULTS.procedure
        every = [*KINDS, COVER]
        return [kind for kind in every if kind in (self.kinds or ([FACE] if only_faces else every))]

    def picture_kinds_under(self, settings: Settings) -> list[str]:
        return [kind for kind in self.kinds_under(settings) if kind != COVER]
