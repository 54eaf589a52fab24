"""The fast search's gain beside that of a search that renders and guards every candidate."""

from pathlib import Path

import numpy as np

from adsee_engine.creatives import Creative, decode
from adsee_engine.editing.choice import warp_editor
from adsee_engine.faces.names import MEASURES
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.predictor import Predictor
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.candidates import Candidate, search_surface, try_edit
from adsee_engine.search.genetic import evolve
from adsee_engine.search.original import Original
from adsee_engine.search.request import USUAL_DIRECTIONS
from adsee_engine.search.space import Space
from adsee_engine.settings import DEFAULTS


def read_ad(file: Path) -> tuple[Creative, Original]:
    creative = decode(file.read_bytes(), name=file.name)
    return creative, Original.read(creative.pixels, AdFeatures.of([""]), DEFAULTS)


def gains(
    file: Path, predictor: Predictor, *, population: int, generations: int, most: int
) -> tuple[float, float, int]:
    """Ours and theirs in the guide's log click rate, and how many candidates theirs rendered.

    Theirs searches the same space, and pays no price for the size of a change as ours does.
    """
    creative, original = read_ad(file)
    editor = warp_editor(creative, DEFAULTS, original.faces)
    space = Space.of(editor, 1.0, np.isin(MEASURES, USUAL_DIRECTIONS))
    base = predictor.guidance(original.features)[0]
    rendered: list[float] = []

    def gain(candidate: Candidate | None) -> float:
        return float(predictor.guidance(candidate.features)[0] - base) if candidate else -1.0

    def fitness(batch: np.ndarray) -> np.ndarray:
        scores = np.full(len(batch), -1.0)
        for row, genes in enumerate(batch[: most - len(rendered)]):
            scores[row] = gain(try_edit(editor, space.coefficients(genes), original))
            rendered.append(scores[row])
        return scores

    ours, _ = search_surface(editor, space, original, Advisor(predictor), seed=0)
    schedule = space.schedule(population=population, generations=generations)
    evolve(fitness, space.genes, schedule, seed=0)
    return max(gain(ours), 0.0), max(*rendered, 0.0), len(rendered)
