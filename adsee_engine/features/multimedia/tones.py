"""Brightness, saturation, colourfulness, naturalness, contrast and simplicity."""

import numpy as np

from adsee_engine.features.multimedia.picture import Picture

_SIGNIFICANT = 0.001  # share of the pixels in a grey or colour bin
_GREY_MASS = 0.95
# Huang, Wang and Wu (2006): hue range, and the saturation that looks natural with its spread.
_SKIN_GRASS_SKY = ((25, 70, 0.76, 0.52), (95, 135, 0.81, 0.53), (185, 260, 0.43, 0.22))


def tone_features(picture: Picture) -> dict[str, float]:
    found = (
        _summary("luma", picture.grey / 255)
        | _summary("lightness", picture.lightness)
        | _summary("saturation", picture.saturation)
    )
    span = found["lightness_max"] - found["lightness_min"]
    eighths = [
        picture.hue // 45,
        *(np.minimum(8 * c, 7).astype(np.int16) for c in (picture.saturation, picture.value)),
    ]
    return found | {
        "contrast": found["lightness_sd"] / span if span > 1e-3 else 0.0,
        "colourfulness": _colourfulness(picture.rgb),
        "naturalness": _naturalness(picture),
        **_grey_simplicity(picture.grey),
        **_colour_simplicity("rgb", *np.moveaxis(picture.rgb >> 5, -1, 0).astype(np.int16)),
        **_colour_simplicity("hsv", *eighths),
    }


def _summary(name: str, values: np.ndarray) -> dict[str, float]:
    return {
        f"{name}_mean": values.mean(dtype=np.float64),
        f"{name}_sd": values.std(dtype=np.float64),
        f"{name}_max": values.max(),
        f"{name}_min": values.min(),
    }


def _colourfulness(rgb: np.ndarray) -> float:
    red, green, blue = (rgb[..., channel].astype(np.float32) for channel in range(3))
    rg, yb = red - green, (red + green) / 2 - blue
    return np.hypot(rg.std(), yb.std()) + 0.3 * np.hypot(rg.mean(), yb.mean())


def _naturalness(picture: Picture) -> float:
    middling = np.abs(picture.lightness - 0.5) <= 0.3 + 1e-6
    chroma = (picture.saturation * picture.value)[middling]
    saturation = chroma / (1 - np.abs(2 * picture.lightness[middling] - 1))  # of HSL
    hue, total = picture.hue[middling], 0.0
    for first, last, natural, spread in _SKIN_GRASS_SKY:
        if len(chosen := saturation[(saturation > 0.1) & (hue >= first) & (hue <= last)]):
            total += len(chosen) * np.exp(-0.5 * ((chosen.mean() - natural) / spread) ** 2)
    return total / picture.hue.size


def _grey_simplicity(grey: np.ndarray) -> dict[str, float]:
    shares = np.bincount(grey.ravel()) / grey.size
    low, high = np.searchsorted(shares.cumsum(), [(1 - _GREY_MASS) / 2, (1 + _GREY_MASS) / 2])
    return {
        "grey_range": high - low,
        "grey_levels": (shares > _SIGNIFICANT).sum(),
        "grey_sd": grey.std(),
    }


def _colour_simplicity(space: str, *eighths: np.ndarray) -> dict[str, float]:
    bins = 64 * eighths[0] + 8 * eighths[1] + eighths[2]
    shares = np.bincount(bins.ravel()) / bins.size
    return {
        f"{space}_colours": (shares > _SIGNIFICANT).sum(),
        f"{space}_dominant_share": shares.max(),
    }
