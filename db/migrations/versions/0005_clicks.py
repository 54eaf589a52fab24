"""Impression logs and click models."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

UTC_NOW = sa.text("make_timestamp(epoch_us(now()))")


def upgrade() -> None:
    op.create_table(
        "click_logs",
        sa.Column("file_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("file_hash"),
    )
    op.create_table(
        "click_models",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=False),
        sa.Column("log_hash", sa.Text()),
        sa.Column("simulated", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("report", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
