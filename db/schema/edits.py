"""Variants, the decisions people made about them, and what was exported."""

import sqlalchemy as sa

from db.schema import created_at_column, flag_column, id_column, metadata

edits = sa.Table(
    "edits",
    metadata,
    id_column(),
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("source_hash", sa.Text),  # null for an ad with no picture
    sa.Column("creative_hash", sa.Text),  # the variant's picture; null when the original is kept
    sa.Column("model_id", sa.Integer),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("predicted_lift", sa.Double),  # a fraction, as are low and high
    sa.Column("low", sa.Double),
    sa.Column("high", sa.Double),
    sa.Column("editor", sa.Text),
    sa.Column("directions", sa.Text),  # JSON: a face edit's, by name
    sa.Column("coefficients", sa.Text),  # JSON: one list for each face
    sa.Column("seed", sa.BigInteger),
    sa.Column("identity_distance", sa.Double),
    sa.Column("origin", sa.Text, nullable=False, server_default="search"),  # or manual
    created_at_column(),
    sa.Column("kind", sa.Text),  # one that a search makes, or format, own or headline
    sa.Column("changes", sa.Text),  # JSON: by name
    sa.Column("headline", sa.Text),  # null: the ad's own
    sa.Column("key", sa.Text),  # ends its name on a platform; null when the original is kept
    sa.Column("basis", sa.Text),  # history, tests or none
    sa.Column("place", sa.Integer),  # among its search's variants; null after a later search
    sa.Column("video_hash", sa.Text),  # creative_hash for a new format, source_hash for a new cover
)

# The audit trail. Rows are only ever added; `db.queries.reviews` says which of them stand.
reviews = sa.Table(
    "reviews",
    metadata,
    id_column(),
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("edit_id", sa.Integer),  # null for never_edit and allow_edits
    sa.Column("creative_hash", sa.Text),  # the pixels that were judged, or marked
    sa.Column("decision", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("reviewer", sa.Text, nullable=False),
    flag_column("rights_held"),
    created_at_column(),
)

exports = sa.Table(
    "exports",
    metadata,
    id_column(),
    sa.Column("file_hash", sa.Text, nullable=False),  # the zip
    sa.Column("max_bytes", sa.BigInteger),
    created_at_column(),
    sa.Column("platform", sa.Text),  # the preset that it was fitted to
)

exported_edits = sa.Table(
    "exported_edits",
    metadata,
    sa.Column("export_id", sa.Integer, nullable=False),
    sa.Column("edit_id", sa.Integer, nullable=False),
)

# The best edit of an ad with one direction allowed. Its picture is not kept.
direction_trials = sa.Table(
    "direction_trials",
    metadata,
    sa.Column("model_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("ad_id", sa.Text, primary_key=True),
    sa.Column("direction", sa.Text, primary_key=True),
    sa.Column("coefficient", sa.Double, nullable=False),  # the mean over the ad's faces
    sa.Column("predicted_lift", sa.Double, nullable=False),
)
