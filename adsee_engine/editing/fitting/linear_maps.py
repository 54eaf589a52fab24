"""Regress the encoder and the named directions from the samples."""

from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge, RidgeCV

from adsee_engine.editing.fitted import save_fitted
from adsee_engine.editing.fitting.samples import Samples

_SHAPE_COMPONENTS = 40
_SHAPE_EMPHASIS = 4.0  # shape means the same on photos as on renders, which looks do not
_IDENTITY_COMPONENTS = 12


def fit_encoder(samples: Samples, folder: Path) -> float:
    """Saves the encoder, and returns the share of the codes' variance that it recovers."""
    shape = PCA(_SHAPE_COMPONENTS, whiten=True, random_state=0).fit(samples.shapes)
    to_components = shape.components_.T / np.sqrt(shape.explained_variance_)
    components = (samples.shapes - shape.mean_) @ to_components
    looks_mean, looks_spread = samples.looks.mean(axis=0), samples.looks.std(axis=0) + 1e-2
    inputs = np.hstack([(samples.looks - looks_mean) / looks_spread, _SHAPE_EMPHASIS * components])
    ridge = RidgeCV(alphas=(1e3, 3e3, 1e4, 3e4)).fit(inputs, samples.codes)
    from_looks, from_shape = np.split(ridge.coef_.T, [len(looks_mean)])
    correction = to_components @ Ridge().fit(components, samples.codes).coef_.T
    save_fitted(
        folder,
        "encoder",
        {
            "w_mean": samples.w_mean,
            "w_basis": samples.w_basis.astype(np.float16),
            "looks_mean": looks_mean,
            "looks_weights": (from_looks / looks_spread[:, None]).astype(np.float16),
            "shape_mean": shape.mean_.astype(np.float32),
            "shape_weights": (to_components @ from_shape * _SHAPE_EMPHASIS).astype(np.float16),
            "shape_correction": correction.astype(np.float16),
        },
    )
    return float(1 + ridge.best_score_ / samples.codes.var(axis=0).mean())


def fit_directions(samples: Samples, folder: Path) -> list[float]:
    """Saves the directions, and returns each measure's R².

    A direction is the shortest step that moves its own measure by one standard deviation while
    the other measures, skin colour, glasses and the main components of identity stay put.
    """
    mean, spread = samples.measures.mean(axis=0), samples.measures.std(axis=0)
    measures = (samples.measures - mean) / spread
    known = slice(len(samples.identities))
    # The recogniser sees a little of pose and expression; holding that would hold them too.
    leak = Ridge().fit(measures[known], samples.identities).predict(measures[known])
    identity = PCA(_IDENTITY_COMPONENTS, random_state=0).fit_transform(samples.identities - leak)
    measured = Ridge(100).fit(samples.codes, measures)
    gradients = np.vstack(
        [
            measured.coef_,
            Ridge(100).fit(samples.codes, samples.traits).coef_,
            Ridge(100).fit(samples.codes[known], identity).coef_,
        ]
    )
    steps = np.linalg.pinv(gradients).T[: measures.shape[1]]
    save_fitted(folder, "directions", {"steps": steps @ samples.w_basis})
    return (1 - (measures - measured.predict(samples.codes)).var(axis=0)).round(2).tolist()
