"""Predict the click rate of creatives that have not run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adsee_engine.creatives import decode, read_file
from adsee_engine.errors import InputError
from adsee_engine.features.embeddings import embed_texts
from adsee_engine.features.record import AdFeatures
from adsee_engine.features.streaming import feature_batches
from adsee_engine.workflows.background.jobs import Progress
from adsee_engine.workflows.learning.predictors import predictor_in_use
from adsee_engine.workflows.settings import settings_of
from db.queries.features import category_key
from db.workspace import Workspace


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


def score_files(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    title: str | None = None,
    category: str | None = None,
    progress: Progress | None = None,
) -> Scores:
    """Nothing is stored."""
    model, predictor = predictor_in_use(workspace)
    settings = settings_of(workspace)
    known = [name for name in predictor.design.categories if name]
    if category and category_key(category) not in known:
        raise InputError(
            f'The model knows no category "{category}". Leave it out, or choose among: '
            f"{', '.join(known[:20]) or 'none'}."
        )
    text = {"text": embed_texts([title], settings)} if title else {}
    scores: list[Score] = []
    creatives = (decode(read_file(path), name=str(path)) for path in paths)
    for batch, found in feature_batches(creatives, settings):
        titles = {name: rows.repeat(len(batch), axis=0) for name, rows in text.items()}
        categories = [category_key(category)] * len(batch)
        features = AdFeatures.of(categories, settings, **found.parts, **titles)
        named = paths[len(scores) : len(scores) + len(batch)]
        scores += map(Score, named, predictor.click_rates(features).tolist())
        if progress:
            progress(len(scores), len(paths))
    return Scores(scores, model.id, model.simulated, predictor.informative)
