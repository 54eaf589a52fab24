"""The user as an editor: a designer's own picture, another headline, or both."""

import numpy as np

from adsee_engine.creatives import Creative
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
    if picture and not picture.still:
        raise InputError(f"{file_name} moves, and a variant's picture must be a still one.")
    if picture and not (original and np.array_equal(picture.pixels, original.pixels)):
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
