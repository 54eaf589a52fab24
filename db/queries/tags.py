"""The user's tags and examples, and what else says which tags an ad has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db.bulk import insert_rows, staged_texts
from db.queries.videos import all_words
from db.schema.ads import ads, creatives, delivery
from db.schema.learning import features, picture_words
from db.schema.tags import tag_examples, tags


@dataclass(frozen=True)
class StoredTag:
    name: str
    description: str
    meaning: bytes


def own_tags(connection: sa.Connection) -> list[StoredTag]:
    """The newest first."""
    query = sa.select(*tags.c["name", "description", "meaning"])
    rows = connection.execute(query.order_by(tags.c.created_at.desc(), tags.c.name))
    return [StoredTag(*row) for row in rows]


def put_tag(connection: sa.Connection, tag: StoredTag) -> None:
    insert_rows(connection, tags, [vars(tag)], existing="replace")


def remove_tag(connection: sa.Connection, name: str) -> None:
    connection.execute(tags.delete().where(tags.c.name == name))
    connection.execute(tag_examples.delete().where(tag_examples.c.tag == name))


def examples_by_tag(connection: sa.Connection) -> dict[str, dict[str, bool]]:
    """Whether the tag applies, by each picture's hash. The newest come first."""
    query = sa.select(*tag_examples.c["tag", "creative_hash", "applies"])
    found: dict[str, dict[str, bool]] = {}
    order = (tag_examples.c.created_at.desc(), tag_examples.c.creative_hash)
    for tag, creative_hash, applies in connection.execute(query.order_by(*order)):
        found.setdefault(tag, {})[creative_hash] = applies
    return found


def set_examples(
    connection: sa.Connection, tag: str, hashes: Collection[str], applies: bool | None
) -> None:
    """None forgets them."""
    if applies is not None:
        rows = [{"tag": tag, "creative_hash": each, "applies": applies} for each in set(hashes)]
        insert_rows(connection, tag_examples, rows, existing="replace")
        return
    with staged_texts(connection, hashes) as named:
        theirs = (tag_examples.c.tag == tag, tag_examples.c.creative_hash.in_(named))
        connection.execute(tag_examples.delete().where(*theirs))


def ads_to_tag(connection: sa.Connection) -> pd.DataFrame:
    """Every ad with its counts, the most shown first."""
    found = connection.execute(_ads().order_by(sa.desc("impressions"), ads.c.ad_id))
    return pd.DataFrame(found.all(), columns=list(found.keys()), dtype=object)


def ads_to_tag_digest(connection: sa.Connection) -> int | None:
    """Changes whenever `ads_to_tag` does, and is far cheaper."""
    return connection.scalar(sa.select(sa.func.bit_xor(sa.func.hash(*_ads().subquery().c))))


def results_by_ad(connection: sa.Connection, result: str, outlay: str) -> pd.DataFrame:
    """Sums of two of `delivery`'s columns, over the rows that give both. Money is never added
    across currencies, so an ad has a row for each."""
    figures = {"result": result, "outlay": outlay, "conversions": "conversions"}
    sums = (sa.func.sum(delivery.c[column]).label(name) for name, column in figures.items())
    currency = delivery.c.currency if outlay == "spend" else sa.cast(sa.null(), sa.Text)
    query = (
        sa.select(delivery.c.ad_id, currency.label("currency"), *sums)
        .where(delivery.c[result].is_not(None), delivery.c[outlay].is_not(None))
        .group_by(sa.text("ALL"))
        .having(sa.func.sum(delivery.c[outlay]) > 0)
    )
    found = connection.execute(query.order_by(sa.text("ALL")))
    table = pd.DataFrame(found.all(), columns=list(found.keys()), dtype=object)
    return table.astype(dict.fromkeys(figures, float))


def sample_of_pictures(connection: sa.Connection, extractor: str, count: int) -> list[str]:
    """Hashes are as good as random, and the lowest change slowly as a library grows."""
    query = sa.select(features.c.content_hash).where(features.c.extractor == extractor)
    return list(connection.scalars(query.order_by(features.c.content_hash).limit(count)))


def lettering_of(connection: sa.Connection, hashes: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Each creative's lines of words, and the share of its picture that their boxes cover."""
    words, lines = picture_words.c, all_words().c
    area = sa.func.sum(sa.cast(words.width, sa.Double) * words.height)
    with staged_texts(connection, hashes) as wanted:
        query = (
            sa.select(
                words.creative_hash,
                area / sa.func.any_value(creatives.c.width) / sa.func.any_value(creatives.c.height),
            )
            .join_from(picture_words, creatives, creatives.c.content_hash == words.creative_hash)
            .where(words.creative_hash.in_(wanted))
            .group_by(words.creative_hash)
        )
        shares = dict(connection.execute(query).all())
        joined = sa.func.string_agg(lines.text, sa.literal_column("chr(10) ORDER BY position"))
        said = sa.select(lines.creative_hash, joined).where(lines.creative_hash.in_(wanted))
        texts = dict(connection.execute(said.group_by(lines.creative_hash)).all())
    return [texts.get(h, "") for h in hashes], np.array([shares.get(h, 0) for h in hashes], float)


def _ads() -> sa.Select:
    sums = (sa.func.sum(delivery.c[name]).label(name) for name in ("impressions", "clicks"))
    totals = sa.select(delivery.c.ad_id, *sums).group_by(delivery.c.ad_id).subquery()
    return sa.select(
        *ads.c["ad_id", "creative_hash", "details", "category", "campaign", "simulated"],
        sa.func.coalesce(ads.c.name, sa.func.parse_filename(ads.c.asset)).label("name"),
        # What ads that run the same creative have in common, even when it has not been imported.
        sa.func.coalesce(*ads.c["creative_hash", "asset", "name", "ad_id"]).label("creative"),
        *(sa.func.coalesce(totals.c[name], 0).label(name) for name in ("impressions", "clicks")),
    ).outerjoin_from(ads, totals, totals.c.ad_id == ads.c.ad_id)
