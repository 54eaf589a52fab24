"""What exports sent to be tested, and the library's counts of the ads that ran it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from adsee_engine.counts.count import Count
from db.bulk import insert_rows, staged_texts
from db.queries import ledger
from db.schema.ads import ad_counts
from db.schema.edits import edits, exported_edits
from db.schema.experiments import experiment_arms

arms = experiment_arms.c


class SentArm(NamedTuple):
    ad_id: str
    arm: str
    key: str
    edit_id: int | None  # None for the control
    creative_hash: str | None
    headline: str | None = None  # None for the ad's own


def sent_arms(connection: sa.Connection) -> dict[int, list[SentArm]]:
    """By experiment, the oldest first. Each ad's control comes before its variants."""
    query = (
        sa.select(experiment_arms, edits.c.headline)
        .outerjoin(edits, edits.c.id == arms.edit_id)
        .order_by(arms.experiment_id, arms.ad_id, arms.edit_id.nulls_first())
    )
    found: dict[int, list[SentArm]] = {}
    for experiment_id, *arm in connection.execute(query):
        found.setdefault(experiment_id, []).append(SentArm(*arm))
    return found


def set_arms(connection: sa.Connection, experiment_id: int, sent: Sequence[SentArm]) -> None:
    connection.execute(experiment_arms.delete().where(arms.experiment_id == experiment_id))
    stored = [name for name in SentArm._fields if name in arms]
    rows = [{"experiment_id": experiment_id} | {n: getattr(a, n) for n in stored} for a in sent]
    insert_rows(connection, experiment_arms, rows)


def experiments_of_export(connection: sa.Connection, export_id: int) -> list[int]:
    """Those that test its variants, the oldest first."""
    held = sa.select(exported_edits.c.edit_id).where(exported_edits.c.export_id == export_id)
    query = sa.select(arms.experiment_id).where(arms.edit_id.in_(held)).distinct()
    return sorted(connection.scalars(query))


def library_counts(connection: sa.Connection, ad_ids: Collection[str]) -> list[Count]:
    with staged_texts(connection, ad_ids) as wanted:
        return ledger.standing(connection, ad_counts, ad_counts.c.version.in_(wanted))
