"""Long work, and how far it has come."""

import sqlalchemy as sa

from db.schema import created_at_column, id_column, metadata

jobs = sa.Table(
    "jobs",
    metadata,
    id_column(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("options", sa.Text, nullable=False),  # JSON
    # queued, running, done, failed or cancelled
    sa.Column("status", sa.Text, nullable=False, server_default="queued"),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("done", sa.Integer, nullable=False, server_default="0"),
    sa.Column("failed", sa.Integer, nullable=False, server_default="0"),
    sa.Column("seconds", sa.Double, nullable=False, server_default="0"),  # spent working
    sa.Column("reason", sa.Text),  # why the whole job stopped
    sa.Column("result", sa.Text),  # JSON, from its last batch
    created_at_column(),
    sa.Column("finished_at", sa.DateTime),
)

job_items = sa.Table(
    "job_items",
    metadata,
    sa.Column("job_id", sa.Integer, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False, server_default="waiting"),  # or done, failed
    sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
    sa.Column("reason", sa.Text),
)
