"""Find the edit that the guide scores highest, quickly or as the paper does."""

from dataclasses import dataclass

import numpy as np

from adsee_engine.editing.editor import Edit, FaceEditor
from adsee_engine.editing.paste import PasteEditor
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.pictures import changeable_features
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.predictor import Predictor
from adsee_engine.search.genetic import Settings, evolve
from adsee_engine.search.space import Space
from adsee_engine.search.surface import Surface, probe_surface

_MAX_FINALISTS = 4
_MIN_FINALISTS = 2
_CLOSE_ENOUGH = 0.9  # of the gain that the surface still promises
_DISTINCT = 0.3  # share of the strength by which a finalist must differ from the earlier ones


@dataclass(frozen=True)
class Candidate:
    edit: Edit
    features: AdFeatures  # from the finished pixels
    gain: float  # in the guide's log click rate


def edited_features(original: AdFeatures, pixels: np.ndarray) -> AdFeatures:
    """Objects, title and category stay the original's, since a face edit cannot change them."""
    return original.varied(**changeable_features([pixels]).parts)


def score_exactly(edit: Edit, original: AdFeatures, predictor: Predictor) -> Candidate:
    features = edited_features(original, edit.pixels)
    gain = predictor.guidance(features)[0] - predictor.guidance(original)[0]
    return Candidate(edit, features, float(gain))


def try_edit(
    editor: FaceEditor, coefficients: np.ndarray, original: AdFeatures, predictor: Predictor
) -> Candidate | None:
    """None when the guard refuses, or when a face was lost or found: that would fake a gain."""
    try:
        candidate = score_exactly(editor.edit(coefficients), original, predictor)
    except EditRefusedError:
        return None
    return candidate if candidate.features.face_count == original.face_count else None


def search_surface(
    editor: FaceEditor, space: Space, original: AdFeatures, predictor: Predictor, *, seed: int
) -> Candidate | None:
    """Evolve on the surface, score its best edit exactly, mend the surface, and go again."""
    probed = probe_surface(editor, space, original)
    surface = probed
    asked: list[np.ndarray] = []
    found: list[Candidate] = []
    while len(asked) < _MAX_FINALISTS:
        genes, promised = _best_new_genes(surface, space, predictor, asked, seed + len(asked))
        if genes is None:
            break
        achieved = max((candidate.gain for candidate in found), default=-np.inf)
        if len(asked) >= _MIN_FINALISTS and achieved >= _CLOSE_ENOUGH * promised:
            break
        asked.append(genes)
        if candidate := try_edit(editor, space.coefficients(genes), original, predictor):
            found.append(candidate)
            applied = np.array([each.edit.coefficients[space.free] for each in found])
            surface = probed.corrected(applied, [each.features for each in found])
    return max(found, key=lambda candidate: candidate.gain, default=None)


def _best_new_genes(
    surface: Surface, space: Space, predictor: Predictor, asked: list[np.ndarray], seed: int
) -> tuple[np.ndarray | None, float]:
    base = predictor.guidance(surface.original)[0]

    def fitness(genes: np.ndarray) -> np.ndarray:
        return predictor.guidance(surface.features(space.coefficients(genes)[:, space.free])) - base

    settings = space.settings(population=40, generations=6 + space.genes)
    tried = evolve(fitness, space.genes, settings, seed=seed)
    for genes, promised in zip(tried.genes, tried.scores, strict=True):
        others = [np.zeros(space.genes), *asked]
        if np.linalg.norm(genes - others, axis=1).min() >= _DISTINCT * space.strength:
            return genes, float(promised)
    return None, 0.0


def search_as_paper(
    editor: PasteEditor,
    settings: Settings,
    original: AdFeatures,
    predictor: Predictor,
    *,
    seed: int,
) -> Candidate:
    """Render, paste and score every candidate."""
    shape = editor.allowed.shape

    def fitness(batch: np.ndarray) -> np.ndarray:
        pictures = (editor.render(genes.reshape(shape)) for genes in batch)
        return np.array([predictor.guidance(edited_features(original, p))[0] for p in pictures])

    best = evolve(fitness, editor.allowed.size, settings, seed=seed).genes[0]
    return score_exactly(editor.edit(best.reshape(shape)), original, predictor)
