"""The paper's genetic algorithm, on pygad: rank selection, uniform crossover, small mutations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pygad

Fitness = Callable[[np.ndarray], np.ndarray]  # (candidates, genes) to (candidates,)


@dataclass(frozen=True)
class Schedule:
    population: int
    generations: int  # counting the first, random one
    limit: float  # genes lie within ± this
    step: float  # and are multiples of this
    start: float  # the first generation's lie within ± this
    mutation: float  # a mutation moves one gene by up to this
    mutated_share: float = 0.2
    parents: int = 10
    elite: int = 0  # the best of a generation that survive in place of its parents


@dataclass(frozen=True)
class Tried:
    """Every candidate that was scored, the best first."""

    genes: np.ndarray
    scores: np.ndarray


def evolve(fitness: Fitness, genes: int, schedule: Schedule, *, seed: int) -> Tried:
    random = np.random.default_rng(seed)
    scores: dict[tuple[float, ...], float] = {}

    def on_grid(values: np.ndarray) -> np.ndarray:
        stepped = np.round(values / schedule.step) * schedule.step
        return stepped.clip(-schedule.limit, schedule.limit).round(6)

    def score(_search: Any, batch: np.ndarray, _indices: Any) -> list[float]:
        keys = [tuple(row) for row in np.asarray(batch).tolist()]
        if new := [key for key in dict.fromkeys(keys) if key not in scores]:
            scores.update(zip(new, fitness(np.array(new)).tolist(), strict=True))
        return [scores[key] for key in keys]

    def mutate(offspring: np.ndarray, _search: Any) -> np.ndarray:
        count = round(schedule.mutated_share * len(offspring))
        rows = random.choice(len(offspring), count, replace=False)
        moves = random.uniform(-schedule.mutation, schedule.mutation, count)
        offspring[rows, random.integers(genes, size=count)] += moves
        return on_grid(offspring)

    first = random.uniform(-schedule.start, schedule.start, (schedule.population, genes))
    pygad.GA(
        num_generations=schedule.generations - 1,
        num_parents_mating=schedule.parents,
        initial_population=on_grid(first),
        fitness_func=score,
        fitness_batch_size=schedule.population,
        parent_selection_type="sss" if schedule.elite else "rank",
        keep_elitism=schedule.elite,
        crossover_type="uniform",
        mutation_type=mutate,
        random_seed=seed,
        suppress_warnings=True,
    ).run()
    ranked = sorted(scores, key=lambda key: -scores[key])
    return Tried(np.array(ranked), np.array([scores[key] for key in ranked]))
