"""Add a variant to an ad: the user's own, or one that an editor has made."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from adsee_engine.creatives import decode, read_file
from adsee_engine.creatives.creative import is_video
from adsee_engine.editing.own import own_variant
from adsee_engine.editing.variant import COVER, Variant
from adsee_engine.errors import InputError
from adsee_engine.workflows.creatives import load_creative, write_creative
from db.files import content_hash
from db.queries.creatives import add_creatives
from db.queries.features import AdContent, ad_contents
from db.queries.variants import StoredVariant, add_variant, get_variant
from db.workspace import Workspace

GONE = "This ad is no longer in the workspace."
NEVER = "The ad is marked as never to be edited."


def add_own_variant(
    workspace: Workspace, ad_id: str, *, image: Path | None = None, headline: str | None = None
) -> StoredVariant:
    """It waits for review like any other. Adding the same one again changes nothing."""
    ad = find_ad(workspace, ad_id)
    if ad.never_edit:
        raise InputError(f"{NEVER} Lift the mark first.")
    file, name = (read_file(image), image.name) if image else (None, "")
    if file and content_hash(file) == ad.creative_hash:
        file = None
    variant = own_variant(
        load_creative(workspace, ad.creative_hash) if ad.creative_hash and image else None,
        ad.title,
        picture=None if file is None else decode(file, name=name),
        file_name=name,
        headline=headline,
    )
    save = saving(workspace, ad, variant, file if "picture" in variant.changes else None)
    with workspace.write() as connection:
        return get_variant(connection, save(connection))


def saving(
    workspace: Workspace, ad: AdContent, variant: Variant, picture: bytes | None
) -> Callable[[sa.Connection], int]:
    """Write its file, and return the function that records the variant and gives its id."""
    name = f"The variant of {ad.ad_id}"
    written = [write_creative(workspace, picture, name=name)] if picture else []
    shown = written[0].content_hash if written else ad.creative_hash if variant.changes else None
    variant = replace(variant, ad_id=ad.ad_id, source_hash=ad.creative_hash, creative_hash=shown)
    if picture and (is_video(picture) or variant.kind == COVER):
        variant = replace(variant, video_hash=shown if is_video(picture) else ad.creative_hash)

    def save(connection: sa.Connection) -> int:
        if not ad_contents(connection, [ad.ad_id]):
            raise InputError(GONE)
        add_creatives(connection, written)
        return add_variant(connection, variant)

    return save


def find_ad(workspace: Workspace, ad_id: str) -> AdContent:
    return workspace.query(find_ads, [ad_id])[0]


def find_ads(connection: sa.Connection, ad_ids: Sequence[str] | None) -> list[AdContent]:
    """The named ads, each of which must exist, or every ad."""
    found = ad_contents(connection, ad_ids)
    if unknown := set(ad_ids or ()) - {ad.ad_id for ad in found}:
        raise InputError(f'There is no ad "{min(unknown)}" in this workspace.')
    return found


def picture_refusal(ad: AdContent) -> str | None:
    """Why its picture is not even opened."""
    if not ad.creative_hash:
        return "The ad has no picture."
    return NEVER if ad.never_edit else None
