"""A manual edit of one file, with no workspace and no training."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from adsee_engine.creatives import decode, encode, format_for, read_file
from adsee_engine.editing.editor import MAX_COEFFICIENT, FaceEditor
from adsee_engine.editing.guard import MOVING
from adsee_engine.editing.paste import PasteEditor
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.faces.find import find_faces
from db.files import write_atomically

_MAX_SEFA = 5.0


@dataclass(frozen=True)
class EditedFile:
    image: Path
    editor: str
    applied: list[dict[str, float]]  # for each face, from left to right
    identity_distance: float
    notes: list[str]


def edit_file(
    source: Path,
    output: Path,
    changes: Mapping[str, float],
    *,
    face: int | None = None,
    paper: bool = False,
) -> EditedFile:
    """Apply `changes` to every face, or to one, counted from 1 at the left."""
    directions = PasteEditor.directions if paper else FaceEditor.directions
    _check(changes, directions, _MAX_SEFA if paper else MAX_COEFFICIENT)
    output_format = format_for(output)
    creative = decode(read_file(source), name=str(source))
    if output.exists() and output.samefile(source):
        raise InputError(f"{output} is the original, which is never overwritten. Name a new file.")
    if creative.frames > 1:
        raise EditRefusedError(MOVING)
    faces = find_faces(creative.pixels)
    editor = (
        PasteEditor(creative.pixels, faces)
        if paper
        else FaceEditor(creative.pixels, faces, alpha=creative.alpha)
    )
    if face is not None and not 1 <= face <= len(faces):
        raise InputError(f"There is no face {face}: {source} has {len(faces)}.")
    asked = np.zeros(editor.allowed.shape)
    asked[slice(None) if face is None else face - 1] = [changes.get(d, 0) for d in directions]
    edit = editor.edit(asked)
    write_atomically(output, encode(creative, edit.pixels, format=output_format))

    notes = [PasteEditor.warning if isinstance(editor, PasteEditor) else editor.refusal(asked != 0)]
    if edit.weaker_than(asked * editor.allowed):
        notes.append("The edit was weakened, to keep the face undistorted and the same person.")
    if output_format != "PNG":
        notes.append(f"{output_format} may alter every pixel a little. PNG keeps the rest exact.")
    applied = [
        {name: float(value) for name, value in zip(directions, row, strict=True) if value}
        for row in edit.coefficients
    ]
    return EditedFile(output, editor.name, applied, edit.identity_distance, [n for n in notes if n])


def _check(changes: Mapping[str, float], directions: tuple[str, ...], limit: float) -> None:
    for name, value in changes.items():
        if name not in directions:
            raise InputError(
                f'There is no direction "{name}". Choose among {", ".join(directions)}.'
            )
        if not abs(value) <= limit:
            raise InputError(
                f"{name}={value} is out of range. Use a value from -{limit:g} to {limit:g}."
            )
