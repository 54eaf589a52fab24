"""Plays of some seconds, and the impressions that each count of plays is out of."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

EARLIER = ("video_25", "video_50", "video_75", "video_100")
NEW = ("video_95", "video_2s", "video_3s", "video_6s", "video_15s")


def upgrade() -> None:
    for table in ("ad_counts", "delivery", "experiment_counts"):
        for name in (*NEW, *(f"{views}_impressions" for views in (*NEW, *EARLIER))):
            op.add_column(table, sa.Column(name, sa.Double()))
        for views in EARLIER:
            op.execute(
                f"UPDATE {table} SET {views}_impressions = impressions WHERE {views} IS NOT NULL"
            )
