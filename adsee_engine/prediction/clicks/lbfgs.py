"""L-BFGS in single precision, with a diagonal first guess at the curvature.

SciPy's keeps 25 doubles for each weight, which is 3.4 GB for a full 24-bit table.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import saxpy

MEMORY = 5
MOST_STEPS = 1000
_ENOUGH_DECREASE = 1e-4
_SHORTEST_STEP = 1e-4

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


def minimise(
    objective: Objective, start: np.ndarray, curvature: np.ndarray, *, tolerance: float
) -> np.ndarray:
    """For a convex function. Stops once the last steps together gain under `tolerance`."""
    point, (value, gradient) = start, objective(start)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque()
    values = [value]
    scale = 1 / max(float(np.abs(gradient / curvature).max()), 1.0)
    for _ in range(MOST_STEPS):
        step = _direction(gradient, history, curvature, scale)
        if len(history) == MEMORY:
            history.popleft()
        length = 1.0
        while True:
            slope, tried = float(gradient @ step), point + step
            new_value, new_gradient = objective(tried)
            if new_value <= value + _ENOUGH_DECREASE * slope:
                break
            if length < _SHORTEST_STEP or slope >= 0:  # only rounding is left
                return point
            # The lowest point of the parabola through what is known.
            shrink = float(np.clip(-slope / (2 * (new_value - value - slope)), 0.1, 0.5))
            step *= shrink
            length *= shrink
        change = np.subtract(new_gradient, gradient, out=gradient)
        if (bend := float(step @ change)) > 0:
            history.append((step, change, bend))
            scale = bend / float(change @ (change / curvature))
        point, value, gradient = tried, new_value, new_gradient
        values.append(value)
        if len(values) > MEMORY and values[-1 - MEMORY] - value <= tolerance:
            break
    return point


def _direction(
    gradient: np.ndarray,
    history: deque[tuple[np.ndarray, np.ndarray, float]],
    curvature: np.ndarray,
    scale: float,
) -> np.ndarray:
    """Nocedal's two loops."""
    direction, shares = -gradient, []
    for step, change, bend in reversed(history):
        shares.append(float(step @ direction) / bend)
        direction = saxpy(change, direction, a=-shares[-1])
    direction /= curvature
    direction *= scale
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        direction = saxpy(step, direction, a=share - float(change @ direction) / bend)
    return direction
