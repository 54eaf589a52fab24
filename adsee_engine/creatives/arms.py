"""The files of one ad's A/B test. All get the same compression, so only the changes differ."""

from collections.abc import Sequence
from typing import NamedTuple

from adsee_engine.creatives.creative import WEB_SUFFIXES, Creative, Pixels
from adsee_engine.creatives.encoding import encode
from adsee_engine.creatives.provenance import Origin, SourceType, most_generated
from adsee_engine.creatives.signing import Change, Credentials, sign
from adsee_engine.errors import InputError

# None is the format's best. Below 50, a file no longer looks like the picture that was approved.
QUALITIES = (None, *range(90, 45, -5))


class ArmPicture(NamedTuple):
    creative: Creative  # whose colour space and transparency it keeps
    pixels: Pixels
    origin: Origin  # what that creative's file says of itself
    change: Change | None = None  # by AdSEE, to the control

    @property
    def source_type(self) -> SourceType | None:
        return most_generated(self.origin.ai_mark, self.change.made_by if self.change else None)


class ArmFile(NamedTuple):
    data: bytes
    format: str
    source_type: SourceType | None = None
    origin: Origin | None = None


class _TooLargeError(InputError):
    pass


def encode_arms(
    arms: Sequence[ArmPicture], *, credentials: Credentials, max_bytes: int | None = None
) -> list[ArmFile]:
    """At the best quality where all fit. The control comes first.

    Earlier credentials that stand in the way are left behind, but an AI mark never is.
    """
    try:
        return _fitted(arms, credentials, max_bytes)
    except InputError as error:
        if not any(arm.origin.signed for arm in arms):
            raise
        too_large = isinstance(error, _TooLargeError)
        why = "they do not fit the size limit" if too_large else "they cannot be signed anew"
    bare = [arm._replace(origin=arm.origin.without_credentials(why)) for arm in arms]
    return _fitted(bare, credentials, max_bytes)


def _fitted(
    arms: Sequence[ArmPicture], credentials: Credentials, max_bytes: int | None
) -> list[ArmFile]:
    original = arms[0].creative
    kind = _format_for_platforms(original)
    for quality in QUALITIES:
        files: list[ArmFile] = []
        unsigned_control = b""
        for arm in arms:
            xmp = arm.source_type.xmp if arm.source_type else None
            data = encode(
                arm.creative, arm.pixels, format=kind, quality=quality, xmp=xmp, is_for_upload=True
            )
            unsigned_control = unsigned_control or data
            if arm.source_type or arm.origin.signed:
                parent = arm.origin.signed or (unsigned_control if arm.change else data)
                data = sign(
                    data,
                    origin=arm.origin,
                    parent=parent,
                    change=arm.change,
                    credentials=credentials,
                )
            files.append(ArmFile(data, kind, arm.source_type, arm.origin))
            if max_bytes and (size := len(data)) > max_bytes:
                break
        else:
            return files
    advice = "a smaller original" if kind == "JPEG" else "the original as a JPEG"
    raise _TooLargeError(
        f"As a {original.width}×{original.height} {kind} it needs at least {size / 1000:,.0f} KB, "
        f"and squeezing it further would spoil the approved picture. Import {advice}, "
        "or raise the limit."
    )


def _format_for_platforms(original: Creative) -> str:
    if original.format in WEB_SUFFIXES:
        return original.format
    return "JPEG" if original.alpha is None or original.alpha.min() == 255 else "PNG"
