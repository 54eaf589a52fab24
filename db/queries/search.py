"""Score ads against a search, by their words and by what their pictures were found to show."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import sqlalchemy as sa

from db.bulk import staged
from db.queries.videos import all_words
from db.schema.ads import ads
from db.schema.learning import features

# The whole part of a score. A picture's likeness, from 0 to 1, is added.
PART_OF_A_WORD, PICTURE, PART_OF_A_NAME, EVERY_WORD, PHRASE, ID = range(6)
_DESCRIBED = ads.c[
    "title",
    "name",
    "ad_id",
    "platform_id",
    "asset",
    "advertiser",
    "campaign",
    "ad_group",
    "category",
]
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao and East Asian
_SPACED_LETTER = re.compile(rf"[^\W_{_UNSPACED}]")
_BETWEEN_WORDS = rf"[^\pL\pN]|[{_UNSPACED}]"
_latest: dict[tuple[object, ...], pa.Table] = {}  # by a digest of what it was made from


@dataclass(frozen=True, eq=False)
class Likenesses:
    """The pictures that show what was searched for."""

    table: pa.Table  # hash, and likeness from 0 to 1


NO_PICTURES = Likenesses(
    pa.table({"hash": pa.array([], pa.string()), "likeness": pa.array([], pa.float32())})
)


@dataclass(frozen=True)
class FoundAd:
    ad_id: str
    score: float
    label: str

    @property
    def matched_by(self) -> str:
        return {PICTURE: "picture", ID: "id"}.get(int(self.score), "words")


@contextmanager
def scores(connection: sa.Connection, text: str, pictures: Likenesses) -> Iterator[sa.Subquery]:
    """The `ad_id` and `score` of each ad that has all of the words, or one of the pictures."""
    with (
        staged(connection, _texts(connection)) as texts,
        staged(connection, pictures.table) as shown,
    ):
        words, said = text.split(), texts.c.text
        is_a_name = any(letter.isdigit() for letter in text)  # a number is seldom a thing to see
        ranks = [(texts.c.ad_id == text.strip(), ID), (_has_whole(said, " ".join(words)), PHRASE)]
        if len(words) > 1:
            ranks.append((sa.and_(*(_has_whole(said, word) for word in words)), EVERY_WORD))
        has_letters = sa.and_(*(sa.func.contains(said, _plain(word)) for word in words))
        rank = sa.case(*ranks, else_=PART_OF_A_NAME if is_a_name else PART_OF_A_WORD)
        is_shown = shown.c.hash.is_not(None)
        best = sa.func.greatest(sa.case((has_letters, rank)), sa.case((is_shown, PICTURE)))
        yield (
            sa.select(texts.c.ad_id, (best + sa.func.coalesce(shown.c.likeness, 0)).label("score"))
            .outerjoin_from(texts, shown, shown.c.hash == texts.c.creative_hash)
            .where(has_letters | is_shown)
            .subquery()
        )


def best_matches(
    connection: sa.Connection, text: str, pictures: Likenesses, *, limit: int
) -> list[FoundAd]:
    with scores(connection, text, pictures) as found:
        query = sa.select(found, sa.func.coalesce(*ads.c["title", "name", "ad_id"]))
        query = query.join(ads, ads.c.ad_id == found.c.ad_id)
        query = query.order_by(found.c.score.desc(), found.c.ad_id).limit(limit)
        return [FoundAd(*row) for row in connection.execute(query)]


def count_pictured(connection: sa.Connection, extractor: str) -> tuple[int, int]:
    """The ads with a picture that this extractor has read, and with one that it has not."""
    stored = sa.select(features.c.content_hash).where(features.c.extractor == extractor)
    is_read = ads.c.creative_hash.in_(stored)
    query = sa.select(sa.func.count().filter(is_read), sa.func.count().filter(~is_read))
    read, unread = connection.execute(query.where(ads.c.creative_hash.is_not(None))).one()
    return read, unread


def _texts(connection: sa.Connection) -> pa.Table:
    """All that each ad says. Making it plain is most of a search's work, so it is kept."""
    lines = all_words().c
    sources = ((*_DESCRIBED, ads.c.creative_hash), lines["creative_hash", "position", "text"])
    digest = tuple(
        connection.scalar(sa.select(sa.func.sum(sa.func.hash(*columns)))) for columns in sources
    )
    if (kept := _latest.get(digest)) is None:
        space = sa.literal_column("' '", sa.Text)
        said = sa.select(lines.creative_hash, sa.func.string_agg(lines.text, space).label("text"))
        lettering = said.group_by(lines.creative_hash).subquery()
        text = _plain(sa.func.concat_ws(space, *_DESCRIBED, lettering.c.text))
        query = sa.select(ads.c.ad_id, ads.c.creative_hash, text.label("text"))
        of_ad = lettering.c.creative_hash == ads.c.creative_hash
        found = connection.execute(query.outerjoin_from(ads, lettering, of_ad))
        names, rows = list(found.keys()), found.all()
        kept = pa.table(
            {n: pa.array([r[at] for r in rows], pa.string()) for at, n in enumerate(names)}
        )
        _latest.clear()
        _latest[digest] = kept
    return kept


def _plain(text: sa.ColumnElement[str] | str) -> sa.ColumnElement[str]:
    return sa.func.strip_accents(sa.func.lower(text))


def _has_whole(text: sa.ColumnElement[str], word: str) -> sa.ColumnElement[bool]:
    """A script that is written without spaces has no edges to its words."""
    before = f"(^|{_BETWEEN_WORDS})" if _SPACED_LETTER.match(word[0]) else ""
    after = f"($|{_BETWEEN_WORDS})" if _SPACED_LETTER.match(word[-1]) else ""
    pattern = sa.func.concat(before, sa.func.regexp_escape(_plain(word)), after)
    return sa.func.regexp_matches(text, pattern)
