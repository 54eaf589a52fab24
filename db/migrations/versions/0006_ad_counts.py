"""Imports can be undone, and counts keep their breakdown, money and video figures."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

UTC_NOW = sa.text("make_timestamp(epoch_us(now()))")
VIDEO = ("video_plays", "video_25", "video_50", "video_75", "video_100")
FIGURES = ("spend", "conversions", "revenue", "reach", *VIDEO)

# An ad that rotated assets was stored as "its id / asset". One with no id was stored under its
# names, which end with the ad's own name, or else with its picture's and its title.
VERSIONS = """
UPDATE ads SET version_of = left(ad_id, -length(asset) - 3)
WHERE ends_with(ad_id, ' / ' || asset) AND CASE
    WHEN name = asset THEN ends_with(ad_id, name || ' / ' || asset)
        OR regexp_full_match(left(ad_id, -length(asset) - 3), '[0-9]+')
    WHEN name IS NOT NULL THEN true
    ELSE regexp_full_match(left(ad_id, -length(asset) - 3), '[0-9]+')
        AND left(ad_id, -length(asset) - 3) IS DISTINCT FROM campaign
END"""
IDS = """
UPDATE ads SET platform_id = coalesce(version_of, ad_id)
WHERE NOT contains(coalesce(version_of, ad_id), ' / ')
    AND coalesce(version_of, ad_id) IS DISTINCT FROM coalesce(name, title)
    AND (name IS NOT NULL OR asset IS NULL OR NOT starts_with(asset, ad_id || '.')
        OR ad_id IN (SELECT ad_id FROM delivery))"""
COUNTS = r"""
INSERT INTO ad_counts (import_id, ad_id, version, first_day, last_day, breakdown_by, breakdown,
    audience, placement, currency, impressions, clicks)
SELECT 0, coalesce(version_of, d.ad_id), d.ad_id, date, last_date,
    concat_ws(', ', if(rotated IS NULL, NULL, 'asset'), if(audience IS NULL, NULL, 'audience'),
        if(placement IS NULL, NULL, 'placement')),
    concat_ws(' | ', replace(rotated, '|', '\|'), replace(audience, '|', '\|'),
        replace(placement, '|', '\|')),
    audience, placement, '', impressions, clicks
FROM delivery d LEFT JOIN (
    SELECT ad_id, version_of, if(version_of IS NULL, NULL, asset) AS rotated FROM ads
) USING (ad_id)"""


def upgrade() -> None:
    for name in ("platform_id", "ad_group", "version_of", "details"):
        op.add_column("ads", sa.Column(name, sa.Text()))
    for table, figures in (("delivery", FIGURES), ("experiment_counts", FIGURES[2:])):
        op.add_column(table, sa.Column("currency", sa.Text()))
        for name in figures:
            op.add_column(table, sa.Column(name, sa.Double()))
    for name in ("renamed", "samples"):
        op.add_column("experiment_loads", sa.Column(name, sa.Text()))
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text()),
        sa.Column("header", sa.Text()),
        sa.Column("answers", sa.Text()),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "import_changes",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("ad_id", sa.Text()),
        sa.Column("name", sa.Text()),
        sa.Column("creative_hash", sa.Text()),
        sa.Column("before", sa.Text()),
    )
    op.create_table(
        "ad_counts",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer()),
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("first_day", sa.Date()),
        sa.Column("last_day", sa.Date()),
        sa.Column("breakdown_by", sa.Text(), nullable=False),
        sa.Column("breakdown", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text()),
        sa.Column("placement", sa.Text()),
        sa.Column("impressions", sa.BigInteger(), nullable=False),
        sa.Column("clicks", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.Text()),
        *(sa.Column(name, sa.Double()) for name in FIGURES),
    )
    for statement in (VERSIONS, IDS, COUNTS):
        op.get_bind().exec_driver_sql(statement)
