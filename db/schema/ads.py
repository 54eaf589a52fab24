"""What an analyst imports: ads, their creatives, and how they were delivered."""

import sqlalchemy as sa

from db.schema import created_at_column, figure_columns, flag_column, id_column, metadata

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
    sa.Column("platform_id", sa.Text),  # null until a table gives it an id
    sa.Column("ad_group", sa.Text),
    sa.Column("version_of", sa.Text),  # where a platform's ad ran several pictures or headlines
    sa.Column("details", sa.Text),  # JSON: the user's own columns
)

# An import or a pairing. The latest can be undone.
imports = sa.Table(
    "imports",
    metadata,
    id_column(),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text),  # of its counts
    sa.Column("header", sa.Text),  # JSON: its table's columns
    sa.Column("answers", sa.Text),  # JSON: offered to the next table with the same columns
    created_at_column(),
)

# An ad, or a file's name, as it was before an import changed it.
import_changes = sa.Table(
    "import_changes",
    metadata,
    sa.Column("import_id", sa.Integer, nullable=False),
    sa.Column("ad_id", sa.Text),
    sa.Column("name", sa.Text),
    sa.Column("creative_hash", sa.Text),
    sa.Column("before", sa.Text),  # JSON; null if the import added it
)

# Counts as they were imported, in every breakdown. Those that stand have no replaced_by.
ad_counts = sa.Table(
    "ad_counts",
    metadata,
    sa.Column("import_id", sa.Integer, nullable=False),
    sa.Column("replaced_by", sa.Integer),
    sa.Column("ad_id", sa.Text, nullable=False),  # the same for all versions of an ad
    sa.Column("version", sa.Text, nullable=False),  # the row of `ads` that ran
    sa.Column("first_day", sa.Date),
    sa.Column("last_day", sa.Date),
    sa.Column("breakdown_by", sa.Text, nullable=False),
    sa.Column("breakdown", sa.Text, nullable=False),
    sa.Column("audience", sa.Text),
    sa.Column("placement", sa.Text),
    sa.Column("impressions", sa.BigInteger, nullable=False),
    sa.Column("clicks", sa.BigInteger, nullable=False),
    *figure_columns(),
)

# The counts that stand, summed over all breakdowns but these two.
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
    *figure_columns(),
)

# The names that creatives go by: those of imported files, and those a person paired with one.
asset_names = sa.Table(
    "asset_names",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("creative_hash", sa.Text, nullable=False),
    flag_column("chosen"),
)
