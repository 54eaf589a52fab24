"""Which ads have which tags. It is worked out when asked, and kept until what it rests on changes.

Nothing here loads a model.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from adsee_engine.errors import InputError
from adsee_engine.features.record import WIDTHS, extractor
from adsee_engine.features.tags.built_in import BUILT_IN
from adsee_engine.features.tags.matching import MOST_EXAMPLES
from adsee_engine.features.tags.tag import AutomaticTag, Seen
from adsee_engine.features.tags.written import is_from_a_name, shared_tags
from adsee_engine.workflows.meanings import meanings_of
from adsee_engine.workflows.read_videos import MEASURED_PARTS, video_measures
from db.queries import tags as stored
from db.queries.features import read_vectors, vectors_digest
from db.workspace import Workspace

Source = Literal["built_in", "described", "column", "name"]
Basis = Literal["automatic", "corrected", "column", "name"]
_SAMPLE = 256  # pictures, which tell the usual one well enough
_PARTS = ("face_count", "measures", "multimedia")


@dataclass(frozen=True, eq=False)
class TaggedAds:
    """Every ad, the most shown first, and the tags that need no picture."""

    table: pd.DataFrame
    hashes: pd.Index  # of their pictures, each once
    picture: np.ndarray  # each ad's place in `hashes`; -1 with no picture
    creative: np.ndarray  # one number for ads that run the same one, imported or not

    @cached_property
    def written(self) -> dict[str, np.ndarray]:
        return shared_tags(self.table.name.tolist(), self.table.details.tolist())

    def rows_in(self, pictures: "ReadPictures") -> np.ndarray:
        """-1 for an ad whose picture is missing or unread."""
        places = pictures.hashes.get_indexer(self.hashes)
        is_read = np.append(pictures.seen.is_read, False)[places]
        return np.append(np.where(is_read, places, -1), -1)[self.picture]


@dataclass(frozen=True, eq=False)
class ReadPictures:
    hashes: pd.Index
    seen: Seen
    # By tag: what its margins were worked out from, and the margins.
    margins: dict[str, tuple[object, np.ndarray]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Tagging:
    """A workspace's tags as they stand. Its arrays have a row for each of `ads`."""

    workspace: Workspace
    ads: TaggedAds
    automatic: dict[str, AutomaticTag]  # the user's first
    said: dict[str, dict[str, bool]]  # by tag and picture
    pictures_version: object

    @property
    def names(self) -> list[str]:
        return [*self.automatic, *self.ads.written]

    @property
    def pictures(self) -> ReadPictures:
        return read_pictures(self.workspace, self.pictures_version)

    @cached_property
    def rows(self) -> np.ndarray:
        return self.ads.rows_in(self.pictures)

    @property
    def unread(self) -> int:
        return int(((self.rows < 0) & (self.ads.picture >= 0)).sum())

    def named(self, name: str) -> str:
        """The tag's own spelling."""
        spelt = {each.casefold(): each for each in self.names}
        if (found := spelt.get(" ".join(name.split()).casefold())) is None:
            raise InputError(f'There is no tag "{name}". Choose one of the list (`adsee tags`).')
        return found

    def source(self, name: str) -> Source:
        if tag := self.automatic.get(name):
            return "built_in" if tag.built_in else "described"
        return "name" if is_from_a_name(name) else "column"

    def of_ads(self, values: np.ndarray) -> np.ndarray:
        """From a value for each of `pictures`; NaN for an ad that has none."""
        return np.append(values, np.nan)[self.rows]

    def margins(self, name: str) -> np.ndarray:
        """Above zero where an ad has the tag, infinite where a person said, NaN where unknown."""
        if name not in self.automatic:
            margins = np.full(len(self.ads.table), -1.0)
            margins[self.ads.written[name]] = 1
            return margins
        tag, said, pictures = self.automatic[name], self.said.get(name, {}), self.pictures
        if pictures.margins.get(name, [None])[0] != (basis := (tag.about, said)):
            pictures.margins[name] = basis, self._guesses(tag, pictures.seen)
        margins = self.of_ads(pictures.margins[name][1])
        for applies, margin in ((True, np.inf), (False, -np.inf)):
            if hashes := [each for each, has in said.items() if has == applies]:
                margins[np.append(self.ads.hashes.isin(hashes), False)[self.ads.picture]] = margin
        return margins

    def ads_with(self, name: str) -> list[str]:
        return self.ads.table.ad_id[self.margins(name) > 0].tolist()

    def of_ad(self, ad_id: str) -> dict[str, Basis]:
        """Its tags, and how it came by each. It does not read the other ads' pictures."""
        row = self.row_of(ad_id)
        found: dict[str, Basis] = {}
        if picture := self.ads.table.creative_hash[row]:
            with self.workspace.read():
                seen = seen_in(self.workspace, [picture])
                for name, tag in self.automatic.items():
                    said = self.said.get(name, {}).get(picture)
                    if said or (said is None and self._guesses(tag, seen)[0] > 0):
                        found[name] = "corrected" if said else "automatic"
        for name, rows in self.ads.written.items():
            if row in rows:
                found[name] = "name" if is_from_a_name(name) else "column"
        return found

    def row_of(self, ad_id: str) -> int:
        if not len(rows := np.flatnonzero(self.ads.table.ad_id.to_numpy() == ad_id)):
            raise InputError(f'There is no ad "{ad_id}" in this workspace.')
        return int(rows[0])

    def _guesses(self, tag: AutomaticTag, seen: Seen) -> np.ndarray:
        if tag.learns and (said := list(self.said.get(tag.name, {}).items())[:MOST_EXAMPLES]):
            hashes, applies = zip(*said, strict=True)
            examples = _examples(self.workspace, self.pictures_version, hashes)
            usual = _usual_meaning(self.workspace, self.pictures_version)
            tag = tag.taught(examples, np.array(applies), usual)
        return tag.margins(seen)


