"""Impression logs, and the click models trained on them."""

import sqlalchemy as sa

from db.schema import created_at_column, flag_column, id_column, metadata

# The counts are a Parquet file in the store: ten million rows would slow every other query.
click_logs = sa.Table(
    "click_logs",
    metadata,
    sa.Column("file_hash", sa.Text, primary_key=True),
    created_at_column(),
    sa.Column("source", sa.Text, nullable=False),  # the files' names
    sa.Column("notes", sa.Text, nullable=False),  # JSON: what was read and left out
    flag_column("simulated"),
)

# The newest is the one in use.
click_models = sa.Table(
    "click_models",
    metadata,
    id_column(),
    created_at_column(),
    sa.Column("file_hash", sa.Text, nullable=False),
    sa.Column("log_hash", sa.Text),  # null when it learned from the delivery table
    flag_column("simulated"),
    sa.Column("report", sa.Text, nullable=False),  # JSON
)
