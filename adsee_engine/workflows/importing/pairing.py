"""Pair by hand what no name could match. A choice also holds for later imports."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher

from adsee_engine.errors import InputError
from adsee_engine.workflows.importing.matching import loose_name
from adsee_engine.workflows.library.creatives import write_creative
from db.queries import importing, pairing
from db.queries.creatives import add_creatives
from db.workspace import Workspace


def pair(workspace: Workspace, name: str, creative_hash: str) -> int:
    """Give a creative to the ads with this asset name or id, and return how many they are."""
    with workspace.write() as connection:
        ads = [
            ad for ad in importing.stored_ads(connection).values() if name in (ad.asset, ad.ad_id)
        ]
        if not ads:
            raise InputError(f'No ad has the asset name or id "{name}".')
        paired = [replace(ad, creative_hash=creative_hash) for ad in ads]
        importing.save_ads(connection, paired, {ad.ad_id: ad for ad in ads}, simulated=False)
        pairing.remember_names(connection, {name: creative_hash}, chosen=True)
    return len(ads)


def pair_with_file(workspace: Workspace, name: str, data: bytes, *, file_name: str) -> int:
    creative = write_creative(workspace, data, name=file_name)
    with workspace.write() as connection:
        add_creatives(connection, [creative])
        pairing.remember_names(connection, {file_name: creative.content_hash}, chosen=False)
        return pair(workspace, name, creative.content_hash)


def likeliest_first(name: str, file_names: Iterable[str]) -> list[str]:
    matcher = SequenceMatcher(b=loose_name(name.replace("/", " ")), autojunk=False)

    def likeness(file_name: str) -> float:
        matcher.set_seq1(loose_name(file_name))
        return matcher.ratio()

    return sorted(file_names, key=likeness, reverse=True)
