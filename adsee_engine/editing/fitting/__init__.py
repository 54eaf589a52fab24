"""Fit a generator's preview head, encoder and named directions, on its own faces."""

import logging

from filelock import FileLock

from adsee_engine.editing.fitted import fitted_path
from adsee_engine.editing.generator import FaceGenerator, face_generator

logger = logging.getLogger(__name__)


def fitted_generator(name: str) -> FaceGenerator:
    """The generator, ready to edit. One that has never been used is fitted first."""
    generator = face_generator(name)
    last_made = fitted_path(generator.fitted_folder, "directions")
    if not last_made.exists():
        generator.fitted_folder.mkdir(parents=True, exist_ok=True)
        with FileLock(generator.fitted_folder / "lock"):
            if not last_made.exists():
                logger.warning("Fitting %s, once. On a CPU this takes about an hour.", name)
                fit_all(generator)
    return generator


def fit_all(generator: FaceGenerator) -> None:
    from adsee_engine.editing.fitting.linear_maps import fit_directions, fit_encoder
    from adsee_engine.editing.fitting.preview_head import fit_preview_head
    from adsee_engine.editing.fitting.samples import draw_samples

    logger.warning("Preview: %.1f dB on held-out faces", fit_preview_head(generator))
    samples = draw_samples(generator)
    logger.warning("Encoder: R² %.2f", fit_encoder(samples, generator.fitted_folder))
    logger.warning("Directions: R² %s", fit_directions(samples, generator.fitted_folder))
