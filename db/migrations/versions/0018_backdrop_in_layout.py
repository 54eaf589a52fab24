"""A layout holds the whole backdrop. Those without it are found again when they are needed."""

from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.execute("DELETE FROM layouts")
