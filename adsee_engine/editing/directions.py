"""Directions in the generator's latent space: the named ones, and SeFa's."""

import functools

import numpy as np
import torch

from adsee_engine.editing.fitted import load_fitted
from adsee_engine.editing.mobilestylegan import LATENT_ROWS, Style, generator
from adsee_engine.faces.measures import MEASURES, raw_measures
from adsee_engine.weights.device import device

SEFA_DIRECTIONS = tuple(f"sefa{rank}" for rank in range(1, 21))
LIPS_APART = "lips_apart"  # never offered: it undoes what a smile does to the teeth
_SHAPE_ROWS = 4  # 4 to 32 px; the later rows carry colour and texture


@functools.cache
def _fitted() -> dict[str, np.ndarray]:
    return load_fitted("directions")


def named_step(name: str) -> torch.Tensor:
    """The (8, 512) step that raises the measure by about one standard deviation."""
    step = torch.zeros(LATENT_ROWS, 512)
    step[:_SHAPE_ROWS] = torch.tensor(_fitted()["steps"][(*MEASURES, LIPS_APART).index(name)])
    return step.to(device())


def measure_spreads() -> np.ndarray:
    """The standard deviation of each of MEASURES among generated faces, in its own units."""
    return _fitted()["spread"][: len(MEASURES)]


def standard_measures(points: np.ndarray) -> np.ndarray:
    """MEASURES in standard deviations from the average generated face."""
    return (raw_measures(points) - _fitted()["mean"][: len(MEASURES)]) / measure_spreads()


def style_matrix() -> torch.Tensor:
    """Every layer's map from w to its style, stacked, with rows of unit length."""
    rows = torch.cat([part.weight for part in generator().modules() if isinstance(part, Style)])
    return rows / rows.norm(dim=1, keepdim=True).clamp_min(1e-12)


@functools.cache
def sefa_steps() -> torch.Tensor:
    """(20, 512) unit steps in w, strongest first. They also change skin tone, sex and age."""
    styles = style_matrix().double()
    steps = torch.linalg.eigh(styles.T @ styles).eigenvectors.flip(1).T[: len(SEFA_DIRECTIONS)]
    # An eigenvector's sign is arbitrary; fixing it keeps stored coefficients meaningful.
    largest = steps.gather(1, steps.abs().argmax(dim=1, keepdim=True))
    return (steps * largest.sign()).float()
