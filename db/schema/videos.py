"""What reading a video found, beside its features."""

import sqlalchemy as sa

from db.schema import flag_column, metadata

videos = sa.Table(
    "videos",
    metadata,
    sa.Column("creative_hash", sa.Text, primary_key=True),
    sa.Column("codec", sa.Text, nullable=False),
    sa.Column("cuts", sa.Text, nullable=False),  # JSON: seconds
    sa.Column("cuts_until", sa.Double, nullable=False),  # seconds; later cuts were not looked for
    flag_column("damaged"),
    sa.Column("lettering", sa.Text, nullable=False),  # the lines read on screen, each once
    sa.Column("moments", sa.LargeBinary, nullable=False),  # float16: some frames' meanings
)

video_stills = sa.Table(
    "video_stills",
    metadata,
    sa.Column("creative_hash", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("strip", sa.Text, nullable=False),  # opening or scenes
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("jpeg", sa.LargeBinary, nullable=False),
)

video_speech = sa.Table(
    "video_speech",
    metadata,
    sa.Column("creative_hash", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
)
