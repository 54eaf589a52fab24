"""What reading a video found, and the video of a variant."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("edits", sa.Column("video_hash", sa.Text()))
    op.create_table(
        "videos",
        sa.Column("creative_hash", sa.Text(), primary_key=True),
        sa.Column("codec", sa.Text(), nullable=False),
        sa.Column("cuts", sa.Text(), nullable=False),
        sa.Column("cuts_until", sa.Double(), nullable=False),
        sa.Column("damaged", sa.Boolean(), nullable=False, server_default=sa.text("false")),
        sa.Column("lettering", sa.Text(), nullable=False),
        sa.Column("moments", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "video_stills",
        sa.Column("creative_hash", sa.Text(), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("strip", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "video_speech",
        sa.Column("creative_hash", sa.Text(), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
    )
    # These were of one frame. Without them a video counts as unread, and is read again in full.
    op.execute(
        """DELETE FROM features
        WHERE split_part(extractor, '@', 1) IN ('meaning', 'fingerprint', 'words')
        AND content_hash IN (SELECT content_hash FROM creatives WHERE format IN ('MP4', 'WEBM'))"""
    )
