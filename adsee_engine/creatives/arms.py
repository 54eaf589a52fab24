"""The two files of an A/B test. Both get the same compression, so only the edit differs."""

from dataclasses import dataclass

from adsee_engine.creatives.creative import WEB_SUFFIXES, Creative, Pixels
from adsee_engine.creatives.encoding import encode
from adsee_engine.creatives.signing import XMP, Credentials, sign
from adsee_engine.errors import InputError

# None is the format's best. Below 50, a file no longer looks like the picture that was approved.
QUALITIES = (None, *range(90, 45, -5))


@dataclass(frozen=True)
class Arms:
    control: bytes
    edited: bytes
    format: str
    quality: int | None


def encode_arms(
    original: Creative,
    edited: Pixels,
    *,
    description: str,
    credentials: Credentials,
    max_bytes: int | None = None,
) -> Arms:
    """At the best quality where both fit once the edit is signed."""
    kind = _format_for_platforms(original)
    for quality in QUALITIES:
        control = encode(original, original.pixels, format=kind, quality=quality)
        size = len(control)
        if max_bytes and size > max_bytes:
            continue
        plain = encode(original, edited, format=kind, quality=quality, xmp=XMP)
        signed = sign(
            plain, format=kind, parent=control, description=description, credentials=credentials
        )
        size = len(signed)
        if not max_bytes or size <= max_bytes:
            return Arms(control, signed, kind, quality)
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
