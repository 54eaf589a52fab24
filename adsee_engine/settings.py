"""A workspace's choices: which models read its ads, train on them and edit them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from adsee_engine.errors import InputError

# The first of each is the default.
CHOICES = {
    "profile": ("standard", "commercial"),
    "editor": ("generator", "mesh"),
    "generator": ("mobilestylegan", "stylegan2"),
    "person_masks": ("off", "mediapipe"),  # or any transformers model, by name or folder
    "pooling": ("max", "average", "concatenated"),
    "text_model": ("minilm", "bert-chinese"),
    "training": ("best", "paper", "paper-creative-ranking"),
    "procedure": ("fast", "paper", "paper-light"),
}
_COMMERCIAL = {
    "editor": ("mesh",),
    "procedure": ("fast",),
    "person_masks": CHOICES["person_masks"],  # another model's licence is unknown
}


@dataclass(frozen=True)
class Settings:
    profile: str = "standard"
    editor: str = "generator"
    generator: str = "mobilestylegan"
    person_masks: str = "off"
    pooling: str = "max"
    text_model: str = "minilm"
    training: str = "best"
    procedure: str = "fast"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value not in CHOICES[name] and not (name == "person_masks" and "/" in value):
                raise InputError(f'{name} cannot be "{value}". Use {" or ".join(CHOICES[name])}.')
            if self.commercial and value not in _COMMERCIAL.get(name, (value,)):
                raise InputError(
                    f'Under the commercial profile, {name} cannot be "{value}": it needs a model '
                    f"that is not licensed for that. Use {' or '.join(_COMMERCIAL[name])}."
                )

    @property
    def commercial(self) -> bool:
        return self.profile == "commercial"

    def changed(self, changes: Mapping[str, str | None]) -> Self:
        """With each named setting replaced, unless its new value is None."""
        if unknown := changes.keys() - CHOICES.keys():
            raise InputError(
                f'There is no setting "{min(unknown)}". Choose among {", ".join(CHOICES)}.'
            )
        given = {name: value for name, value in changes.items() if value is not None}
        implied = {name: _COMMERCIAL[name][0] for name in ("editor", "procedure")}
        return replace(self, **(implied if given.get("profile") == "commercial" else {}) | given)


DEFAULTS = Settings()
PRESETS = {
    "standard": DEFAULTS,
    "commercial": DEFAULTS.changed({"profile": "commercial"}),
    "paper": Settings(
        generator="stylegan2",
        person_masks="mediapipe",
        text_model="bert-chinese",
        training="paper",
        procedure="paper",
    ),
}
