"""Find the edit that scores highest, quickly or as the paper does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from adsee_engine.editing.editor import Edit, FaceEditor
from adsee_engine.errors import EditRefusedError
from adsee_engine.features.record import AdFeatures
from adsee_engine.search.advisor import Advisor
from adsee_engine.search.genetic import Fitness, Schedule, evolve
from adsee_engine.search.original import Original
from adsee_engine.search.space import Space
from adsee_engine.search.surface import Surface, probe_surface

if TYPE_CHECKING:
    from adsee_engine.editing.paste import PasteEditor

_MAX_FINALISTS = 4
_CLOSE_ENOUGH = 0.97  # of what the surface still promises
_DISTINCT = 0.25  # share of the strength by which a finalist must differ from the earlier ones
_COST = 0.003  # in log click rate: each unit of movement must earn this, or the face stays still


@dataclass(frozen=True)
class Candidate:
    edit: Edit
    features: AdFeatures  # from the finished pixels


@dataclass(frozen=True)
class Goal:
    """What a search maximises: the gain in log click rate, less a small price for each change."""

    advisor: Advisor
    base: float  # the guide's score of the original
    tilt: np.ndarray  # (directions,)

    @classmethod
    def on(cls, surface: Surface, space: Space, advisor: Advisor) -> "Goal":
        steps = (np.eye(space.free.shape[1])[:, None] * space.free)[:, space.free]
        less, more = (advisor.guidance(surface.features(side * steps)) for side in (-0.5, 0.5))
        return cls(advisor, float(advisor.guidance(surface.original)[0]), advisor.tilt(more - less))

    def values(self, features: AdFeatures, coefficients: np.ndarray) -> np.ndarray:
        """For (candidates, faces, directions) coefficients."""
        by_face = coefficients @ self.tilt - _COST * np.abs(coefficients).sum(axis=-1)
        return self.advisor.guidance(features) - self.base + by_face.mean(axis=-1)

    def value(self, candidate: Candidate) -> float:
        return float(self.values(candidate.features, candidate.edit.coefficients[None])[0])


def try_edit(editor: FaceEditor, coefficients: np.ndarray, original: Original) -> Candidate | None:
    """None when it is refused."""
    try:
        edit = editor.edit(coefficients)
        return Candidate(edit, original.after(edit))
    except EditRefusedError:
        return None


def search_surface(
    editor: FaceEditor, space: Space, original: Original, advisor: Advisor, *, seed: int
) -> tuple[Candidate | None, Goal]:
    """Evolve on the surface, score its best edit exactly, mend the surface, and go again.

    Returns the best edit that passed the guard, and the goal that it is best by.
    """
    probed = surface = probe_surface(editor, space, original, latents=advisor.heeds_latents)
    goal = Goal.on(probed, space, advisor)

    def fitness(genes: np.ndarray) -> np.ndarray:
        coefficients = space.coefficients(genes)
        return goal.values(surface.features(coefficients[:, space.free]), coefficients)

    schedule = space.schedule(population=40, generations=3 + space.genes // 2)
    pool = evolve(fitness, space.genes, schedule, seed=seed).genes
    asked = [np.zeros(space.genes)]
    found: list[tuple[Candidate, float]] = []
    while len(asked) <= _MAX_FINALISTS:
        genes, promised = _best_new_genes(fitness, pool, space, asked)
        if found and max(value for _, value in found) >= _CLOSE_ENOUGH * promised:
            break
        asked.append(genes)
        if candidate := try_edit(editor, space.coefficients(genes), original):
            found.append((candidate, goal.value(candidate)))
            applied = np.array([each.edit.coefficients[space.free] for each, _ in found])
            surface = probed.corrected(applied, [each.features for each, _ in found])
    return max(found, key=lambda pair: pair[1])[0] if found else None, goal


def _best_new_genes(
    fitness: Fitness, pool: np.ndarray, space: Space, asked: list[np.ndarray]
) -> tuple[np.ndarray, float]:
    """The pool's best, polished gene by gene: evolution seldom lands on a limit or on zero."""

    def best_of(batch: np.ndarray) -> tuple[np.ndarray, float]:
        batch = space.coefficients(batch)[:, space.free]  # as they would be applied
        distances = np.linalg.norm(batch[:, None] - np.array(asked), axis=-1).min(axis=1)
        scores = np.where(distances >= _DISTINCT * space.strength, fitness(batch), -np.inf)
        return batch[scores.argmax()], float(scores.max())

    genes, score = best_of(pool)
    levels = np.linspace(-space.strength, space.strength, 9)
    for _ in range(2 * space.genes):
        changed = np.where(np.eye(space.genes)[:, None], levels[:, None], genes)
        better, promised = best_of(changed.reshape(-1, space.genes))
        if promised <= score:
            break
        genes, score = better, promised
    return genes, score


def search_as_paper(
    editor: "PasteEditor",
    schedule: Schedule,
    free: np.ndarray,
    original: Original,
    advisor: Advisor,
    *,
    seed: int,
) -> Candidate:
    """Render, paste and score every candidate. `free` marks the (faces, directions) to search."""

    def coefficients(genes: np.ndarray) -> np.ndarray:
        values = np.zeros(free.shape)
        values[free] = genes
        return values

    def fitness(batch: np.ndarray) -> np.ndarray:
        pictures = (editor.render(coefficients(genes)) for genes in batch)
        return np.array([advisor.guidance(original.with_pixels(p))[0] for p in pictures])

    best = editor.edit(coefficients(evolve(fitness, free.sum(), schedule, seed=seed).genes[0]))
    return Candidate(best, original.with_pixels(best.pixels))
