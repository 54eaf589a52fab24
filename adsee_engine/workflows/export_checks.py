"""Whether a stored variant can be exported. Review asks too, so it offers none that cannot."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from adsee_engine.creatives import Creative, decode
from adsee_engine.creatives.creative import signature_of
from adsee_engine.editing.variant import COVER, FORMAT, OWN, Variant
from adsee_engine.errors import AdseeError, InputError
from adsee_engine.features.record import face_encoder
from adsee_engine.settings import CHOICES, Settings
from adsee_engine.weights.catalogue import BY_CHOICE, PretrainedModel
from adsee_engine.workflows.brand import forbidden
from adsee_engine.workflows.creatives import stored_name
from db.files import content_hash
from db.queries.settings import read_settings, settings_by_model
from db.queries.variants import approved_variants
from db.workspace import Workspace

_PASTE = "paper-paste"  # the one editor whose name does not say which generator it used


@dataclass(frozen=True)
class Licences:
    """The settings now, and those that each model was trained with."""

    settings: Settings
    trained_with: dict[int, Settings]

    def generator_of(self, variant: Variant) -> str | None:
        """The generative model that had a part in its pixels, if any did."""
        name = (variant.editor or "").partition("-")[0]
        if name in CHOICES["generator"]:
            return name
        return self.settings.generator if variant.editor == _PASTE else None

    def non_commercial(self, variant: Variant) -> list[PretrainedModel]:
        """The generator that made it, and the one whose latents chose it."""
        names = {self.generator_of(variant)}
        if variant.origin == "search" and variant.model_id in self.trained_with:
            names.add(face_encoder(self.trained_with[variant.model_id]))
        return [models[0] for name, models in BY_CHOICE.items() if name in names]

    def rules_out(self, variant: Variant) -> bool:
        return self.settings.commercial and bool(self.non_commercial(variant))

    def lines(self, variants: Iterable[Variant]) -> list[str]:
        models = dict.fromkeys(model for each in variants for model in self.non_commercial(each))
        return [f"Non-commercial model used: {model.name}. {model.licence}." for model in models]


def read_licences(connection: sa.Connection) -> Licences:
    return Licences(read_settings(connection), settings_by_model(connection))


def approved_licence_lines(connection: sa.Connection) -> list[str]:
    return read_licences(connection).lines(approved_variants(connection))


@dataclass(frozen=True)
class CheckedFile:
    digest: str
    data: bytes

    @cached_property
    def creative(self) -> Creative:
        return decode(self.data, name=stored_name(self.digest))


class AdFiles:
    """An ad's stored files. Each is read, checked and decoded once, however many arms show it."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.files
        self._read: dict[str, CheckedFile] = {}

    def original(self, variant: Variant) -> CheckedFile | None:
        return self._checked(variant.source_hash, "original", "Import its picture again.")

    def shown(self, variant: Variant) -> CheckedFile | None:
        """A headline's variant shows the original."""
        if variant.creative_hash == variant.source_hash:
            return self.original(variant)
        cure = "Add your picture again." if variant.editor == OWN else "Enhance it again."
        return self._checked(variant.creative_hash, "edit", cure)

    def _checked(self, digest: str | None, what: str, cure: str) -> CheckedFile | None:
        if digest is None:
            return None
        if digest not in self._read:
            try:
                data = self._store.read(digest)
            except (AdseeError, OSError) as error:
                raise InputError(f"Its stored {what} is missing. {cure}") from error
            if content_hash(data) != digest:
                raise InputError(f"Its stored {what} has been altered. {cure}")
            self._read[digest] = CheckedFile(digest, data)
        return self._read[digest]


def export_refusal(
    workspace: Workspace,
    variant: Variant,
    *,
    licences: Licences | None = None,
    files: AdFiles | None = None,
) -> str | None:
    """Why no export would take it, even once approved, with the cure. None if one would.

    It reads both files, and decodes them if the original is a PNG. Whoever asks about several
    variants can pass `licences`, and `files` for those of one ad.
    """
    licences = licences or workspace.query(read_licences)
    if licences.rules_out(variant):
        return (
            f"It was made with {licences.non_commercial(variant)[0].name}, which the commercial "
            "profile rules out. Enhance it again."
        )
    files = files or AdFiles(workspace)
    try:
        original, edited = files.original(variant), files.shown(variant)
        if (
            original
            and edited
            and variant.editor not in (OWN, FORMAT)
            and signature_of(original.data) == "PNG"
            and not edited.creative.has_colours_of(original.creative)
        ):
            return (
                "Its stored variant lacks the original's gamma, colour space or transparency, so "
                "the two would differ all over. Enhance it again."
            )
        if original and edited and variant.editor != OWN and variant.kind != COVER:
            return _brand_refusal(workspace, variant, original, edited)
    except AdseeError as error:
        return str(error)
    return None


def _brand_refusal(
    workspace: Workspace, variant: Variant, original: CheckedFile, edited: CheckedFile
) -> str | None:
    """A colour may have been locked, or a region marked, since it was made."""
    brand = workspace.query(forbidden, variant.ad_id, original.digest)
    if edited is original or not (brand.locked or brand.never_change):
        return None
    before, after = original.creative.pixels, edited.creative.pixels
    fault = brand.broken_by(before, after, kind=variant.kind)
    return f"{fault} Enhance it again." if fault else None
