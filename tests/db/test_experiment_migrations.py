import duckdb_sqlalchemy.alembic_impl  # noqa: F401  (registers DuckDB with Alembic)
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from db import migrations
from db.queries.experiments import loads_of
from db.workspace import DATABASE_NAME, Workspace


def test_a_load_from_before_answers_were_kept_still_opens(tmp_path):
    engine = sa.create_engine(f"duckdb:///{tmp_path / DATABASE_NAME}", poolclass=sa.NullPool)
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(config, "0002")
        connection.exec_driver_sql(
            "INSERT INTO experiment_loads (experiment_id, source, fingerprint, notes) "
            "VALUES (1, 'old.csv', 'abc', '[]')"
        )
    with Workspace(tmp_path).read() as connection:
        assert [(load.source, load.answers) for load in loads_of(connection, 1)] == [
            ("old.csv", {})
        ]
