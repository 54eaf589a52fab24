"""Ads, what is learnt from them, edits, reviews and jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

UTC_NOW = sa.text("make_timestamp(epoch_us(now()))")


def upgrade() -> None:
    op.create_table(
        "ads",
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("creative_hash", sa.Text()),
        sa.Column("name", sa.Text()),
        sa.Column("asset", sa.Text()),
        sa.Column("title", sa.Text()),
        sa.Column("category", sa.Text()),
        sa.Column("advertiser", sa.Text()),
        sa.Column("campaign", sa.Text()),
        sa.Column("simulated", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("never_edit", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.PrimaryKeyConstraint("ad_id"),
    )
    op.create_table(
        "asset_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("creative_hash", sa.Text(), nullable=False),
        sa.Column("chosen", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "creatives",
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("frames", sa.Integer(), nullable=False),
        sa.Column("byte_size", sa.BigInteger(), nullable=False),
        sa.Column("face_count", sa.Integer()),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.PrimaryKeyConstraint("content_hash"),
    )
    op.create_table(
        "delivery",
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("date", sa.Date()),
        sa.Column("last_date", sa.Date()),
        sa.Column("audience", sa.Text()),
        sa.Column("placement", sa.Text()),
        sa.Column("impressions", sa.BigInteger(), nullable=False),
        sa.Column("clicks", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "edits",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("source_hash", sa.Text()),
        sa.Column("creative_hash", sa.Text()),
        sa.Column("model_id", sa.Integer()),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("predicted_lift", sa.Double()),
        sa.Column("low", sa.Double()),
        sa.Column("high", sa.Double()),
        sa.Column("editor", sa.Text()),
        sa.Column("directions", sa.Text()),
        sa.Column("coefficients", sa.Text()),
        sa.Column("seed", sa.BigInteger()),
        sa.Column("identity_distance", sa.Double()),
        sa.Column("origin", sa.Text(), server_default="search", nullable=False),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "exported_edits",
        sa.Column("export_id", sa.Integer(), nullable=False),
        sa.Column("edit_id", sa.Integer(), nullable=False),
    )
    op.create_table(
        "exports",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=False),
        sa.Column("max_bytes", sa.BigInteger()),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "faces",
        sa.Column("creative_hash", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("left", sa.Integer(), nullable=False),
        sa.Column("top", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("smile", sa.Double()),
        sa.Column("eyes", sa.Double()),
        sa.Column("brow", sa.Double()),
        sa.Column("pitch", sa.Double()),
        sa.Column("yaw", sa.Double()),
        sa.Column("editable", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.PrimaryKeyConstraint("creative_hash", "position"),
    )
    op.create_table(
        "features",
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("content_hash", "extractor"),
    )
    op.create_table(
        "job_items",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default="waiting", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reason", sa.Text()),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default="queued", nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), server_default="0", nullable=False),
        sa.Column("failed", sa.Integer(), server_default="0", nullable=False),
        sa.Column("seconds", sa.Double(), server_default="0", nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("result", sa.Text()),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("informative", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("ad_count", sa.Integer(), nullable=False),
        sa.Column("simulated", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("report", sa.Text(), nullable=False),
        sa.Column("active", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "predictions",
        sa.Column("model_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("click_rate", sa.Double(), nullable=False),
        sa.Column("held_out_click_rate", sa.Double()),
        sa.PrimaryKeyConstraint("model_id", "ad_id"),
    )
    op.create_table(
        "reviews",
        sa.Column("id", sa.Integer(), autoincrement=True, nullable=False),
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("edit_id", sa.Integer()),
        sa.Column("creative_hash", sa.Text()),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("rights_held", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("created_at", sa.DateTime(), server_default=UTC_NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
