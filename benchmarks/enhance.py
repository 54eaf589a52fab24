"""Time a one-face ad from imported file to stored edit, beside the paper's procedure.

A real worker process, with its models warm, does our side. The predictor is trained on made-up
ads with simulated clicks; the timed ads are new to it, and half are real photos where those are
at hand.
"""

import resource
import tempfile
import time
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from adsee_engine.creatives import decode
from adsee_engine.editing.editor import FaceEditor
from adsee_engine.editing.paste import PasteEditor
from adsee_engine.errors import AdseeError
from adsee_engine.faces.find import find_faces
from adsee_engine.features.pictures import picture_features
from adsee_engine.features.record import AdFeatures
from adsee_engine.prediction.predictor import Predictor
from adsee_engine.search.candidates import edited_features, search_surface, try_edit
from adsee_engine.search.genetic import PAPER, evolve
from adsee_engine.search.space import Space
from adsee_engine.simulation.ads import made_up_ad, write_ads
from adsee_engine.workflows import jobs
from adsee_engine.workflows.importing import ImportOptions, import_ads
from adsee_engine.workflows.learning import start_training
from adsee_engine.workflows.predictors import predictor_in_use
from adsee_engine.workflows.worker import wait_for_change, workers
from benchmarks.real_data import SHARED
from db.queries.edits import newest_edits
from db.queries.jobs import get_job
from db.workspace import Workspace

TRAINING_ADS = 150
TIMED_ADS = 6
TIMED_CANDIDATES = 20
RENDERED_CANDIDATES = 150


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        workspace = Workspace(folder / "workspace", create=True)
        ads = (made_up_ad(n) for n in _track(range(TRAINING_ADS), "Making ads"))
        table = write_ads(ads, folder, last_day=date.today())
        import_ads(workspace, [table], ImportOptions(simulated=True))
        warm_up, *files = _new_ads(folder)
        with workers(workspace):
            _wait(workspace, start_training(workspace))
            _time_ours(workspace, warm_up)
            predictor = predictor_in_use(workspace)[1]
            timed = [(_time_ours(workspace, f), _time_paper(f, predictor)) for f in files]
        with workspace.read() as connection:
            verdicts = [row.verdict for row in newest_edits(connection, {f.stem for f in files})]
        gains = [_gains(file, predictor) for file in _track(files, "Rendering candidates")]
    if not predictor.informative:
        raise AdseeError("The predictor learned nothing, so no search was timed.")
    (ours, paper), (our_gains, their_gains) = np.transpose(timed), np.transpose(gains)
    return {
        "speedup": round(paper.sum() / ours.sum(), 1),
        "gain_ratio": round(our_gains.sum() / their_gains.sum(), 3),
        "seconds": round(ours.mean(), 2),
        "paper_seconds": round(paper.mean(), 1),
        "worker_peak_gb": round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6, 2),
        "seconds_each": ours.round(2).tolist(),
        "simulated_gains": our_gains.round(3).tolist(),
        "simulated_gains_rendering_each": their_gains.round(3).tolist(),
        "verdicts": verdicts,
    }


def _track(items: Any, description: str) -> Any:
    return track(items, description, console=Console(stderr=True))


def _new_ads(folder: Path) -> list[Path]:
    """One to warm up on, then those to time."""
    real = sorted((SHARED / "data" / "faces").glob("portrait_*.jpg"))[5::12]
    files = [folder / f"new-{index}.jpg" for index in range(1 + TIMED_ADS - len(real))]
    for index, file in enumerate(files):
        made_up_ad(TRAINING_ADS + index).picture.save(file, quality=93)
    return files + real


def _wait(workspace: Workspace, job_id: int) -> None:
    while True:
        stamp = workspace.stamp
        with workspace.read() as connection:
            job = get_job(connection, job_id)
        if job.status == "done":
            return
        if job.finished:
            raise AdseeError(f"The {job.kind} job failed: {job.reason}")
        wait_for_change(workspace, stamp, 5)


def _time_ours(workspace: Workspace, file: Path) -> float:
    """The ad's features are not yet extracted, so that is timed too."""
    import_ads(workspace, [file])
    started = time.perf_counter()
    _wait(workspace, jobs.enqueue(workspace, "enhance", [file.stem]))
    return time.perf_counter() - started


def _original(file: Path) -> tuple[np.ndarray, AdFeatures]:
    pixels = decode(file.read_bytes(), name=file.name).pixels
    return pixels, AdFeatures.of([""], **picture_features([pixels]).parts)


def _time_paper(file: Path, predictor: Predictor) -> float:
    """The candidates alone: the paper's inversion and first features are not counted."""
    pixels, original = _original(file)
    editor = PasteEditor(pixels, find_faces(pixels))
    candidates = np.random.default_rng(0).uniform(-1, 1, (TIMED_CANDIDATES + 1, 1, 20))
    seconds = []
    for coefficients in candidates:
        started = time.perf_counter()
        predictor.guidance(edited_features(original, editor.render(coefficients)))
        seconds.append(time.perf_counter() - started)
    return float(np.mean(seconds[1:])) * PAPER.population * PAPER.generations


def _gains(file: Path, predictor: Predictor) -> tuple[float, float]:
    """Our exactly scored gain, and that of a search that renders and guards every candidate."""
    pixels, original = _original(file)
    editor = FaceEditor(pixels, find_faces(pixels))
    space = Space.of(editor, strength=1.0)
    ours = search_surface(editor, space, original, predictor, seed=0)
    gains: list[float] = []

    def fitness(batch: np.ndarray) -> np.ndarray:
        scores = np.full(len(batch), -1.0)
        for row, genes in enumerate(batch[: RENDERED_CANDIDATES - len(gains)]):
            found = try_edit(editor, space.coefficients(genes), original, predictor)
            scores[row] = found.gain if found else -1.0
            gains.append(scores[row])
        return scores

    # Repeats cost nothing, so generations go on until 150 different candidates are rendered.
    evolve(fitness, space.genes, space.settings(population=25, generations=12), seed=0)
    return max(ours.gain if ours else 0.0, 0.0), max(*gains, 0.0)
