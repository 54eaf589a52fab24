"""Give a picture's layout, which is found once and then kept."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import sqlalchemy as sa

from adsee_engine.features.layout.record import Box, Layout, Words
from adsee_engine.workflows.creatives import load_creative
from db.queries.features import words_in
from db.queries.layouts import add_layouts, face_meshes, stored_layouts
from db.workspace import Workspace

if TYPE_CHECKING:
    from adsee_engine.faces.mesh import Face


class Known(NamedTuple):
    """What a workspace holds of a picture's layout, to travel with a task that has no workspace."""

    stored: bytes | None = None
    lines: Sequence[Words] | None = None
    meshes: Sequence[bytes] | None = None

    @property
    def faces(self) -> "list[Face] | None":
        from adsee_engine.faces.mesh import Face  # loads LiteRT

        return None if self.meshes is None else [*map(Face.from_bytes, self.meshes)]

    def layout(self, pixels: np.ndarray) -> Layout:
        if self.stored:
            return Layout.from_bytes(self.stored)
        from adsee_engine.features.layout.find import find_layout  # loads torch

        boxes = None if (faces := self.faces) is None else [Box(*face.box) for face in faces]
        return find_layout(pixels, self.lines, boxes)


def known_layouts(connection: sa.Connection, hashes: Collection[str]) -> dict[str, Known]:
    stored, meshes = stored_layouts(connection, hashes), face_meshes(connection, hashes)
    lines = {
        digest: [Words(line.text, Box(line.left, line.top, line.width, line.height)) for line in of]
        for digest, of in words_in(connection, hashes).items()
    }
    return {each: Known(stored.get(each), lines.get(each), meshes.get(each)) for each in hashes}


def layout_of(workspace: Workspace, picture: str) -> Layout:
    """By the picture's hash. Finding it loads torch, so a page asks a worker for this."""
    known = workspace.query(known_layouts, [picture])[picture]
    if known.stored:
        return Layout.from_bytes(known.stored)
    layout = known.layout(load_creative(workspace, picture).pixels)
    with workspace.write() as connection:
        add_layouts(connection, {picture: layout.to_bytes()})
    return layout
