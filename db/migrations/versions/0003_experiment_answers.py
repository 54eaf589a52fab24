"""A load remembers how its log was read."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("experiment_loads", sa.Column("answers", sa.Text()))
