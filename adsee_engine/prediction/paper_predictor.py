"""The paper's one model, which both scores ads and steers the search."""

import numpy as np

from adsee_engine.editing.guard import MAX_FACES
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.design import Design
from adsee_engine.prediction.guiding import fit_judge
from adsee_engine.prediction.outcomes import Outcomes
from adsee_engine.prediction.paper_training import CREATIVE_RANKING, QQ_AD, train_as_paper
from adsee_engine.prediction.predictor import Ensemble, Predictor
from adsee_engine.prediction.quality import quality
from adsee_engine.prediction.ridge import rows_of
from adsee_engine.prediction.training import Report, Trained, category_mean, clearly_above_zero


def train_paper_predictor(
    features: AdFeatures, outcomes: Outcomes, training: str, *, seed: int
) -> Trained:
    """The paper has no judge. Ours learns from its test split, so that a lift stays honest."""
    settings = QQ_AD if training == "paper" else CREATIVE_RANKING
    faces = features.face_count[:, 0]
    kept = (faces >= 1) & (faces <= MAX_FACES) if settings is QQ_AD else np.ones(len(faces), bool)
    design = Design.fit(features)
    blocks, results = design.blocks(features[np.flatnonzero(kept)]), outcomes[kept]
    trained = train_as_paper(blocks, results, seed=seed, settings=settings)

    test, unseen = trained.test, rows_of(blocks, trained.test)
    predicted = trained.model.predict(unseen)
    plain = category_mean(blocks["category"][~test], results[~test]).predict(unseen)
    target = results.target[test]
    informative = clearly_above_zero((plain - target) ** 2 - (predicted - target) ** 2)
    qualities = {
        "category_mean": quality(np.exp(target), np.exp(plain)),
        "autoint": trained.quality,
    }
    model, judge = Ensemble([], [trained.model]), fit_judge(unseen, results[test])
    held_out = np.full(len(outcomes), np.nan)
    held_out[np.flatnonzero(kept)[test]] = np.exp(predicted)
    return Trained(
        Predictor(design, model, 0.0, informative, model, judge, informative),
        Report("autoint", informative, len(results), False, qualities),
        held_out,
    )
