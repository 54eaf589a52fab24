"""The bundles that have been exported."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from db.bulk import insert_rows
from db.queries.variants import is_approved, reviewed_edits
from db.schema.edits import edits, exported_edits, exports


@dataclass(frozen=True)
class Export:
    id: int
    file_hash: str
    max_bytes: int | None
    created_at: datetime
    platform: str | None
    edits: int
    withdrawn: int  # of those, how many are no longer approved


def add_export(
    connection: sa.Connection,
    file_hash: str,
    edit_ids: Sequence[int],
    max_bytes: int | None,
    platform: str | None = None,
) -> int:
    statement = exports.insert().values(file_hash=file_hash, max_bytes=max_bytes, platform=platform)
    export_id = connection.execute(statement.returning(exports.c.id)).scalar_one()
    rows = [{"export_id": export_id, "edit_id": edit_id} for edit_id in edit_ids]
    insert_rows(connection, exported_edits, rows)
    return export_id


def recent_exports(connection: sa.Connection, *, limit: int | None = None) -> list[Export]:
    approved = sa.select(edits.c.id).select_from(reviewed_edits).where(is_approved)
    withdrawn = sa.func.count().filter(exported_edits.c.edit_id.not_in(approved))
    query = (
        sa.select(exports, sa.func.count(), withdrawn)
        .join_from(exports, exported_edits, exported_edits.c.export_id == exports.c.id)
        .group_by(*exports.c)
        .order_by(exports.c.id.desc())
    )
    return [Export(*row) for row in connection.execute(query.limit(limit))]


def exported_edit_ids(connection: sa.Connection) -> set[int]:
    return set(connection.scalars(sa.select(exported_edits.c.edit_id)))
