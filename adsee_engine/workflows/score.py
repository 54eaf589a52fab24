"""Predict the CTR of creatives that have not run, and say what drives an ad's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adsee_engine.creatives import read_file
from adsee_engine.errors import InputError
from adsee_engine.jobs.queue import Progress
from adsee_engine.workflows.models import predictor_in_use
from adsee_engine.workflows.read_ads import AT_ONCE, features_of, read_features
from adsee_engine.workflows.skill import caveats
from db.files import content_hash
from db.queries.features import AdContent, ad_contents, category_key
from db.queries.models import scored_sample
from db.workspace import Workspace

COMPARED_ADS = 200


@dataclass(frozen=True)
class Score:
    file: Path
    predicted_click_rate: float


@dataclass(frozen=True)
class Scores:
    scores: list[Score]
    model_id: int
    simulated: bool  # the model learned from simulated clicks
    informative: bool  # false when it is only the category mean
    caveats: list[str]  # what these scores leave out


def score_files(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    title: str | None = None,
    category: str | None = None,
    progress: Progress | None = None,
) -> Scores:
    """Nothing is stored of a file that the workspace does not hold."""
    model, predictor = predictor_in_use(workspace)
    known = [name for name in predictor.design.categories if name]
    if category and category_key(category) not in known:
        raise InputError(
            f'The model knows no category "{category}". Leave it out, or choose among: '
            f"{', '.join(known[:20]) or 'none'}."
        )
    scores: list[Score] = []
    while some := paths[len(scores) : len(scores) + AT_ONCE]:
        files = [(str(path), read_file(path)) for path in some]
        hashes = [content_hash(data) for _, data in files]
        ads = [AdContent(digest, digest, title or None, category) for digest in hashes]
        features = features_of(workspace, ads, dict(zip(hashes, files, strict=True)))
        scores += map(Score, some, predictor.click_rates(features).tolist())
        if progress:
            progress(len(scores), len(paths))
    return Scores(scores, model.id, model.simulated, predictor.informative, caveats(model.report))


def drivers_of(workspace: Workspace, ad_id: str) -> dict[str, float]:
    """Each feature's effect on one ad's predicted click rate, as a fraction."""
    model, predictor = predictor_in_use(workspace)
    with workspace.read() as connection:
        ad = ad_contents(connection, [ad_id])
        others = ad_contents(connection, scored_sample(connection, model.id, limit=COMPARED_ADS))
        if not ad or not others:
            raise InputError("This ad cannot be compared until the model has scored the library.")
        library = read_features(connection, others)
    return predictor.contributions(features_of(workspace, ad, {}), library)
