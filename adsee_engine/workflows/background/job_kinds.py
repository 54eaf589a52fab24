"""The kinds of job. Handlers are named, not imported, so that queueing work never loads torch.

A handler computes one batch outside any transaction, and returns a function that saves it:

    def handle(workspace: Workspace, items: Sequence[str], options: Options) -> Save:
        results = compute(items)
        return lambda connection: add_results(connection, results)

That function runs in the transaction that records the progress, so a batch is saved exactly
once. What it returns, if anything, is kept as the job's JSON result. When a handler raises, the
batch's items are tried one at a time, and each that fails keeps the message as its reason.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from adsee_engine.workflows import cluster
from db.workspace import Workspace

Options = Mapping[str, Any]
Save = Callable[[sa.Connection], Any]
Handler = Callable[[Workspace, Sequence[str], Options], Save]

# Each lane has its own worker process, so a preview never waits behind a long batch.
LANES = ("batch", "interactive")


@dataclass(frozen=True)
class JobKind:
    handler: str  # "module:function"
    label: str
    batch_size: int = 1
    lane: str = "batch"


def _interactive(handler: str, label: str) -> JobKind:
    return JobKind(f"adsee_engine.workflows.{handler}", label, lane="interactive")


# A cluster finishes items faster than the database could commit them a few at a time.
_READ_AT_ONCE, _ENHANCED_AT_ONCE = (128, 16) if cluster.address() else (16, 1)

KINDS: dict[str, JobKind] = {
    "demo": JobKind("adsee_engine.workflows.demo.ads:make_ads", "Making demo ads", batch_size=12),
    "demo_test": JobKind("adsee_engine.workflows.demo.ads:make_test", "Simulating an A/B test"),
    "features": JobKind(
        "adsee_engine.workflows.learning.features:handle", "Reading ads", _READ_AT_ONCE
    ),
    "train": JobKind("adsee_engine.workflows.learning.train:handle", "Training"),
    "enhance": JobKind(
        "adsee_engine.workflows.enhancing.enhance:handle", "Enhancing", _ENHANCED_AT_ONCE
    ),
    "click_model": JobKind("adsee_engine.workflows.clicks.training:handle", "Training on the log"),
    "compare": JobKind("adsee_engine.workflows.learning.compare:handle", "Comparing models"),
    "trials": JobKind("adsee_engine.workflows.enhancing.trials:handle", "Trying each direction"),
    "strip": _interactive("enhancing.strips:handle", "Showing a direction"),
    "prepare": _interactive("enhancing.steering:prepare", "Preparing a face"),
    "preview": _interactive("enhancing.steering:preview", "Previewing an edit"),
    "save_edit": _interactive("enhancing.steering:save_edit", "Saving an edit"),
    "pre_launch": _interactive("learning.model_questions:click_rates", "Scoring new creatives"),
    "click_scores": _interactive("clicks.scores:handle", "Ranking creatives"),
    "drivers": _interactive("learning.model_questions:drivers", "Explaining a score"),
}


def kinds_in(lane: str) -> tuple[str, ...]:
    return tuple(name for name, kind in KINDS.items() if kind.lane == lane)
