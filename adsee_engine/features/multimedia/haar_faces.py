"""Frontal and profile faces, by OpenCV's Haar cascades, as in the paper."""

import functools
from pathlib import Path

import cv2
import numpy as np

_STEP = 1.2  # between the sizes of face that are looked for
_LEAST_VOTES = 3


@functools.cache
def _cascade(name: str) -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(
        str(Path(cv2.__file__).with_name("data") / f"haarcascade_{name}.xml")
    )


def _boxes(name: str, grey: np.ndarray, *, least: int) -> np.ndarray:
    found = _cascade(name).detectMultiScale(grey, _STEP, _LEAST_VOTES, minSize=(least, least))
    return np.array(found, dtype=int).reshape(-1, 4)


def face_masks(grey: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The box of each frontal face, and of each other face in profile, as masks."""
    mirrored = _boxes("profileface", cv2.flip(grey, 1), least=32)  # the cascade knows one side only
    mirrored[:, 0] = grey.shape[1] - mirrored[:, 0] - mirrored[:, 2]
    views = (
        _boxes("frontalface_alt2", grey, least=20),
        np.vstack([_boxes("profileface", grey, least=32), mirrored]),
    )
    taken = np.zeros(grey.shape, dtype=bool)
    masks: tuple[list[np.ndarray], list[np.ndarray]] = ([], [])
    for boxes, kept in zip(views, masks, strict=True):
        for x, y, width, height in sorted(boxes.tolist()):
            mask = np.zeros_like(taken)
            mask[y : y + height, x : x + width] = True
            if taken[mask].mean() < 0.3:
                kept.append(mask & ~taken)
                taken |= mask
    return masks


def face_features(grey: np.ndarray) -> dict[str, float]:
    frontal, profile = face_masks(grey)
    return {
        "frontal_faces": len(frontal),
        "frontal_face_share": sum(mask.mean() for mask in frontal),
        "profile_faces": len(profile),
        "profile_face_share": sum(mask.mean() for mask in profile),
    }
