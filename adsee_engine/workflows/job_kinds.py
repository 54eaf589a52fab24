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


KINDS: dict[str, JobKind] = {}


def kinds_in(lane: str) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.lane == lane]
