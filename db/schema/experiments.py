"""A/B tests, the logs that were loaded into them, and their counts."""

import sqlalchemy as sa

from db.schema import created_at_column, figure_columns, flag_column, id_column, metadata

experiments = sa.Table(
    "experiments",
    metadata,
    id_column(),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("control", sa.Text),  # null: the arm whose name says so
    sa.Column("planned_days", sa.Integer),
    sa.Column("smallest_lift", sa.Double, nullable=False),  # a fraction
    flag_column("random_split"),
    sa.Column("control_share", sa.Double),  # null for an even split
    flag_column("finished"),
    flag_column("simulated"),
    created_at_column(),
    sa.Column("these_ads", sa.Boolean, server_default=sa.false()),
)

experiment_loads = sa.Table(
    "experiment_loads",
    metadata,
    id_column(),
    sa.Column("experiment_id", sa.Integer, nullable=False),
    sa.Column("source", sa.Text, nullable=False),  # the files' names
    sa.Column("fingerprint", sa.Text, nullable=False),  # of the counts, however they were saved
    sa.Column("notes", sa.Text, nullable=False),  # JSON: what was read and left out
    created_at_column(),
    sa.Column("answers", sa.Text),  # JSON: which column was which, offered to the next load
    sa.Column("renamed", sa.Text),  # JSON: other names for stored arms
    sa.Column("samples", sa.Text),  # JSON: hashes of some events, to know them again
    sa.Column("import_id", sa.Integer),  # that brought it, and takes it back; null if by hand
)

# What an export sent to be tested: each variant, and its control.
experiment_arms = sa.Table(
    "experiment_arms",
    metadata,
    sa.Column("experiment_id", sa.Integer, nullable=False),
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("arm", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),  # ends its name on a platform
    sa.Column("edit_id", sa.Integer),  # null for the control
    sa.Column("creative_hash", sa.Text),  # what it shows
)

# The counts that stand are those with no replaced_by. The rest are kept for undoing a load.
experiment_counts = sa.Table(
    "experiment_counts",
    metadata,
    sa.Column("experiment_id", sa.Integer, nullable=False),
    sa.Column("load_id", sa.Integer, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),  # within its load
    sa.Column("replaced_by", sa.Integer),  # the load that restated it
    sa.Column("arm", sa.Text, nullable=False),
    sa.Column("ad_id", sa.Text, nullable=False),  # '' where the log has none, as below
    sa.Column("creative", sa.Text, nullable=False),  # the first digits of a content hash
    sa.Column("category", sa.Text, nullable=False),
    sa.Column("first_day", sa.Date),
    sa.Column("last_day", sa.Date),
    sa.Column("breakdown_by", sa.Text, nullable=False),
    sa.Column("breakdown", sa.Text, nullable=False),
    sa.Column("impressions", sa.BigInteger, nullable=False),
    sa.Column("clicks", sa.BigInteger, nullable=False),
    *figure_columns(),
)
