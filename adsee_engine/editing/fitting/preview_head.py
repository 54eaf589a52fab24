"""Train the preview head to match full renders."""

import torch
from rich.console import Console
from rich.progress import track
from torch.nn import functional

from adsee_engine.editing.fitted import save_fitted
from adsee_engine.editing.generator import FaceGenerator
from adsee_engine.editing.preview import PREVIEW_SIZE, PreviewHead
from adsee_engine.weights.device import device

_FACES, _HELD_OUT, _STEPS, _BATCH = 420, 20, 5000, 16
_PATCH = 16  # in feature cells, of four pixels each


def fit_preview_head(generator: FaceGenerator) -> float:
    """Saves the head, and returns its PSNR in dB on faces that it was not trained on."""
    torch.manual_seed(0)
    network, console = generator.network, Console(stderr=True)
    w = network.map(torch.randn(_FACES, 512).to(device()))
    w = w.mean(dim=0) + 0.85 * (w - w.mean(dim=0))
    features, images = [], []
    for one in track(generator.every_row(w).split(1), "Rendering", console=console):
        features.append(network.coarse(one)[0].bfloat16())
        images.append(functional.adaptive_avg_pool2d(network(one).clamp(-1, 1), PREVIEW_SIZE)[0])
    spread = torch.stack(features[:32]).float().std(dim=(0, 2, 3))[:, None, None] + 1e-3

    head = PreviewHead(len(spread)).to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS)
    for _ in track(range(_STEPS), "Training", console=console):
        chosen = torch.randint(_HELD_OUT, _FACES, (_BATCH,)).tolist()
        # Patches gather in the middle, where the eyes and mouth are.
        corners = (torch.randn(_BATCH, 2) * 12 + 25).clamp(0, 64 - _PATCH).int().tolist()
        inputs, targets = [], []
        for index, (y, x) in zip(chosen, corners, strict=True):
            inputs.append(features[index][:, y : y + _PATCH, x : x + _PATCH])
            targets.append(images[index][:, 4 * y : 4 * (y + _PATCH), 4 * x : 4 * (x + _PATCH)])
        error = head(torch.stack(inputs) / spread, w[chosen]) - torch.stack(targets)
        optimiser.zero_grad()
        error[..., 4:-4, 4:-4].abs().mean().backward()
        optimiser.step()
        schedule.step()

    head.requires_grad_(False).narrow.weight.div_(spread)
    weights = {name: values.half().cpu().numpy() for name, values in head.state_dict().items()}
    save_fitted(generator.fitted_folder, "preview", weights)
    guess = head(torch.stack(features[:_HELD_OUT]).float(), w[:_HELD_OUT])
    return float(-10 * torch.log10(functional.mse_loss(guess, torch.stack(images[:_HELD_OUT])) / 4))
