"""The files of one ad's A/B test. All get the same compression, so only the changes differ."""

from collections.abc import Sequence
from typing import NamedTuple

from adsee_engine.creatives.creative import WEB_SUFFIXES, Creative, Pixels
from adsee_engine.creatives.encoding import encode
from adsee_engine.creatives.signing import XMP, Credentials, sign
from adsee_engine.errors import InputError

# None is the format's best. Below 50, a file no longer looks like the picture that was approved.
QUALITIES = (None, *range(90, 45, -5))


class ArmPicture(NamedTuple):
    creative: Creative  # whose colour space and transparency it keeps
    pixels: Pixels
    made_by_ai: str | None = None  # what was changed so, for its content credentials


def encode_arms(
    arms: Sequence[ArmPicture], *, credentials: Credentials, max_bytes: int | None = None
) -> tuple[list[bytes], str]:
    """The files and their format, at the best quality where all fit. The control comes first."""
    original = arms[0].creative
    kind = _format_for_platforms(original)
    for quality in QUALITIES:
        files: list[bytes] = []
        for creative, pixels, made_by_ai in arms:
            file = encode(
                creative, pixels, format=kind, quality=quality, xmp=XMP if made_by_ai else None
            )
            if made_by_ai:
                file = sign(
                    file,
                    format=kind,
                    parent=files[0],
                    description=made_by_ai,
                    credentials=credentials,
                )
            files.append(file)
            if max_bytes and (size := len(file)) > max_bytes:
                break
        else:
            return files, kind
    advice = "a smaller original" if kind == "JPEG" else "the original as a JPEG"
    raise InputError(
        f"As a {original.width}×{original.height} {kind} it needs at least {size / 1000:,.0f} KB, "
        f"and squeezing it further would spoil the approved picture. Import {advice}, "
        "or raise the limit."
    )


def _format_for_platforms(original: Creative) -> str:
    if original.format in WEB_SUFFIXES:
        return original.format
    return "JPEG" if original.alpha is None or original.alpha.min() == 255 else "PNG"
