"""Remove ads, and every row that holds something of them."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from db.bulk import staged_texts
from db.files import content_hash
from db.queries.reviews import pass_on_refusals
from db.schema.ads import ad_counts, ads, asset_names, creatives, delivery, import_changes
from db.schema.brand import never_change, picture_colours
from db.schema.edits import direction_trials, edits, exported_edits, exports, reviews
from db.schema.experiments import experiment_arms
from db.schema.jobs import job_items, jobs
from db.schema.layouts import layouts
from db.schema.learning import faces, features, model_counts, picture_words, predictions
from db.schema.tags import tag_examples
from db.schema.videos import video_speech, video_stills, videos

# An experiment's counts stay, or deleting an ad would change a test's verdict.
OF_AN_AD = (
    *(table.c.ad_id for table in (ads, delivery, edits, reviews, predictions, direction_trials)),
    model_counts.c.ad_id,
    experiment_arms.c.ad_id,
    ad_counts.c.version,
    import_changes.c.ad_id,
    import_changes.c.name,
    asset_names.c.name,
)
OF_A_PICTURE = (
    creatives.c.content_hash,
    asset_names.c.creative_hash,
    import_changes.c.creative_hash,
    faces.c.creative_hash,
    picture_words.c.creative_hash,
    layouts.c.creative_hash,
    picture_colours.c.creative_hash,
    never_change.c.creative_hash,
    tag_examples.c.creative_hash,
    features.c.content_hash,
    *(table.c.creative_hash for table in (videos, video_stills, video_speech)),
)
_PICTURES = sa.union(
    sa.select(ads.c.ad_id, ads.c.creative_hash.label("hash")),
    sa.select(edits.c.ad_id, edits.c.source_hash),
    sa.select(edits.c.ad_id, edits.c.creative_hash),
).subquery()
_TITLES = sa.union(
    sa.select(ads.c.ad_id, ads.c.title), sa.select(edits.c.ad_id, edits.c.headline)
).subquery()


@dataclass(frozen=True)
class Removed:
    pictures: set[str]  # hashes, as are the bundles
    bundles: set[str]
    sharing: list[str]  # the ads that keep one of the pictures in the workspace


def remove_ads(connection: sa.Connection, ad_ids: Collection[str], *, unused: bool) -> Removed:
    """With `unused`, every other picture that no ad or edit has goes too."""
    with staged_texts(connection, ad_ids) as doomed:
        theirs = sa.select(_PICTURES.c.hash).where(_PICTURES.c.ad_id.in_(doomed))
        pictures = set(
            connection.scalars(sa.select(creatives.c.content_hash) if unused else theirs)
        )
        others = sa.select(_PICTURES.c.ad_id).where(
            _PICTURES.c.ad_id.not_in(doomed), _PICTURES.c.hash.in_(theirs.correlate(None))
        )
        sharing = sorted(set(connection.scalars(others)))
        titles = set(
            connection.scalars(sa.select(_TITLES.c.title).where(_TITLES.c.ad_id.in_(doomed)))
        )
        bundles = _remove_exports(connection, doomed)
        pass_on_refusals(connection, doomed)
        for column in OF_AN_AD:
            connection.execute(column.table.delete().where(column.in_(doomed)))
    pictures -= {None, *connection.scalars(sa.select(_PICTURES.c.hash))}
    titles -= {None, *connection.scalars(sa.select(_TITLES.c.title))}
    with staged_texts(connection, pictures | {content_hash(t.encode()) for t in titles}) as hashes:
        for column in OF_A_PICTURE:
            connection.execute(column.table.delete().where(column.in_(hashes)))
    return Removed(pictures, bundles, sharing)


def remove_job_items(
    connection: sa.Connection, kinds: Collection[str], ad_ids: Collection[str]
) -> None:
    """Take the ads out of jobs of these kinds, as if they had never been in them."""
    with staged_texts(connection, ad_ids) as doomed:
        of_kinds = sa.select(jobs.c.id).where(jobs.c.kind.in_(kinds))
        theirs = (job_items.c.job_id.in_(of_kinds), job_items.c.item.in_(doomed))
        counts = {
            status: sa.func.count().filter(job_items.c.status == status)
            for status in ("done", "failed")
        } | {"total": sa.func.count()}
        gone = sa.select(job_items.c.job_id, *(n.label(name) for name, n in counts.items()))
        per_job = gone.where(*theirs).group_by(job_items.c.job_id).subquery()
        fewer = {name: jobs.c[name] - per_job.c[name] for name in counts}
        connection.execute(jobs.update().where(jobs.c.id == per_job.c.job_id).values(fewer))
        connection.execute(job_items.delete().where(*theirs))


def _remove_exports(connection: sa.Connection, ad_ids: sa.Select) -> set[str]:
    theirs = sa.select(edits.c.id).where(edits.c.ad_id.in_(ad_ids))
    holding = sa.select(exported_edits.c.export_id).where(exported_edits.c.edit_id.in_(theirs))
    bundles = set(
        connection.scalars(sa.select(exports.c.file_hash).where(exports.c.id.in_(holding)))
    )
    connection.execute(exports.delete().where(exports.c.id.in_(holding)))
    left = sa.select(exports.c.id)
    connection.execute(exported_edits.delete().where(exported_edits.c.export_id.not_in(left)))
    return bundles
