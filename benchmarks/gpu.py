"""Check the GPU's results against the CPU's, and time whole ads and the paper's rendering.

The generator needs only torch, numpy, OpenCV and `gpu-weights.zip`. Where AdSEE is installed,
`python -m benchmarks.gpu` writes that file. The other networks are checked, and whole ads timed,
wherever they load. ADSEE_RANDOM_WEIGHTS=1 stands random weights in for the large models.
"""

import multiprocessing
import os
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from adsee_engine.editing.generator.mobilestylegan import MobileStyleGan
from adsee_engine.errors import InputError, ModelUnavailableError
from adsee_engine.weights.batches import FINE, batch_size, batched
from adsee_engine.weights.device import device, device_name

WEIGHTS = Path("gpu-weights.zip")
FILES = [f"{part}Network.{kind}" for part in ("Mapping", "Synthesis") for kind in ("bin", "xml")]
PAPER_CANDIDATES = 843  # the different ones among 75 by 20, as `enhance` counts them
PREVIEWS = (1, 1, 1, 2, 2, 2, 2)  # the batches for one face: its inversion, then each expression
CHECKED, TIMED = 4, 5
# Root mean square, as a share of the CPU's values'. The detector has the coarser type.
MOST_ERROR, MOST_DETECTOR_ERROR = 0.01, 0.05
TITLES = ["Summer sale", "Half price on every tent this weekend", "夏季大促销"]


def run() -> dict[str, Any]:
    if device().type == "cpu" and not os.environ.get("ADSEE_DEVICE"):
        raise InputError("torch finds no GPU here. Set ADSEE_DEVICE=cpu to try this on the CPU.")
    with tempfile.TemporaryDirectory() as scratch:
        if is_random := bool(os.environ.get("ADSEE_RANDOM_WEIGHTS")):
            from benchmarks.random_weights import use_random_weights

            use_random_weights(WEIGHTS, Path(scratch, "models"))
        found = _networks() | {"random_weights": is_random}
        try:
            from benchmarks.whole_ads import time_whole_ads

            return found | {"whole_ads": time_whole_ads(Path(scratch))}
        except (ImportError, ModelUnavailableError) as error:
            return found | {"whole_ads": f"Not timed: {error}"}


@torch.inference_mode()
def _networks() -> dict[str, Any]:
    network = _generator().to(device())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        latents, pictures, plain = child.submit(_on_cpu).result()
    w_plus = torch.from_numpy(latents).to(device())
    found = {
        "coarse_layers": batched(network.coarse, w_plus).cpu().numpy(),
        "full_render": batched(network, w_plus, on_cpu=1).cpu().numpy(),
    } | _by_other_networks(pictures)
    errors = {
        name: float(np.linalg.norm(values - plain[name]) / np.linalg.norm(plain[name]))
        for name, values in found.items()
    }

    paper = PAPER_CANDIDATES * _seconds(lambda: _pasted(network, w_plus[:1], pictures[0]))
    ours = _seconds(lambda: [batched(network.coarse, w_plus[:size]) for size in PREVIEWS])
    many = w_plus[:1].repeat(batch_size(1), 1, 1)
    in_batches = _seconds(lambda: batched(network, many, on_cpu=1)) / len(many)
    return {
        "device": device_name(),
        "precision": str(FINE.dtype),
        "agrees": all(
            error < (MOST_DETECTOR_ERROR if name == "detector" else MOST_ERROR)
            for name, error in errors.items()
        ),
        "relative_errors": {name: round(error, 5) for name, error in errors.items()},
        "paper_rendering_seconds": round(paper, 2),
        "our_rendering_seconds": round(ours, 4),
        "rendering_speedup": round(paper / ours),
        "renders_a_second_in_batches": round(1 / in_batches, 1),
        "renders_a_second_one_by_one": round(1 / _seconds(lambda: network(w_plus[:1])), 1),
    }


@torch.inference_mode()
def _on_cpu() -> tuple[np.ndarray, list[np.ndarray], dict[str, np.ndarray]]:
    """Some latents, their pictures, and every network's results. For a new process to call."""
    os.environ["ADSEE_DEVICE"] = "cpu"
    network = _generator()
    noise = torch.randn(CHECKED, 512, generator=torch.Generator().manual_seed(0))
    w_plus = network.map(noise)[:, None].repeat(1, network.rows, 1)
    layers: dict[str, Any] = {"coarse_layers": network.coarse, "full_render": network}
    plain = {n: torch.cat([*map(each, w_plus.split(1))]).numpy() for n, each in layers.items()}
    pictures = [_pixels(torch.from_numpy(image)) for image in plain["full_render"]]
    return w_plus.numpy(), pictures, plain | _by_other_networks(pictures)


def _by_other_networks(pictures: list[np.ndarray]) -> dict[str, np.ndarray]:
    try:
        from adsee_engine.features.embeddings import embed_images, embed_with_minilm
        from adsee_engine.features.meaning import embed_pictures
        from adsee_engine.features.objects import detections

        return {
            "meaning": embed_pictures(pictures),
            "image_embedding": embed_images(pictures),
            "text_embedding": embed_with_minilm(TITLES),
            "detector": detections(pictures).chances.max(axis=1),
        }
    except (ImportError, ModelUnavailableError):
        return {}


def _pasted(network: MobileStyleGan, w_plus: Tensor, picture: np.ndarray) -> np.ndarray:
    """One of the paper's candidates: rendered alone in float32, and blended in at an ad's size."""
    face = cv2.resize(_pixels(network(w_plus)[0]), (256, 256), interpolation=cv2.INTER_AREA)
    mask = cv2.ellipse(np.zeros((256, 256), np.uint8), ((128, 140), (130, 170), 0), (255,), -1)
    return cv2.seamlessClone(face, picture[:500, :600].copy(), mask, (300, 250), cv2.NORMAL_CLONE)


def _pixels(image: Tensor) -> np.ndarray:
    return (image * 127.5 + 128).clamp(0, 255).byte().permute(1, 2, 0).contiguous().cpu().numpy()


def _seconds(work: Callable[[], object]) -> float:
    """The median, after a first run that lets the device choose its kernels."""
    seconds = []
    for _ in range(1 + TIMED):
        started = time.perf_counter()
        work()
        if device().type == "cuda":
            torch.cuda.synchronize(device())
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds[1:]))


def _generator() -> MobileStyleGan:
    if not WEIGHTS.exists():
        return MobileStyleGan(_installed_weights()).eval()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(WEIGHTS) as packed:
                packed.extractall(scratch, FILES)
        except (zipfile.BadZipFile, KeyError) as error:
            raise InputError(f"{WEIGHTS} is damaged. Make it again.") from error
        return MobileStyleGan(Path(scratch)).eval()


def _installed_weights() -> Path:
    try:
        from adsee_engine.weights.catalogue import MOBILESTYLEGAN
        from adsee_engine.weights.fetch import model_folder
    except ImportError as error:
        raise ModelUnavailableError(
            f"{WEIGHTS} is missing. Run `python -m benchmarks.gpu` where AdSEE is installed, "
            "and copy the file to this folder."
        ) from error
    return model_folder(MOBILESTYLEGAN)


if __name__ == "__main__":
    from benchmarks.random_weights import pack_shapes

    folder = _installed_weights()
    with zipfile.ZipFile(WEIGHTS, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in FILES:
            archive.write(folder / name, name)
        pack_shapes(archive)
    print(f"Wrote {WEIGHTS}.")
