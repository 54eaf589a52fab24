"""Settings, a face's gaze and light, and trials of one direction at a time."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    for name in ("gaze", "gaze_side", "light"):
        op.add_column("faces", sa.Column(name, sa.Double()))
    op.create_table(
        "direction_trials",
        sa.Column("model_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("direction", sa.Text(), nullable=False),
        sa.Column("coefficient", sa.Double(), nullable=False),
        sa.Column("predicted_lift", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("model_id", "ad_id", "direction"),
    )
