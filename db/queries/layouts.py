"""Stored layouts, and the faces from which one is found."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from db.bulk import insert_rows, staged_texts
from db.schema.ads import creatives
from db.schema.layouts import layouts
from db.schema.learning import faces


def stored_layouts(connection: sa.Connection, hashes: Collection[str]) -> dict[str, bytes]:
    with staged_texts(connection, hashes) as wanted:
        rows = connection.execute(layouts.select().where(layouts.c.creative_hash.in_(wanted)))
        return {row.creative_hash: row.layout for row in rows}


def add_layouts(connection: sa.Connection, found: Mapping[str, bytes]) -> None:
    """A picture keeps the one that it has, and one that was deleted meanwhile gets none."""
    with staged_texts(connection, found) as wanted:
        query = sa.select(creatives.c.content_hash).where(creatives.c.content_hash.in_(wanted))
        present = connection.scalars(query).all()
    rows = [{"creative_hash": digest, "layout": found[digest]} for digest in present]
    insert_rows(connection, layouts, rows, existing="keep")


def face_meshes(connection: sa.Connection, hashes: Collection[str]) -> dict[str, list[bytes]]:
    """For the pictures in which faces were looked for, and stored with their meshes."""
    picture = creatives.c.content_hash
    found: dict[str, list[bytes]] = {}
    with staged_texts(connection, hashes) as wanted:
        query = (
            sa.select(picture, faces.c.mesh)
            .outerjoin_from(creatives, faces, faces.c.creative_hash == picture)
            .where(picture.in_(wanted), (creatives.c.face_count == 0) | faces.c.mesh.is_not(None))
            .order_by(faces.c.position)
        )
        for digest, mesh in connection.execute(query).all():
            found.setdefault(digest, []).extend([mesh] if mesh else [])
    return found
