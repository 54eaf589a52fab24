import pkgutil
import subprocess
import sys
import zipfile

import duckdb_sqlalchemy.alembic_impl  # noqa: F401  (registers DuckDB with Alembic)
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from adsee_engine.counts.options import ReadOptions
from adsee_engine.features.record import extractor
from adsee_engine.jobs.queue import KINDS
from adsee_engine.settings import DEFAULTS
from adsee_engine.workflows import experiments
from adsee_engine.workflows.compare import CompareModels
from adsee_engine.workflows.effects import TryDirections
from adsee_engine.workflows.enhance import Enhance
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.settings import settings_of
from db import migrations
from db.queries.experiments import loads_of
from db.queries.jobs import unfinished_jobs
from db.workspace import DATABASE_NAME, Workspace
from tests.db.stored_workspace import ADS, KEPT
from tests.samples import rows, write

DIE_AFTER_THE_COMMIT = """
import os, sys, sqlalchemy as sa
from db import migrations, workspace
def upgrade(connection, upgrade=migrations.upgrade):
    upgrade(connection)
    sa.event.listen(sa.pool.Pool, "reset", lambda *_: os._exit(9))
migrations.upgrade = upgrade
workspace.Workspace(sys.argv[1])
"""


def upgraded(folder, revision, *statements):
    """A workspace whose rows were written in an earlier format."""
    engine = sa.create_engine(f"duckdb:///{folder / DATABASE_NAME}", poolclass=sa.NullPool)
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(config, revision)
        for statement in statements:
            connection.exec_driver_sql(statement)
    return Workspace(folder)


def test_a_load_from_before_answers_were_kept_still_opens(tmp_path):
    workspace = upgraded(
        tmp_path,
        "0002",
        "INSERT INTO experiment_loads (experiment_id, source, fingerprint, notes) "
        "VALUES (1, 'old.csv', 'abc', '[]')",
    )
    with workspace.read() as connection:
        assert [(load.source, load.answers) for load in loads_of(connection, 1)] == [
            ("old.csv", {})
        ]


def test_ads_that_rotated_assets_or_had_no_id_meet_their_next_export(tmp_path):
    workspace = upgraded(
        tmp_path,
        "0005",
        """INSERT INTO ads (ad_id, name, asset, campaign) VALUES ('7 / a', 'X', 'a', 'C'),
        ('7 / b', 'X', 'b', 'C'), ('C / S | 1 / hero', 'hero', 'hero', 'C'),
        ('8', 'Y', NULL, 'C')""",
        """INSERT INTO delivery SELECT ad_id, DATE '2026-05-01', DATE '2026-05-01', 'S | 1', NULL,
        100 + length(ad_id), 1 FROM ads""",
    )
    assert rows(workspace, "SELECT platform_id, version_of FROM ads ORDER BY ad_id") == [
        ("7", "7"),
        ("7", "7"),
        ("8", None),
        (None, None),
    ]
    header = "Campaign name,Ad set name,Ad name,Day,Impressions,Clicks"
    exports = [
        f"Ad ID,{header}\n7,C,S2,X,2026-05-01,210,2\n8,C,S2,Y,2026-05-01,150,1\n",
        f"{header}\nC,S | 1,hero,2026-05-01,120,1\n",
    ]
    for text in exports:
        import_ads(workspace, [write(tmp_path / "next.csv", text)], ReadOptions())
    assert rows(workspace, "SELECT ad_id, impressions FROM delivery ORDER BY ALL") == [
        ("7 / a", 105),
        ("7 / b", 105),
        ("8", 150),
        ("C / S | 1 / hero", 120),
    ]


def test_an_experiments_counts_meet_their_next_export(tmp_path):
    workspace = upgraded(
        tmp_path,
        "0005",
        "INSERT INTO experiments (name, smallest_lift) VALUES ('Spring', 0.05)",
        """INSERT INTO experiment_loads (experiment_id, source, fingerprint, notes)
        VALUES (1, 'old.csv', 'abc', '[]')""",
        """INSERT INTO experiment_counts
        SELECT 1, 1, n, NULL, ['A', 'a'][n + 1], '1', '', '', DATE '2026-05-01', DATE '2026-05-01',
               'ad, day, age, campaign', ['18-24', '25-34'][n + 1] || ' | C', 100, 1, NULL, NULL
        FROM range(2) AS numbers(n)""",
    )
    experiment = experiments.find_experiment(workspace, "Spring")
    text = "arm,ad name,campaign,age,date,impressions,clicks\nA,1,C,25-34,2026-05-01,130,2\n"
    log = experiments.read_for(
        workspace, experiment, [write(tmp_path / "log.csv", text)], ReadOptions()
    )
    assert experiments.load_log(workspace, experiment, log).effect.after.impressions == 230
    experiments.undo_last_load(workspace, experiment)
    standing = "SELECT sum(impressions) FROM experiment_counts WHERE replaced_by IS NULL"
    assert rows(workspace, standing) == [(200,)]


def test_a_process_killed_as_it_ends_an_upgrade_loses_nothing(tmp_path):
    with zipfile.ZipFile(KEPT / "0005.zip") as archive:
        archive.extract(DATABASE_NAME, tmp_path)
    assert subprocess.run([sys.executable, "-c", DIE_AFTER_THE_COMMIT, tmp_path]).returncode == 9
    assert rows(Workspace(tmp_path), "SELECT sum(impressions) FROM ad_counts") == [(ADS * 8000,)]
    assert [path.name for path in tmp_path.glob("adsee.*")] == [DATABASE_NAME]


@pytest.mark.parametrize(
    ("stored", "editor", "latents"),
    [
        ({}, "generator", "face_latents@2"),
        ({"editor": "mesh"}, "mesh", "face_latents@2"),
        ({"profile": "commercial", "editor": "mesh"}, "mesh", "face_latents@2+resnet+max+off"),
    ],
)
def test_an_older_workspace_keeps_its_editor_and_its_features(tmp_path, stored, editor, latents):
    inserts = (f"INSERT INTO settings VALUES {pair}" for pair in stored.items())
    settings = settings_of(upgraded(tmp_path, "0005", *inserts))
    assert (settings.editor, extractor("face_latents", settings)) == (editor, latents)
    assert settings_of(Workspace(tmp_path / "new", create=True)) == DEFAULTS


def test_jobs_that_were_left_waiting_still_have_their_options_and_no_preview_stays(tmp_path):
    draft = write(tmp_path / "drafts" / "abc-mesh" / "0.safetensors", b"a face")
    workspace = upgraded(
        tmp_path,
        "0005",
        """INSERT INTO jobs (kind, options, total) VALUES ('preview', '{"ad_id": "a"}', 1),
        ('compare', '{"seeds": 3, "id": "09af"}', 1), ('trials', '{"procedure": null}', 1),
        ('enhance', '{"directions": ["smile"], "strength": 0.5, "editor": "mesh"}', 1)""",
    )
    with workspace.read() as connection:
        jobs = unfinished_jobs(connection)
    works = [pkgutil.resolve_name(KINDS[job.kind].work)(**job.options) for job in jobs]
    assert works == [CompareModels(3), TryDirections(), Enhance(["smile"], 0.5, editor="mesh")]
    assert not draft.exists()
