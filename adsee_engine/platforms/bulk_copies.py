"""What a copy of an ad changes in its row, on Meta and on Google."""

from typing import NamedTuple

from adsee_engine.errors import InputError
from adsee_engine.platforms.bulk_sheet import BulkSheet, Cells
from adsee_engine.platforms.headline_lengths import FIELDS


class NewAd(NamedTuple):
    """An arm of a test, with its files' names."""

    name: str
    headline: str | None = None  # None keeps the ad's own
    picture: str | None = None  # or its video's cover
    video: str | None = None  # None keeps the one that the platform has
    of_a_video: bool = False
    is_square: bool = False
    tests_picture: bool = False  # whether the ad's arms differ in their pictures


class CopiedRow(NamedTuple):
    cells: Cells
    notes: list[str]


def copy_ad(sheet: BulkSheet, row: Cells, ad: NewAd) -> CopiedRow:
    """Raises `InputError` where that ad's row cannot show this arm."""
    written, notes = _COPIERS[sheet.format.platform](sheet, row, ad)
    if ad.headline and sheet.values(row, "other_headlines"):
        notes.append("it has further headlines, which stay, so the new one will not always show")
    return CopiedRow(sheet.copy(row, written), notes)


def _on_meta(sheet: BulkSheet, row: Cells, ad: NewAd) -> tuple[dict[str, str], list[str]]:
    written = {"name": ad.name} | ({"headline": ad.headline} if ad.headline else {})
    has_video, notes = bool(sheet.values(row, "video", "of_the_video")), list[str]()
    if sheet.values(row, "cards"):
        raise InputError("It is a carousel, and AdSEE cannot tell which card to change.")
    if not (ad.picture and ad.tests_picture):
        return written, notes
    if ad.of_a_video and not has_video:
        raise InputError(f"It is a video here, and a picture ad in {sheet.name}.")
    written |= {"of_the_picture": "", "picture": ad.picture}
    if ad.video:
        written |= {"of_the_video": "", "video": ad.video}
    if has_video and not ad.of_a_video:
        notes.append("it is a video ad, so its pictures become the video's covers")
    if sheet.values(row, "other_pictures"):
        notes.append("it has a picture of its own for Instagram, which stays in every arm")
    return written, notes


def _on_google(sheet: BulkSheet, row: Cells, ad: NewAd) -> tuple[dict[str, str], list[str]]:
    """Every copy gets a file, since a responsive ad has no name but its picture's."""
    kind = "".join(sheet.values(row, "type")).casefold()
    if not ad.picture or ad.of_a_video or (kind and "display" not in kind and "image" not in kind):
        raise InputError("Only image ads and responsive display ads can be copied for Google.")
    is_responsive = "responsive" in kind or bool(sheet.values(row, "long_headline"))
    slot = "square" if is_responsive and ad.is_square else "picture"
    written, notes = {f"of_the_{slot}": "", slot: ad.picture}, []
    if not is_responsive or sheet.values(row, "name"):
        written["name"] = ad.name
    if ad.headline and not is_responsive:
        raise InputError("It is an image ad, which has no headline to change.")
    if ad.headline:
        fits = FIELDS["google"].check(ad.headline).fit == "fits"
        written["headline" if fits else "long_headline"] = ad.headline
    if is_responsive and ad.tests_picture:
        notes.append("its pictures of the other shape stay, so the new one will not always show")
    return written, notes


_COPIERS = {"meta": _on_meta, "google": _on_google}
