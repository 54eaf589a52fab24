"""What AdSEE computes: features, faces, words, trained models and their predictions."""

import sqlalchemy as sa

from db.schema import created_at_column, flag_column, id_column, metadata

features = sa.Table(
    "features",
    metadata,
    sa.Column("content_hash", sa.Text, primary_key=True),
    sa.Column("extractor", sa.Text, primary_key=True),  # its name and version
    sa.Column("vector", sa.LargeBinary, nullable=False),  # float32
)

faces = sa.Table(
    "faces",
    metadata,
    sa.Column("creative_hash", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("left", sa.Integer, nullable=False),  # pixels
    sa.Column("top", sa.Integer, nullable=False),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    sa.Column("smile", sa.Double),  # standard deviations among faces
    sa.Column("eyes", sa.Double),
    sa.Column("brow", sa.Double),
    sa.Column("pitch", sa.Double),
    sa.Column("yaw", sa.Double),
    flag_column("editable"),
    sa.Column("reason", sa.Text),
    sa.Column("gaze", sa.Double),
    sa.Column("gaze_side", sa.Double),
    sa.Column("light", sa.Double),
    sa.Column("mesh", sa.LargeBinary),  # Face.to_bytes
)

# The lines of text that were read in a picture, from the top.
picture_words = sa.Table(
    "picture_words",
    metadata,
    sa.Column("creative_hash", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("left", sa.Integer, nullable=False),  # pixels
    sa.Column("top", sa.Integer, nullable=False),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
)

models = sa.Table(
    "models",
    metadata,
    id_column(),
    created_at_column(),
    sa.Column("file_hash", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),  # category_mean, ridge, autoint or blend
    flag_column("informative"),
    sa.Column("ad_count", sa.Integer, nullable=False),
    flag_column("simulated"),
    sa.Column("report", sa.Text, nullable=False),  # JSON
    flag_column("active"),
    sa.Column("outdated", sa.Boolean, server_default=sa.false()),  # `model_counts` no longer hold
)

# Each ad's totals as a model learnt them.
model_counts = sa.Table(
    "model_counts",
    metadata,
    sa.Column("model_id", sa.Integer, nullable=False),
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("last_day", sa.Date),
    sa.Column("impressions", sa.BigInteger, nullable=False),
    sa.Column("clicks", sa.BigInteger, nullable=False),
)

predictions = sa.Table(
    "predictions",
    metadata,
    sa.Column("model_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("ad_id", sa.Text, primary_key=True),
    sa.Column("click_rate", sa.Double, nullable=False),
    sa.Column("held_out_click_rate", sa.Double),
)

# Only what a person has chosen; everything else has its default.
settings = sa.Table(
    "settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)
