"""The user as an editor: a designer's own picture or video, another headline, or both."""

import numpy as np

from adsee_engine.creatives import Creative
from adsee_engine.creatives.creative import VIDEO_SUFFIXES
from adsee_engine.editing.variant import OWN, Variant
from adsee_engine.errors import InputError

LONGEST_HEADLINE = 500  # characters; no platform takes half as many


def own_variant(
    original: Creative | None,
    title: str | None,
    *,
    picture: Creative | None = None,
    file_name: str = "",
    headline: str | None = None,
) -> Variant:
    """Of an ad with this picture and title. What is the same as the ad's own is no change."""
    changes, headline = {}, " ".join((headline or "").split())
    if len(headline) > LONGEST_HEADLINE:
        raise InputError(f"A headline can have {LONGEST_HEADLINE} characters at most.")
    if picture and not (picture.still or picture.format in VIDEO_SUFFIXES):
        raise InputError(f"{file_name} moves, and a variant must be a still picture or a video.")
    if picture and not (original and _look_alike(picture, original)):
        changes["picture"] = file_name
    if headline and headline != title:
        changes["headline"] = headline
    if not changes:
        raise InputError("Give a picture or a headline that differs from the ad's own.")
    return Variant(
        kind=OWN if "picture" in changes else "headline",
        editor=OWN,
        changes=changes,
        headline=changes.get("headline"),
        reason="This is your own variant, so only a test can show whether it helps.",
        origin="manual",
    )


def _look_alike(one: Creative, other: Creative) -> bool:
    """Two videos can share a cover, and differ in all the rest."""
    return one.still and other.still and np.array_equal(one.pixels, other.pixels)
