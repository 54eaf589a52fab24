"""Pair by hand what no name could match. A choice holds for later imports, and can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.workflows.creatives import write_creative
from adsee_engine.workflows.importing.matching import NameIndex, loose_name
from adsee_engine.workflows.importing.plan import Library
from db.queries import importing
from db.queries.creatives import add_creatives
from db.queries.importing import AdDetails, FileName
from db.workspace import Workspace


@dataclass(frozen=True)
class Paired:
    ads: int
    import_id: int | None  # by which it is undone; None if nothing changed


def pair(
    workspace: Workspace, name: str, creative_hash: str, *, file_name: str | None = None
) -> Paired:
    """Give a creative to the ads with this asset name or id. `file_name` is a new file's."""
    with workspace.write() as connection:
        library = Library.read(connection)
        ads = {ad.ad_id: replace(ad, creative_hash=creative_hash) for ad in _named(library, name)}
        names = library.new_names({file_name: creative_hash} if file_name else {})
        names[name] = FileName(creative_hash, chosen=True)
        changed = {**dict.fromkeys(library.bare_ads_of(ads)), **ads}
        return _store(connection, library, changed, names, f'the pairing of "{name}"')


def pair_with_file(workspace: Workspace, name: str, data: bytes, *, file_name: str) -> Paired:
    _named(workspace.query(Library.read), name)
    creative = write_creative(workspace, data, name=file_name)
    with workspace.write() as connection:
        add_creatives(connection, [creative])
        return pair(workspace, name, creative.content_hash, file_name=file_name)


def unpair(workspace: Workspace, name: str) -> Paired:
    """However long ago it was made. The ads get back the pictures that they had before it."""
    with workspace.write() as connection:
        library = Library.read(connection)
        if not (paired := library.names.get(name)) or not paired.chosen:
            raise InputError(f'Nobody has paired a picture with "{name}".')
        before = importing.picture_before_pairing(connection, name)
        # A file that is named like the ad would be matched to it again by the next import.
        alike = [
            file
            for file, to in library.names.items()
            if to.creative_hash == paired.creative_hash and not to.chosen
            if any(map(NameIndex([(file, file)]).find, _named(library, name)))
        ]
        ads = {
            ad.ad_id: replace(ad, creative_hash=before.get(ad.ad_id))
            for ad in _named(library, name)
            if ad.creative_hash == paired.creative_hash
        }
        names = dict.fromkeys([name, *alike])
        return _store(connection, library, ads, names, f'the unpairing of "{name}"')


def likeliest_first(name: str, file_names: Iterable[str]) -> list[str]:
    matcher = SequenceMatcher(b=loose_name(name.replace("/", " ")), autojunk=False)

    def likeness(file_name: str) -> float:
        matcher.set_seq1(loose_name(file_name))
        return matcher.ratio()

    return sorted(file_names, key=likeness, reverse=True)


def _named(library: Library, name: str) -> list[AdDetails]:
    if not (ads := [ad for ad in library.ads.values() if name in (ad.asset, ad.ad_id)]):
        raise InputError(f'No ad has the asset name or id "{name}".')
    return ads


def _store(
    connection: sa.Connection,
    library: Library,
    ads: Mapping[str, AdDetails | None],
    names: Mapping[str, FileName | None],
    source: str,
) -> Paired:
    named = sum(map(bool, ads.values()))
    ads = {ad_id: ad for ad_id, ad in ads.items() if ad != library.ads.get(ad_id)}
    if not ads and all(library.names.get(name) == to for name, to in names.items()):
        return Paired(named, None)
    summary = f"Ads: {sum(map(bool, ads.values())):,} updated."
    return Paired(named, library.change(connection, ads, names, source=source, summary=summary))
