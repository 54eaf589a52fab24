"""A face's mesh, and a layout's whole backdrop. What lacks them is found again when needed."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("faces", sa.Column("mesh", sa.LargeBinary()))
    op.execute("DELETE FROM layouts")
