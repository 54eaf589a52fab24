"""The tables. There are no foreign keys, because DuckDB's block updates of referenced rows."""

from datetime import datetime

import sqlalchemy as sa

from adsee_engine.counts.count import OPTIONAL_FIGURES

metadata = sa.MetaData()

# DuckDB's own cast from now() would give local time.
UTC_NOW = sa.text("make_timestamp(epoch_us(now()))")


def id_column() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True, autoincrement=True)


def created_at_column() -> sa.Column[datetime]:
    return sa.Column("created_at", sa.DateTime, nullable=False, server_default=UTC_NOW)


def flag_column(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def figure_columns() -> list[sa.Column]:
    """Null where the report does not give one."""
    return [
        sa.Column("currency", sa.Text),  # of spend and revenue
        *(sa.Column(name, sa.Double) for name in OPTIONAL_FIGURES),
    ]
