"""An experiment's counts, and the stored ads and variants that they were measured on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from adsee_engine.counts.ad_names import NO_PICTURE
from adsee_engine.counts.count import Count
from adsee_engine.editing.variant import Variant
from db.queries import ledger
from db.queries.variants import variants_by_id
from db.schema.ads import ads
from db.schema.experiments import experiment_counts

counts = experiment_counts.c

# An arm is tied to a variant, or to an original, by the key that ends its ad's name. A log without
# such names is tied by arms called "original" and "edited", if the ad had just one variant when the
# log was first loaded.
TIES = f"""
WITH arms AS (
    SELECT c.experiment_id, c.ad_id, c.arm, c.creative, min(l.created_at) AS loaded_at,
        sum(c.impressions) FILTER (c.replaced_by IS NULL)::BIGINT AS impressions
    FROM experiment_counts c JOIN experiment_loads l ON l.id = c.load_id
    WHERE c.ad_id <> '' AND (:experiment_id IS NULL OR c.experiment_id = :experiment_id)
    GROUP BY ALL
), originals AS (
    SELECT ad_id, creative_hash FROM ads UNION SELECT ad_id, source_hash FROM edits
), versions AS (
    SELECT ad_id, coalesce(creative_hash, '{NO_PICTURE}') AS key, creative_hash, NULL AS headline,
        NULL AS edit_id, NULL AS made_at FROM originals
    UNION ALL SELECT ad_id, key, creative_hash, headline, id, created_at FROM edits
        WHERE key IS NOT NULL
), ties AS (
    SELECT a.experiment_id, a.ad_id, a.arm, a.creative, a.impressions,
        min(v.creative_hash) AS creative_hash, min(v.headline) AS headline,
        max(v.edit_id) AS edit_id
    FROM arms a JOIN versions v ON v.ad_id = a.ad_id
    WHERE a.impressions IS NOT NULL AND CASE
        WHEN a.creative <> '' THEN starts_with(v.key, a.creative)
        WHEN v.edit_id IS NULL THEN lower(a.arm) IN ('original', 'control')
        ELSE lower(a.arm) IN ('edited', 'edit', 'enhanced', 'adsee') AND v.made_at <= a.loaded_at
    END
    GROUP BY ALL HAVING count(DISTINCT (v.creative_hash, v.headline)) = 1
)
"""

# Each version's counts, on the days that it ran beside another if there are any. Its impressions
# are weighted by how well the ad did on each day, so that a moving split teaches nothing false.
TOTALS = f"""{TIES}, daily AS (
    SELECT experiment_id, ad_id, creative_hash, headline, edit_id, first_day,
        sum(c.impressions) AS impressions, sum(c.clicks) AS clicks
    FROM experiment_counts c JOIN ties USING (experiment_id, ad_id, arm, creative)
    WHERE replaced_by IS NULL GROUP BY ALL HAVING sum(c.impressions) > 0
), rated AS (
    SELECT *, count(*) OVER one_day > 1 AS is_shared,
        sum(clicks) OVER one_day / sum(impressions) OVER one_day AS day_rate
    FROM daily WINDOW one_day AS (PARTITION BY experiment_id, ad_id, first_day)
), compared AS (
    SELECT * FROM rated QUALIFY is_shared = max(is_shared) OVER (PARTITION BY experiment_id, ad_id)
), weighted AS (
    SELECT *, sum(clicks) OVER one_ad / sum(impressions) OVER one_ad AS rate
    FROM compared WINDOW one_ad AS (PARTITION BY experiment_id, ad_id)
), totals AS (
    SELECT experiment_id, ad_id, creative_hash, headline, edit_id,
        greatest(sum(impressions * if(rate > 0, day_rate / rate, 1)), sum(clicks), 1)::BIGINT
            AS impressions,
        sum(clicks)::BIGINT AS clicks
    FROM weighted GROUP BY ALL
)
"""


class MeasuredArm(NamedTuple):
    experiment_id: int
    ad_id: str
    creative_hash: str | None
    headline: str | None  # None for the ad's own
    impressions: int
    clicks: int


class MeasuredVariant(NamedTuple):
    variant: Variant
    category: str | None
    impressions: list[int]  # of the original, then of the variant
    clicks: list[int]
    simulated: bool


class ShownVersion(NamedTuple):
    """What one arm showed of one ad."""

    creative_hash: str | None
    variant: Variant | None  # None for the original


def measured_arms(connection: sa.Connection) -> list[MeasuredArm]:
    """The totals of each stored original and variant in each experiment.

    Made-up counts are given for made-up ads only, so that they never teach a model of real ones.
    A test that imports have fed is left out, since its counts are in the library already.
    """
    query = f"""{TOTALS}
        SELECT t.experiment_id, t.ad_id, t.creative_hash, t.headline, t.impressions, t.clicks
        FROM totals t JOIN ads USING (ad_id) JOIN experiments e ON e.id = t.experiment_id
        WHERE (ads.simulated OR NOT e.simulated)
            AND e.id NOT IN (SELECT experiment_id FROM experiment_loads WHERE import_id IS NOT NULL)
        ORDER BY ALL"""
    rows = connection.execute(sa.text(query), {"experiment_id": None})
    return [MeasuredArm(*row) for row in rows]


def measured_variants(connection: sa.Connection) -> list[MeasuredVariant]:
    """Each that ran beside the original that it was made from, once for each experiment."""
    query = f"""{TOTALS}
        SELECT t.edit_id, ads.category,
            [o.impressions, t.impressions], [o.clicks, t.clicks], e.simulated
        FROM totals t JOIN edits ON edits.id = t.edit_id JOIN ads ON ads.ad_id = t.ad_id
        JOIN totals o ON (o.experiment_id, o.ad_id) = (t.experiment_id, t.ad_id)
            AND o.edit_id IS NULL AND o.creative_hash IS NOT DISTINCT FROM edits.source_hash
        JOIN experiments e ON e.id = t.experiment_id
        WHERE ads.simulated OR NOT e.simulated ORDER BY t.experiment_id, t.edit_id"""
    if not connection.scalar(sa.select(sa.exists(experiment_counts.select()))):
        return []  # the usual case for each ad of a batch, without reading every ad's picture
    rows = connection.execute(sa.text(query), {"experiment_id": None}).all()
    variants = variants_by_id(connection, [row.edit_id for row in rows])
    return [MeasuredVariant(variants[row.edit_id], *row[1:]) for row in rows]


def shown_by_arm(
    connection: sa.Connection, experiment_id: int
) -> dict[tuple[str, str], ShownVersion]:
    """By ad and arm. Where an arm showed several versions of an ad, the most shown."""
    query = f"{TIES} SELECT * FROM ties ORDER BY impressions, creative_hash"
    rows = connection.execute(sa.text(query), {"experiment_id": experiment_id}).all()
    variants = variants_by_id(connection, [row.edit_id for row in rows if row.edit_id])
    return {(r.ad_id, r.arm): ShownVersion(r.creative_hash, variants.get(r.edit_id)) for r in rows}


def ad_titles(connection: sa.Connection, experiment_id: int) -> dict[str, str]:
    query = """SELECT ad_id, title FROM ads WHERE title IS NOT NULL
        AND ad_id IN (SELECT ad_id FROM experiment_counts WHERE experiment_id = :id)"""
    return {
        row.ad_id: row.title for row in connection.execute(sa.text(query), {"id": experiment_id})
    }


def standing_counts(connection: sa.Connection, experiment_id: int) -> list[Count]:
    return ledger.standing(connection, experiment_counts, counts.experiment_id == experiment_id)


def ad_categories(connection: sa.Connection, experiment_id: int) -> dict[str, str]:
    """Of the imported ads that the experiment has counts for."""
    tested = sa.select(counts.ad_id).where(counts.experiment_id == experiment_id)
    query = sa.select(ads.c.ad_id, ads.c.category).where(ads.c.ad_id.in_(tested))
    return dict(connection.execute(query.where(ads.c.category.is_not(None))).all())


def change_counts(
    connection: sa.Connection,
    experiment_id: int,
    load_id: int,
    *,
    removed: Sequence[Count],
    added: Sequence[Count],
) -> None:
    ledger.mark_replaced(
        connection, experiment_counts, removed, load_id, counts.experiment_id == experiment_id
    )
    owner = {"experiment_id": [experiment_id] * len(added), "load_id": [load_id] * len(added)}
    ledger.add(connection, experiment_counts, added, owner | {"position": range(len(added))})


def first_variants(connection: sa.Connection) -> Sequence[sa.Row[Any]]:
    """Each ad that has a variant, with the key of its first."""
    query = """
        SELECT ads.ad_id, ads.creative_hash, latest.key, totals.click_rate
        FROM ads JOIN (
            SELECT ad_id, source_hash, arg_min(key, (place, -id)) AS key FROM edits
            WHERE key IS NOT NULL AND place IS NOT NULL GROUP BY ALL
        ) latest ON latest.ad_id = ads.ad_id AND latest.source_hash = ads.creative_hash
        LEFT JOIN (
            SELECT ad_id, sum(clicks) / nullif(sum(impressions), 0) AS click_rate
            FROM delivery GROUP BY ALL
        ) totals ON totals.ad_id = ads.ad_id
        ORDER BY ads.ad_id"""
    return connection.execute(sa.text(query)).all()
