"""The fast search's gain beside that of a search that renders and guards every candidate."""

from pathlib import Path

import numpy as np

from adsee_engine.creatives import decode
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.creative.predictor import Predictor
from adsee_engine.search.evolving import Finalist, Search
from adsee_engine.search.genetic import evolve
from adsee_engine.search.request import Request
from adsee_engine.search.verdicts import prepare_search
from adsee_engine.settings import DEFAULTS, Settings


def search_of(file: Path, predictor: Predictor, settings: Settings = DEFAULTS) -> Search:
    creative = decode(file.read_bytes(), name=file.name)
    return prepare_search(creative, AdFeatures.of([""]), predictor, [], settings, Request())


def gains(
    file: Path, predictor: Predictor, *, population: int, generations: int, most: int
) -> tuple[float, float, int]:
    """Ours and theirs in predicted log click rate, and how many candidates theirs rendered.

    Theirs searches the same space, and pays no price for the size of a change as ours does.
    """
    search = search_of(file, predictor)
    base = predictor.effect_scores(search.original)[0]
    rendered: list[float] = []

    def gain(finalist: Finalist | None) -> float:
        return float(predictor.effect_scores(finalist.features)[0] - base) if finalist else -1.0

    def fitness(batch: np.ndarray) -> np.ndarray:
        scores = np.full(len(batch), -1.0)
        for row, genes in enumerate(batch[: most - len(rendered)]):
            scores[row] = gain(search.attempt(genes))
            rendered.append(scores[row])
        return scores

    ours = search.best(seed=0)
    schedule = search.schedule(population=population, generations=generations)
    evolve(fitness, search.genes, schedule, seed=0)
    return max(gain(ours), 0.0), max(*rendered, 0.0), len(rendered)
