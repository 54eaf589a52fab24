"""The fast search's gain beside the whole 75 × 20 search, on a made-up ad and a real portrait."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from adsee_engine.papers.search import PAPER
from adsee_engine.workflows.models import predictor_in_use
from adsee_engine.workflows.train import train_here
from benchmarks.enhance import new_ads, simulated_workspace
from benchmarks.gains import gains


def run() -> dict[str, Any]:
    size = {"population": PAPER.population, "generations": PAPER.generations}
    with tempfile.TemporaryDirectory() as scratch:
        workspace, files = simulated_workspace(Path(scratch)), new_ads(Path(scratch))
        train_here(workspace)
        predictor = predictor_in_use(workspace)[1]
        found = Parallel(n_jobs=-1)(
            delayed(gains)(file, predictor, **size, most=PAPER.population * PAPER.generations)
            for file in (files[1], files[-1])
        )
    ours, theirs, rendered = np.transpose(found)
    return {
        "gain_ratio": round(ours.sum() / theirs.sum(), 3),
        "simulated_gains": ours.round(3).tolist(),
        "simulated_gains_rendering_each": theirs.round(3).tolist(),
        "candidates_rendered": rendered.astype(int).tolist(),
    }
