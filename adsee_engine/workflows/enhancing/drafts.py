"""Unchecked renders that need no model, so that the dashboard can follow a slider at once."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from adsee_engine.creatives import thumbnail
from adsee_engine.creatives.shrinking import shrunk
from adsee_engine.editing.rig import Rig, render, rig_from_bytes, rig_to_bytes
from adsee_engine.workflows.library.creatives import SCREEN_SIDE, load_creative
from db.files import write_atomically
from db.workspace import Workspace

_KEPT = 8  # pictures; a page reads its own as soon as it is made


@dataclass(frozen=True)
class Drafter:
    pixels: np.ndarray
    rigs: list[Rig]

    def jpeg(self, coefficients: Sequence[Sequence[float]]) -> bytes:
        return thumbnail(render(self.pixels, self.rigs, np.array(coefficients)), side=SCREEN_SIDE)


def drafts_folder(workspace: Workspace) -> Path:
    return workspace.folder / "drafts"


def save_rigs(workspace: Workspace, creative_hash: str, editor: str, rigs: Sequence[Rig]) -> None:
    for position, rig in enumerate(rigs):
        path = drafts_folder(workspace) / f"{creative_hash}-{editor}" / f"{position}.safetensors"
        write_atomically(path, rig_to_bytes(rig))
    by_age = sorted(drafts_folder(workspace).iterdir(), key=lambda path: path.stat().st_mtime)
    for old in by_age[:-_KEPT]:
        shutil.rmtree(old)


def load_drafter(workspace: Workspace, creative_hash: str, editor: str) -> Drafter:
    full = load_creative(workspace, creative_hash).pixels
    pixels = shrunk(full, SCREEN_SIDE)
    files = sorted((drafts_folder(workspace) / f"{creative_hash}-{editor}").glob("*.safetensors"))
    rigs = [rig_from_bytes(file.read_bytes()) for file in files]
    scale = len(pixels) / len(full)
    return Drafter(pixels, [replace(rig, face=rig.face.scaled(scale)) for rig in rigs])
