"""One ad's files as a platform takes them: converted where that is safe, and all arms alike."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from adsee_engine.creatives import colour
from adsee_engine.creatives.arms import ArmFile, ArmPicture, encode_arms
from adsee_engine.creatives.provenance import Origin, SourceType, read_origin
from adsee_engine.creatives.signing import Change, Credentials
from adsee_engine.editing.variant import FORMAT
from adsee_engine.errors import InputError
from adsee_engine.platforms.presets import FileFit, FileRule, Preset
from adsee_engine.workflows.export_checks import CheckedFile, Licences
from db.queries.variants import StoredVariant


@dataclass(frozen=True)
class Packing:
    """What holds for every file of a bundle."""

    licences: Licences
    credentials: Credentials
    max_bytes: int | None = None
    preset: Preset | None = None


@dataclass(frozen=True, eq=False)
class Artwork:
    """A file that one or more arms show."""

    file: CheckedFile
    picture: ArmPicture | None  # None goes as it is
    fit: FileFit | None


class Encoded(NamedTuple):
    file: ArmFile
    width: int
    height: int
    converted: str | None = None  # for the platform


def untouched(file: CheckedFile, preset: Preset | None) -> Artwork:
    creative = file.creative
    if creative.still:
        return _still(file, ArmPicture(creative, creative.pixels, read_origin(file.data)), preset)
    facts = creative.width, creative.height, creative.format, len(file.data)
    return Artwork(file, None, preset.fit_moving(*facts) if preset else None)


def edited(
    variant: StoredVariant, file: CheckedFile, control: ArmPicture, packing: Packing
) -> Artwork:
    change = Change(" ".join(variant.description), _made_by(variant, packing.licences))
    pixels = file.creative.pixels
    is_in_place = variant.kind != FORMAT and pixels.shape == control.pixels.shape
    like = control.creative if is_in_place else file.creative
    return _still(file, ArmPicture(like, pixels, control.origin, change), packing.preset)


def encode_cover(file: CheckedFile, packing: Packing) -> ArmFile:
    """A stored frame, or a video's own, as a JPEG."""
    creative = replace(file.creative, format="JPEG")
    [cover] = encode_arms(
        [ArmPicture(creative, creative.pixels, Origin())],
        credentials=packing.credentials,
        max_bytes=packing.max_bytes,
    )
    return cover


def encode_artworks(artworks: list[Artwork], packing: Packing) -> dict[Artwork, Encoded]:
    """The control comes first. Pictures under one rule get one format and one quality."""
    done: dict[Artwork, Encoded] = {}
    by_rule: dict[FileRule | None, dict[Artwork, ArmPicture]] = defaultdict(dict)
    for each in artworks:
        creative = each.file.creative
        if each.picture:
            by_rule[each.fit.rule if each.fit else None][each] = each.picture
        elif packing.max_bytes and len(each.file.data) > packing.max_bytes:
            raise InputError(
                "Its video or banner is over the limit, and cannot be made smaller here."
            )
        else:
            file = ArmFile(each.file.data, creative.format)
            done[each] = Encoded(file, creative.width, creative.height)
    for rule, pictures in by_rule.items():
        done |= _under_rule(pictures, rule, packing)
    return done


def _still(file: CheckedFile, picture: ArmPicture, preset: Preset | None) -> Artwork:
    height, width = picture.pixels.shape[:2]
    return Artwork(file, picture, preset.fit_picture(width, height) if preset else None)


def _under_rule(
    pictures: Mapping[Artwork, ArmPicture], rule: FileRule | None, packing: Packing
) -> dict[Artwork, Encoded]:
    most = min(filter(None, [packing.max_bytes, rule.still_bytes if rule else None]), default=None)

    def attempt(kind: str | None) -> dict[Artwork, Encoded]:
        arms = [_converted(p, each.fit, kind) if kind else p for each, p in pictures.items()]
        files = encode_arms(arms, credentials=packing.credentials, max_bytes=most)
        return {
            each: Encoded(
                file, arm.creative.width, arm.creative.height, kind and _conversions(each, kind)
            )
            for each, arm, file in zip(pictures, arms, files, strict=True)
        }

    if rule is None:
        return attempt(None)
    creatives = [picture.creative for picture in pictures.values()]
    is_opaque = all(each.alpha is None or each.alpha.min() == 255 for each in creatives)
    kind = creatives[0].format
    if kind not in rule.still:
        kind = "JPEG" if is_opaque and not creatives[0].lossless else "PNG"
    try:
        return attempt(kind)
    except InputError:
        if kind == "JPEG" or not is_opaque:
            raise
    return attempt("JPEG")


def _converted(picture: ArmPicture, fit: FileFit | None, kind: str) -> ArmPicture:
    """In 8-bit sRGB, which is how it was shown for review."""

    def sized(values: np.ndarray) -> np.ndarray:
        if not (fit and fit.halved):
            return values
        height, width = values.shape[:2]
        blocks = values.reshape(height // 2, 2, width // 2, 2, *values.shape[2:])
        return np.rint(blocks.mean(axis=(1, 3))).astype(np.uint8)

    old = picture.creative
    creative = replace(
        old,
        format=kind,
        pixels=sized(old.pixels),
        native=sized(colour.to_srgb(old.native, old.profile)),
        alpha=None if old.alpha is None else sized(old.alpha),
        profile=None,
        deep_alpha=None,
        colour_chunks=(),
    )
    return picture._replace(creative=creative, pixels=sized(picture.pixels))


def _conversions(artwork: Artwork, kind: str) -> str | None:
    assert artwork.picture and artwork.fit
    was = artwork.picture.creative
    is_cmyk = was.native.shape[2] == 4
    steps = {
        f"{was.format} to {kind}": was.format != kind,
        f"{'CMYK' if is_cmyk else 'its colour profile'} to sRGB": is_cmyk or bool(was.profile),
        "16 bits to 8": was.native.itemsize > 1,
        f"{was.width}×{was.height} to half": artwork.fit.halved,
    }
    return "; ".join(step for step, was_taken in steps.items() if was_taken) or None


def _made_by(variant: StoredVariant, licences: Licences) -> SourceType:
    if licences.generator_of(variant):
        return SourceType.EDITED_BY_AI
    by_hand = variant.origin == "manual" and variant.kind != FORMAT
    return SourceType.EDITED_BY_HAND if by_hand else SourceType.ALTERED_BY_ALGORITHM
