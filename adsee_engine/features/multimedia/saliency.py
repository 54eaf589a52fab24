"""What stands out in a picture, by Hou and Zhang's spectral residual."""

import cv2
import numpy as np

from adsee_engine.creatives.shrinking import shrunk

_SIDE = 64
_MARGIN = 8  # the transform wraps round, which would make the picture's own border stand out
_BLUR = 2.0
_THRESHOLD = 2.0  # times the map's mean
_OUTLINE = (255, 176, 0)


def saliency_map(pixels: np.ndarray) -> np.ndarray:
    """A small map in the picture's proportions, with a peak of 1. A blank picture's is all 0."""
    lab = cv2.cvtColor(shrunk(pixels, _SIDE), cv2.COLOR_RGB2LAB)
    energy = np.zeros(lab.shape[:2])
    for channel in cv2.split(lab):
        spectrum = np.fft.fft2(np.pad(channel - channel.mean(), _MARGIN, mode="edge"))
        amplitude = np.abs(spectrum)
        # The floor keeps the exact zeros in a flat graphic's spectrum from ruling the residual.
        logs = np.log(amplitude + 0.1 * amplitude.mean() + 1e-9)
        usual = cv2.blur(np.pad(logs, 1, mode="wrap"), (3, 3))[1:-1, 1:-1]
        residual = np.fft.ifft2(spectrum / np.exp(usual))[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        energy += channel.std() * np.abs(residual) ** 2
    energy = cv2.GaussianBlur(energy, (0, 0), _BLUR)
    return energy / energy.max() if energy.any() else energy


def saliency_features(weights: np.ndarray) -> dict[str, float]:
    salient = _salient(weights)
    _, labels, areas, centres = cv2.connectedComponentsWithStats(salient, connectivity=8)
    ground = cv2.connectedComponentsWithStats(1 - salient, connectivity=4)[2]
    shares, ground_shares = (s[1:, cv2.CC_STAT_AREA] / salient.size for s in (areas, ground))
    places = (centres[1:] + 0.5) / salient.shape[::-1]  # in a unit square
    return {
        "background_share": ground_shares.sum(),
        "background_parts": len(ground_shares),
        "largest_background_share": ground_shares.max(initial=0),
        "salient_parts": len(shares),
        "largest_salient_share": shares.max(initial=0),
        "largest_salient_weight": weights[labels == 1 + shares.argmax()].mean()
        if len(shares)
        else 0,
        "salient_scatter": np.linalg.norm(places[:, None] - places, axis=-1).sum() / 2,
        "salient_centre_distance": np.linalg.norm(places - 0.5, axis=-1).sum(),
    }


def saliency_overlay(pixels: np.ndarray) -> np.ndarray:
    """The picture, dimmed where little stands out, with the salient areas outlined."""
    weights = cv2.resize(saliency_map(pixels), pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    light = (weights / (_THRESHOLD * weights.mean() + 1e-9)).clip(0, 1)[..., None]
    overlay = (pixels * (0.3 + 0.7 * light**2)).astype(np.uint8)
    outlines = cv2.findContours(_salient(weights), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(overlay, outlines, -1, _OUTLINE, 1, cv2.LINE_AA)


def _salient(weights: np.ndarray) -> np.ndarray:
    return (weights > _THRESHOLD * weights.mean()).astype(np.uint8)
