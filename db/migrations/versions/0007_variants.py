"""Variants of any kind, and settings that stay as they were when the defaults change."""

import json
import shutil
from pathlib import Path
from statistics import fmean

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

QUESTIONS = "('strip', 'prepare', 'preview', 'save_edit', 'pre_launch', 'click_scores', 'drivers')"
STATEMENTS = (
    "UPDATE edits SET kind = 'face', changes = '{}', key = left(creative_hash, 12)",
    f"DELETE FROM job_items WHERE job_id IN (SELECT id FROM jobs WHERE kind IN {QUESTIONS})",
    f"DELETE FROM jobs WHERE kind IN {QUESTIONS}",
    """UPDATE jobs SET options = regexp_replace(options, ', "id": "[0-9a-f]+"', '')
        WHERE kind = 'compare'""",
    # Outside the commercial profile, the generator read the faces, and edited them by default.
    "INSERT OR IGNORE INTO settings VALUES ('editor', 'generator')",
    """INSERT INTO settings SELECT 'face_latents', if(count(*) > 0, 'resnet', 'generator')
        FROM settings WHERE name = 'profile' AND value = 'commercial'""",
)


def upgrade() -> None:
    for name in ("kind", "changes", "headline", "key"):
        op.add_column("edits", sa.Column(name, sa.Text()))
    connection = op.get_bind()
    # A cache of faces for the sliders, which deleting an ad would no longer reach.
    drafts = Path(str(connection.engine.url.database)).with_name("drafts")
    shutil.rmtree(drafts, ignore_errors=True)
    for statement in STATEMENTS:
        connection.exec_driver_sql(statement)
    query = "SELECT id, directions, coefficients FROM edits WHERE creative_hash IS NOT NULL"
    ids, changes = [], []
    for edit_id, names, faces in connection.exec_driver_sql(query).all():
        sizes = zip(
            json.loads(names or "[]"), zip(*json.loads(faces or "[]"), strict=True), strict=False
        )
        ids.append(edit_id)
        changes.append(json.dumps({name: round(fmean(v), 6) for name, v in sizes if any(v)}))
    update = """UPDATE edits SET changes = new.changes FROM (
        SELECT unnest(CAST(:ids AS INT[])) AS id, unnest(CAST(:changes AS TEXT[])) AS changes
    ) new WHERE edits.id = new.id"""
    connection.execute(sa.text(update), {"ids": ids, "changes": changes})
