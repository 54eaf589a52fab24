import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional

from adsee_engine.editing.generator.acting import invert
from adsee_engine.editing.generator.generator import face_generator, generated_face, to_pixels
from adsee_engine.editing.generator.mobilestylegan import inverse_haar
from adsee_engine.faces.align import aligned_crop, ffhq_square
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.measures import standard_measures
from adsee_engine.faces.names import MEASURES, SHAPE_MEASURES
from adsee_engine.papers.paste import match_appearance, sefa_steps
from adsee_engine.simulation.ads import seed_latent
from adsee_engine.weights.device import device

GENERATOR = face_generator()
preview, named_step = GENERATOR.preview, GENERATOR.named_step


def test_the_generator_gives_the_published_networks_answers(shared):
    expected = np.load(shared / "specs" / "mobilestylegan" / "expected.npz")
    w = GENERATOR.network.map(torch.tensor(expected["z"], device=device()))
    images = GENERATOR.network(GENERATOR.every_row(w)).cpu()
    assert w.cpu().numpy() == pytest.approx(expected["w"], abs=1e-4)
    assert functional.avg_pool2d(images, 16).numpy() == pytest.approx(
        expected["image_pooled_64"], abs=1e-4
    )
    assert images[..., 496:528, 496:528].numpy() == pytest.approx(expected["image_crop"], abs=1e-4)


def test_the_inverse_haar_transform_fills_each_block_row_by_row():
    bands = torch.tensor([8.0, 4, 2, 1]).reshape(1, 4, 1, 1)
    assert inverse_haar(bands).flatten().tolist() == [7.5, 4.5, 2.5, 1.5]


def test_the_preview_agrees_with_the_full_render():
    w_plus = seed_latent(1000)
    full = functional.avg_pool2d(GENERATOR.network(w_plus).clamp(-1, 1), 4)
    assert -10 * torch.log10(functional.mse_loss(preview(w_plus), full) / 4) > 23


def test_sefas_directions_are_orthogonal_and_strongest_first():
    steps, styles = sefa_steps(GENERATOR), functional.normalize(GENERATOR.network.style_weights())
    assert (steps @ steps.T).cpu().numpy() == pytest.approx(np.eye(20), abs=1e-5)
    strengths = (styles @ steps.T).norm(dim=0)
    assert (strengths.diff() < 0).all()
    assert float(strengths[0]) == pytest.approx(float(torch.linalg.norm(styles, 2)), 1e-4)


@pytest.mark.parametrize("name", SHAPE_MEASURES)
def test_a_named_direction_moves_its_own_measure_most(name):
    w_plus = torch.cat([seed_latent(seed) for seed in range(1000, 1004)])
    less, more = (
        np.mean([standard_measures(p, generated_face(p)) for p in to_pixels(preview(w))], axis=0)
        for w in (w_plus - named_step(name), w_plus + named_step(name))
    )
    moved = (more - less) / 2
    assert MEASURES[np.abs(moved).argmax()] == name
    assert 0.5 < moved.max() < 1.6


def test_inversion_matches_the_shape_and_then_the_colours(ad_picture):
    pixels = ad_picture(2)
    face = find_faces(pixels)[0]
    inversion = invert(GENERATOR, pixels, face)
    latents = torch.stack([inversion.w_plus, match_appearance(GENERATOR, pixels, face)])
    errors = np.abs(
        to_pixels(preview(latents)) - aligned_crop(pixels, ffhq_square(face), 256).astype(float)
    )
    before, after = errors[:, 64:224, 64:192].mean(axis=(1, 2, 3))
    assert inversion.shape_error < 0.01
    assert after < 0.8 * before


def test_the_networks_import_on_a_bare_gpu_machine():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['dlib', 'duckdb', 'streamlit']));"
        "import adsee_engine.editing.generator.acting, adsee_engine.features.pictures,"
        "adsee_engine.prediction.creative.networks"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
