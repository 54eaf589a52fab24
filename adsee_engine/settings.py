"""A workspace's choices: which models read its ads, train on them and edit them."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from adsee_engine.errors import InputError

# For each setting, its choices and the part that each one plugs in, if any. A part is named and not
# imported, so that only the chosen one is ever loaded.
CHOICES: dict[str, dict[str, str]] = {
    "profile": {"standard": "", "commercial": ""},
    "editor": {
        "mesh": "adsee_engine.editing.face.editor:MeshEditor",
        "generator": "adsee_engine.editing.generator.acting:GeneratorEditor",
    },
    "generator": {
        "mobilestylegan": "adsee_engine.editing.generator.generator:MobileGenerator",
        "stylegan2": "adsee_engine.papers.stylegan2:PaperGenerator",
    },
    "face_latents": {
        "resnet": "adsee_engine.features.embeddings:embed_faces",
        "generator": "adsee_engine.editing.generator.generator:generator_latents",
    },
    "person_masks": {  # or any transformers model, by name or folder
        "off": "adsee_engine.features.pictures:in_their_picture",
        "mediapipe": "adsee_engine.papers.features:isolated",
    },
    "pooling": {"max": "", "average": "", "concatenated": ""},
    "text_model": {
        "minilm": "adsee_engine.features.embeddings:embed_with_minilm",
        "bert-chinese": "adsee_engine.papers.features:embed_with_bert",
    },
    "training": {
        "best": "adsee_engine.prediction.creative.training:train",
        "paper": "adsee_engine.papers.training:train_as_on_qq_ad",
        "paper-creative-ranking": "adsee_engine.papers.training:train_as_on_creative_ranking",
    },
    "procedure": {
        "fast": "adsee_engine.search.verdicts:search_quickly",
        "paper": "adsee_engine.papers.search:search_in_full",
        "paper-light": "adsee_engine.papers.search:search_lightly",
    },
}
_EDITOR_OF_PROCEDURE = dict.fromkeys(
    ("paper", "paper-light"), "adsee_engine.papers.paste:PasteEditor"
)
_COMMERCIAL = {
    "editor": ("mesh",),
    "face_latents": ("resnet",),
    "procedure": ("fast",),
    "person_masks": ("off", "mediapipe"),  # another model's licence is unknown
}


@dataclass(frozen=True)
class Settings:
    """The defaults load nothing non-commercial."""

    profile: str = "standard"
    editor: str = "mesh"
    generator: str = "mobilestylegan"
    face_latents: str = "resnet"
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

    def part(self, name: str) -> Any:
        """What a setting plugs in. A model of the user's own takes the last choice's part."""
        parts = CHOICES[name]
        return pkgutil.resolve_name(parts.get(getattr(self, name)) or [*parts.values()][-1])

    def editor_class(self) -> Any:
        """The procedure's own editor if it has one, and otherwise the chosen one."""
        own = _EDITOR_OF_PROCEDURE.get(self.procedure)
        return pkgutil.resolve_name(own) if own else self.part("editor")

    def changed(self, changes: Mapping[str, str | None]) -> Self:
        """With each named setting replaced, unless its new value is None."""
        if unknown := changes.keys() - CHOICES.keys():
            raise InputError(
                f'There is no setting "{min(unknown)}". Choose among {", ".join(CHOICES)}.'
            )
        given = {name: value for name, value in changes.items() if value is not None}
        implied = {name: _COMMERCIAL[name][0] for name in ("editor", "face_latents", "procedure")}
        return replace(self, **(implied if given.get("profile") == "commercial" else {}) | given)


DEFAULTS = Settings()
PRESETS = {
    "standard": DEFAULTS,
    "commercial": Settings(profile="commercial"),
    "paper": Settings(
        editor="generator",
        generator="stylegan2",
        face_latents="generator",
        person_masks="mediapipe",
        text_model="bert-chinese",
        training="paper",
        procedure="paper",
    ),
}
