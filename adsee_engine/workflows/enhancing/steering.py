"""Edits steered by hand. The interactive worker keeps the picture prepared between moves."""

import base64
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from adsee_engine.creatives import Creative, thumbnail
from adsee_engine.editing.choice import warp_editor
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.editing.eyes import looking_at
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.enhance import Enhancement
from adsee_engine.search.original import Original
from adsee_engine.search.request import Request
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.enhancing.advice import Briefing, briefing
from adsee_engine.workflows.enhancing.drafts import save_rigs
from adsee_engine.workflows.enhancing.enhance import store_enhancement
from adsee_engine.workflows.library.creatives import SCREEN_SIDE
from db.workspace import Workspace

# Whoever steers can see the judge's score and chase it, so it no longer confirms anything.
VERDICT, REASON = "worth_testing", "Steered by hand, so only a test can confirm that it helps."


@dataclass(frozen=True)
class _Bench:
    """One picture with its editor."""

    known: Briefing

    @cached_property
    def creative(self) -> Creative:
        return self.known.creative()

    @cached_property
    def editor(self) -> FaceEditor:
        return warp_editor(self.creative, self.known.settings)

    @cached_property
    def original(self) -> Original:
        return self.known.original(self.creative)


@lru_cache(maxsize=4)
def _bench(known: Briefing) -> _Bench:
    """Briefings for the same ad and settings are equal, whatever their model."""
    return _Bench(known)


def _look_up(workspace: Workspace, options: Options) -> tuple[_Bench, Briefing]:
    known = briefing(
        workspace, options["ad_id"], Request(procedure="fast", editor=options["editor"])
    )
    return _bench(known), known


def prepare(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """Answers with what each face can do, and leaves its rig where the dashboard can draft."""
    bench, known = _look_up(workspace, options)
    editor = bench.editor
    save_rigs(workspace, str(known.ad.creative_hash), known.settings.editor, editor.rigs)
    at_camera = [looking_at(face, None) for face in editor.faces]
    return lambda _connection: {"refusals": editor.refusals, "at_camera": at_camera}


def preview(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """Exactly the pixels and the score that saving would store."""
    bench, known = _look_up(workspace, options)
    result, note = _steer(bench, known.advisor, options)
    jpeg = thumbnail(result.edit.pixels if result.edit else bench.creative.pixels, side=SCREEN_SIDE)
    return lambda _connection: {
        "jpeg": base64.b64encode(jpeg).decode(),
        "lift": result.lift and asdict(result.lift),
        "simulated": known.simulated,
        "note": note,
    }


def save_edit(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    bench, known = _look_up(workspace, options)
    result, _ = _steer(bench, known.advisor, options)
    return store_enhancement(known, bench.creative, result, origin="manual")


def _steer(bench: _Bench, advisor: Advisor, options: Options) -> tuple[Enhancement, str]:
    editor, asked = bench.editor, np.array(options["coefficients"], dtype=float)
    edit = editor.edit(asked)
    result = Enhancement(VERDICT, REASON, edit, None, editor.name, editor.directions)
    notes = []
    if edit.weaker_than(asked * editor.allowed):
        notes.append("Weakened, to keep the face undistorted and the same person.")
    if advisor.steers:
        lift = advisor.lift(bench.original.features, bench.original.after(edit), edit.coefficients)
        result = replace(result, lift=lift)
    else:
        notes.append("There is no score until a model or a test shows what earns clicks.")
    return result, " ".join(notes)
