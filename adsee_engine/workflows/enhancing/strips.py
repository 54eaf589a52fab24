"""A face from −5 to 5 along one direction, to show what that direction does."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adsee_engine.creatives import Creative, decode, format_for, read_file, thumbnail
from adsee_engine.editing.choice import editor_for
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.errors import EditRefusedError, InputError
from adsee_engine.faces.mesh import mesh_square
from adsee_engine.faces.names import MEASURES, SEFA_DIRECTIONS
from adsee_engine.search.request import Request
from adsee_engine.settings import Settings
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.enhancing.advice import briefing
from adsee_engine.workflows.enhancing.edit import refuse_to_overwrite
from db.files import write_atomically
from db.workspace import Workspace

STEPS = (-5, -2.5, -1, 0, 1, 2.5, 5)
_SIDE, _LABEL = 256, 30


def strip(creative: Creative, direction: str, settings: Settings) -> np.ndarray:
    """The largest face at each of STEPS. No guard applies, so the ends are far past any edit."""
    if direction not in (*MEASURES, *SEFA_DIRECTIONS):
        raise InputError(f"Choose among {', '.join(MEASURES)}, or sefa1 to sefa20.")
    procedure = "fast" if direction in MEASURES else "paper"
    editor = editor_for(creative, settings.changed({"procedure": procedure}))
    face = int(np.argmax([each.width for each in editor.faces]))
    unit = np.zeros(editor.allowed.shape)
    unit[face, editor.directions.index(direction)] = 1
    if isinstance(editor, FaceEditor) and (refusal := editor.refusal(unit > 0)):
        raise EditRefusedError(refusal)
    square = mesh_square(editor.faces[face].points)
    frames = np.hstack([square.crop(editor.render(step * unit), _SIDE) for step in STEPS])
    sheet = Image.fromarray(np.pad(frames, ((0, _LABEL), (0, 0), (0, 0)), constant_values=255))
    for index, step in enumerate(STEPS):
        place = ((index + 0.5) * _SIDE, _SIDE + _LABEL / 2)
        label = f"{direction} {step:+g}" if step else "0"
        ImageDraw.Draw(sheet).text(place, label, "black", ImageFont.load_default(18), "mm")
    return np.array(sheet)


def write_strip(source: Path, output: Path, direction: str, settings: Settings) -> None:
    output_format = format_for(output)
    creative = decode(read_file(source), name=str(source))
    refuse_to_overwrite(source, output)
    Image.fromarray(strip(creative, direction, settings)).save(file := io.BytesIO(), output_format)
    write_atomically(output, file.getvalue())


def handle(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """The `strip` job. It answers with a JPEG."""
    known = briefing(workspace, options["ad_id"], Request())
    pixels = strip(known.creative(), options["direction"], known.settings)
    return lambda _connection: base64.b64encode(thumbnail(pixels, side=len(pixels[0]))).decode()
