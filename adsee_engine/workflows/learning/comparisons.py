"""Start a comparison of models and read one back, without loading a model into this process."""

import uuid
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from adsee_engine.errors import AdseeError
from adsee_engine.prediction.contenders import CONTENDERS, FEATURES, QUESTIONS
from adsee_engine.prediction.standings import Standings, standings
from adsee_engine.workflows.background import jobs
from adsee_engine.workflows.background.job_kinds import Options
from adsee_engine.workflows.learning.starting import require_enough_ads, start_reading, unread_ads
from db.queries.jobs import get_job, items_of
from db.workspace import Workspace

SEEDS, MAX_SEEDS = 3, 20


@dataclass(frozen=True)
class Comparison:
    job_id: int
    ad_count: int
    simulated: bool
    seeds: int
    splits: int  # different sets of held-out ads
    split_by_campaign: bool
    lacking: list[str]  # features that are absent, or the same for every ad
    left_out: dict[str, str]  # the reason, by contender
    questions: dict[str, Standings]

    def method(self) -> str:
        apart = "campaign or near-copy" if self.split_by_campaign else "near-copy"
        return (
            f"{self.ad_count:,} ads{' with simulated clicks' * self.simulated}, in five folds for "
            f"{self.seeds} seed{'s' * (self.seeds > 1)} ({self.splits} different splits), with no "
            f"{apart} on both sides."
        )


def start_comparison(workspace: Workspace, *, seeds: int = SEEDS) -> int:
    with workspace.write() as connection:
        require_enough_ads(connection)
        start_reading(workspace)
        return jobs.enqueue(workspace, "compare", list(CONTENDERS), _options(seeds))


def compare_here(
    workspace: Workspace, *, seeds: int = SEEDS, progress: jobs.Progress | None = None
) -> int:
    """Extract what is missing and compare, in this process. Returns the job's id."""
    with workspace.read() as connection:
        require_enough_ads(connection)
        unread = unread_ads(connection)
    if unread:
        with suppress(AdseeError):  # comparing meets the same fault again, if it matters there
            jobs.run_here(workspace, "features", unread, progress=progress)
    job = jobs.run_here(workspace, "compare", list(CONTENDERS), _options(seeds), progress=progress)
    if job.result is None:
        raise AdseeError(f"Job {job.id} ended before any model was scored. See `adsee jobs`.")
    return job.id


def read_comparison(connection: sa.Connection, job_id: int, by: str = "spearman") -> Comparison:
    """As far as the job has come, ranked by one measure."""
    job = get_job(connection, job_id)
    result, scores = job.result, job.result["scores"]
    left_out = {
        key: f"These ads do not differ in {FEATURES[contender.needs]}."
        for key, contender in CONTENDERS.items()
        if contender.needs and contender.needs in result["lacking"]
    }
    for failure in items_of(connection, job_id, "failed", job.total):
        left_out.setdefault(failure.item, str(failure.reason))
    return Comparison(
        job_id,
        result["ad_count"],
        result["simulated"],
        job.options["seeds"],
        max(map(len, scores.values())),
        result["split_by_campaign"],
        result["lacking"],
        left_out,
        {name: standings(question, scores, by) for name, question in QUESTIONS.items()},
    )


def _options(seeds: int) -> Options:
    return {"seeds": seeds, "id": uuid.uuid4().hex}  # by which an item finds the earlier ones
