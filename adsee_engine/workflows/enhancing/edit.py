"""A manual edit of one file, with no training."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from adsee_engine.creatives import decode, encode, format_for, read_file
from adsee_engine.editing.choice import editor_for
from adsee_engine.editing.editor import MAX_COEFFICIENT, FaceEditor
from adsee_engine.editing.eyes import looking_at
from adsee_engine.errors import InputError
from adsee_engine.faces.names import MEASURES, SEFA_DIRECTIONS
from adsee_engine.settings import DEFAULTS, Settings
from db.files import write_atomically

_MAX_SEFA = 5.0
Look = tuple[float, float] | str | None  # a place in the picture, in pixels, or "camera"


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
    settings: Settings = DEFAULTS,
    *,
    face: int | None = None,
    look: Look = None,
) -> EditedFile:
    """Apply `changes` to every face, or to one, counted from 1 at the left."""
    _check(changes, look, paper=settings.procedure != "fast")
    output_format = format_for(output)
    creative = decode(read_file(source), name=str(source))
    refuse_to_overwrite(source, output)
    editor = editor_for(creative, settings)
    if face is not None and not 1 <= face <= len(editor.faces):
        raise InputError(f"There is no face {face}: {source} has {len(editor.faces)}.")
    asked = np.zeros(editor.allowed.shape)
    for index in range(len(asked)) if face is None else [face - 1]:
        place = None if isinstance(look, str) else look
        turn = looking_at(editor.faces[index], place) if look else {}
        asked[index] = [changes.get(name, 0) + turn.get(name, 0) for name in editor.directions]
    edit = editor.edit(asked.clip(-MAX_COEFFICIENT, MAX_COEFFICIENT) if look else asked)
    write_atomically(output, encode(creative, edit.pixels, format=output_format))

    notes = [editor.refusal(asked != 0) if isinstance(editor, FaceEditor) else editor.warning]
    if edit.weaker_than(asked * editor.allowed):
        notes.append("The edit was weakened, to keep the face undistorted and the same person.")
    if output_format != "PNG":
        notes.append(f"{output_format} may alter every pixel a little. PNG keeps the rest exact.")
    applied = [
        {name: float(value) for name, value in zip(editor.directions, row, strict=True) if value}
        for row in edit.coefficients
    ]
    return EditedFile(output, editor.name, applied, edit.identity_distance, [n for n in notes if n])


def refuse_to_overwrite(source: Path, output: Path) -> None:
    if output.exists() and output.samefile(source):
        raise InputError(f"{output} is the original, which is never overwritten. Name a new file.")


def _check(changes: Mapping[str, float], look: Look, *, paper: bool) -> None:
    directions, limit = (SEFA_DIRECTIONS, _MAX_SEFA) if paper else (MEASURES, MAX_COEFFICIENT)
    if not changes and not look:
        raise InputError("Say what should change, as in --set smile=1 or --look camera.")
    if look and (paper or (isinstance(look, str) and look != "camera")):
        raise InputError('A face can look at "camera" or at X,Y, and not under the paper\'s paste.')
    for name, value in changes.items():
        if name not in directions:
            raise InputError(
                f'There is no direction "{name}". Choose among {", ".join(directions)}.'
            )
        if not abs(value) <= limit:
            raise InputError(
                f"{name}={value} is out of range. Use a value from -{limit:g} to {limit:g}."
            )
