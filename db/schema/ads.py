"""What an analyst imports: ads, their creatives, and how they were delivered."""

import sqlalchemy as sa

from db.schema import created_at_column, flag_column, metadata

creatives = sa.Table(
    "creatives",
    metadata,
    sa.Column("content_hash", sa.Text, primary_key=True),
    sa.Column("format", sa.Text, nullable=False),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    sa.Column("frames", sa.Integer, nullable=False),
    sa.Column("byte_size", sa.BigInteger, nullable=False),
    sa.Column("face_count", sa.Integer),  # null until features are extracted
    created_at_column(),
)

ads = sa.Table(
    "ads",
    metadata,
    sa.Column("ad_id", sa.Text, primary_key=True),
    sa.Column("creative_hash", sa.Text),
    sa.Column("name", sa.Text),  # the ad's name on its platform
    sa.Column("asset", sa.Text),  # the name of its image or video
    sa.Column("title", sa.Text),
    sa.Column("category", sa.Text),
    sa.Column("advertiser", sa.Text),
    sa.Column("campaign", sa.Text),
    flag_column("simulated"),
    flag_column("never_edit"),
    created_at_column(),
)

delivery = sa.Table(
    "delivery",
    metadata,
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("date", sa.Date),  # the day, or the first day of a longer period
    sa.Column("last_date", sa.Date),  # the same as date for a single day
    sa.Column("audience", sa.Text),
    sa.Column("placement", sa.Text),
    sa.Column("impressions", sa.BigInteger, nullable=False),
    sa.Column("clicks", sa.BigInteger, nullable=False),
)

# The names that creatives go by: those of imported files, and those a person paired with one.
asset_names = sa.Table(
    "asset_names",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("creative_hash", sa.Text, nullable=False),
    flag_column("chosen"),
)