def tagging_of(workspace: Workspace) -> Tagging:
    """The same object until the ads, their pictures or the tags change."""
    return _tagging(workspace, *_versions(workspace, workspace.stamp))


def seen_in(workspace: Workspace, hashes: Sequence[str], meaning: np.ndarray | None = None) -> Seen:
    with workspace.read() as connection:
        parts = {
            part: read_vectors(connection, hashes, extractor(part), WIDTHS[part])
            for part in (*_PARTS, *["meaning"] * (meaning is None))
        }
        words, lettered = stored.lettering_of(connection, hashes)
        video = video_measures(connection, hashes)
    given = {} if meaning is None else {"meaning": meaning}
    return Seen(**parts, **given, words=words, lettered=lettered, video=video)


@lru_cache(maxsize=1)
def _versions(workspace: Workspace, _stamp: str) -> tuple[object, object, tuple, tuple]:
    with workspace.read() as connection:
        said, parts = stored.examples_by_tag(connection), ("meaning", *_PARTS, *MEASURED_PARTS)
        return (
            stored.ads_to_tag_digest(connection),
            tuple(vectors_digest(connection, extractor(part)) for part in parts),
            tuple(stored.own_tags(connection)),
            tuple((tag, tuple(examples.items())) for tag, examples in said.items()),
        )


@lru_cache(maxsize=1)
def _tagging(
    workspace: Workspace, ads: object, pictures: object, own: tuple, said: tuple
) -> Tagging:
    described = (
        AutomaticTag.described(tag.name, tag.description, np.frombuffer(tag.meaning, np.float32))
        for tag in own
    )
    automatic = {tag.name: tag for tag in (*described, *BUILT_IN)}
    examples = {tag: dict(each) for tag, each in said}
    return Tagging(workspace, _ads(workspace, ads), automatic, examples, pictures)


@lru_cache(maxsize=1)
def _ads(workspace: Workspace, _version: object) -> TaggedAds:
    table = workspace.query(stored.ads_to_tag)
    picture, hashes = pd.factorize(table.creative_hash)
    return TaggedAds(table, hashes, picture, pd.factorize(table.creative)[0])


@lru_cache(maxsize=1)
def read_pictures(workspace: Workspace, _version: object) -> ReadPictures:
    with workspace.read():
        held = meanings_of(workspace)
        return ReadPictures(held.hashes, seen_in(workspace, held.hashes.tolist(), held.vectors))


@lru_cache(maxsize=64)
def _examples(workspace: Workspace, _version: object, hashes: tuple[str, ...]) -> Seen:
    return seen_in(workspace, hashes)


@lru_cache(maxsize=1)
def _usual_meaning(workspace: Workspace, _version: object) -> np.ndarray:
    name = extractor("meaning")
    with workspace.read() as connection:
        some = stored.sample_of_pictures(connection, name, _SAMPLE)
        return read_vectors(connection, some, name, WIDTHS["meaning"]).sum(axis=0) / (
            len(some) or 1
        )
