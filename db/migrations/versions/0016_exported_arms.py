"""The arms of an experiment that an export made, and the imports that brought their counts."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "experiment_arms",
        sa.Column("experiment_id", sa.Integer(), nullable=False),
        sa.Column("ad_id", sa.Text(), nullable=False),
        sa.Column("arm", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("edit_id", sa.Integer()),
        sa.Column("creative_hash", sa.Text()),
    )
    op.add_column("experiment_loads", sa.Column("import_id", sa.Integer()))
    op.add_column("exports", sa.Column("platform", sa.Text()))
