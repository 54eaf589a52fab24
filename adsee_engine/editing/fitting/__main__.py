"""Remake every file in `editing/fitted/`. It takes about ten minutes on two cores."""

from adsee_engine.editing.fitting.linear_maps import fit_directions, fit_encoder
from adsee_engine.editing.fitting.preview_head import fit_preview_head
from adsee_engine.editing.fitting.samples import draw_samples

if __name__ == "__main__":
    print(f"Preview: {fit_preview_head():.1f} dB on held-out faces")
    samples = draw_samples()
    print(f"Encoder: R² {fit_encoder(samples):.2f}")
    print(f"Directions: R² {fit_directions(samples)}")
