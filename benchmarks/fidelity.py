"""Edit real portraits by ±1 along each direction, and check the results with dlib alone.

Contact sheets go to a temporary folder, which the results name.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dlib
import numpy as np
from rich.console import Console
from rich.progress import track

from adsee_engine.creatives import decode
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.errors import EditRefusedError
from adsee_engine.faces.dlib_measures import dlib_measures, largest_face_shape
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.identity import recogniser
from adsee_engine.faces.measures import MEASURES
from benchmarks.contact_sheet import save_sheet
from benchmarks.real_data import data_folder

ASKED = [(name, sign) for name in MEASURES for sign in (-1, 1)]


@dataclass(frozen=True)
class Outcome:
    pixels: np.ndarray
    applied: float
    identity_distance: float
    moved: float  # the asked measure, in dlib's own units, signed so that the asked way is up
    changed_outside: int  # pixels


def run() -> dict[str, Any]:
    paths = sorted(data_folder("faces").glob("portrait_*.jpg"))
    pictures = [decode(path.read_bytes(), name=path.name).pixels for path in paths]
    spreads = np.std([dlib_measures(largest_face_shape(p)) for p in pictures], axis=0, ddof=1)
    outcomes = [_edit_all(p) for p in track(pictures, "Editing", console=Console(stderr=True))]

    results: dict[str, Any] = {}
    for column, (name, sign) in enumerate(ASKED):
        done = [outcome for row in outcomes if (outcome := row[column])]
        moved = np.array([outcome.moved for outcome in done]) / spreads[MEASURES.index(name)]
        distances = [outcome.identity_distance for outcome in done]
        results[f"{name}{sign:+d}"] = {
            "refused": round(1 - len(done) / len(pictures), 3),
            "weakened": sum(outcome.applied < 1 for outcome in done),
            "identity_median": round(float(np.median(distances)), 3),
            "identity_max": round(max(distances), 3),
            "moved_the_asked_way": round(float(np.mean(moved > 0)), 3),
            "moved_median_sd": round(float(np.median(moved)), 2),
            "pixels_changed_outside": sum(outcome.changed_outside for outcome in done),
        }
    return {"portraits": len(pictures), "edits": results, "sheets": _sheets(pictures, outcomes)}


def _edit_all(pixels: np.ndarray) -> list[Outcome | None]:
    try:
        editor = FaceEditor(pixels, find_faces(pixels))
    except EditRefusedError:
        return [None] * len(ASKED)
    shape = largest_face_shape(pixels)
    identity, before = _identity(pixels, shape), dlib_measures(shape)
    outside = _outside(pixels, shape)
    outcomes: list[Outcome | None] = []
    for name, sign in ASKED:
        index = MEASURES.index(name)
        try:
            edit = editor.edit(sign * np.eye(len(MEASURES))[[index] * len(editor.faces)])
        except EditRefusedError:
            outcomes.append(None)
            continue
        after = largest_face_shape(edit.pixels)
        outcomes.append(
            Outcome(
                edit.pixels,
                float(np.abs(edit.coefficients).max()),
                float(np.linalg.norm(_identity(edit.pixels, after) - identity)),
                sign * float(dlib_measures(after)[index] - before[index]),
                int((edit.pixels != pixels)[outside].any(axis=-1).sum()),
            )
        )
    return outcomes


def _identity(pixels: np.ndarray, shape: dlib.full_object_detection) -> np.ndarray:
    return np.array(recogniser().compute_face_descriptor(pixels, shape))


def _outside(pixels: np.ndarray, shape: Any) -> np.ndarray:
    """Beyond the box of dlib's points grown by a quarter, and by half above for the forehead."""
    points = np.array([(point.x, point.y) for point in shape.parts()])
    low, high = points.min(axis=0), points.max(axis=0)
    left, top = np.maximum(low - (high - low) * [0.25, 0.5], 0).astype(int)
    right, bottom = (high + (high - low) * 0.25).astype(int)
    outside = np.ones(pixels.shape[:2], dtype=bool)
    outside[top:bottom, left:right] = False
    return outside


def _sheets(pictures: list[np.ndarray], outcomes: list[list[Outcome | None]]) -> str:
    """Three portraits to a sheet, each as minus, original, plus. A refusal shows as black."""
    folder = Path(tempfile.mkdtemp(prefix="adsee-fidelity-"))
    for index, name in enumerate(MEASURES):
        trios = []
        for pixels, row in zip(pictures, outcomes, strict=True):
            minus, plus = (o.pixels if o else pixels * 0 for o in row[2 * index : 2 * index + 2])
            trios.append([minus, pixels, plus])
        for start in range(0, len(trios), 3):
            save_sheet(trios[start : start + 3], folder / f"{name}-{start // 3 + 1:02}.png")
    return str(folder)
